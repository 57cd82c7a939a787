"""Finished intervals, in one SQLite file. A transaction is on disk whole or not at all."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np

from ..engine.jobs import Piece
from ..method import Data, Intervals

_SCHEMA = """
CREATE TABLE IF NOT EXISTS pieces (key TEXT, first INTEGER, layout TEXT, numbers BLOB);
CREATE INDEX IF NOT EXISTS by_key ON pieces (key, first);
CREATE TABLE IF NOT EXISTS editions (key TEXT PRIMARY KEY, identity TEXT, dependencies TEXT);
CREATE TABLE IF NOT EXISTS bounds (key TEXT PRIMARY KEY, bound REAL);
CREATE TABLE IF NOT EXISTS proofs (key TEXT PRIMARY KEY, proof TEXT);
"""
_RECORD = """
INSERT INTO editions VALUES (?, ?, ?)
ON CONFLICT (key) DO UPDATE SET dependencies = json_patch(dependencies, excluded.dependencies)
"""
_Kept = TypeVar("_Kept", float, str)


class Store:
    """It is open inside `with store.opened()`. Outside, each reading opens the file for itself."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def opened(self) -> Iterator[sqlite3.Connection]:
        if self._connection:
            yield self._connection
            return
        try:
            with closing(sqlite3.connect(self.file, timeout=60)) as self._connection:
                yield self._connection
        except sqlite3.OperationalError as error:
            raise ValueError(f"Cannot use {self.file}: {error}.") from None
        except sqlite3.DatabaseError as error:
            raise ValueError(
                f"{self.file} is damaged ({error}). Delete it, and run the study again."
            ) from None
        finally:
            self._connection = None

    def prepare(self) -> None:
        with self.opened() as connection:
            connection.executescript(_SCHEMA)

    def add(
        self,
        pieces: Iterable[tuple[str, Piece]],
        identity: str,
        edition: str,
        dependencies: Mapping[str, str],
    ) -> None:
        """Pieces by their keys, with what their edition has come to depend on."""
        rows = [(key, piece.first, *_packed(piece)) for key, piece in pieces]
        with self.opened() as connection, connection:
            connection.execute(_RECORD, (edition, identity, json.dumps(dependencies)))
            connection.executemany(
                "INSERT INTO pieces (key, first, layout, numbers) VALUES (?, ?, ?, ?)", rows
            )

    def editions(self, identity: str) -> dict[str, dict[str, str]]:
        """What each depends on, by its key. The oldest is first."""
        rows = self._select("key, dependencies FROM editions WHERE identity = ? ORDER BY rowid", identity)
        return {key: json.loads(dependencies) for key, dependencies in rows}

    def pieces(self, key: str, near: Data | None = None) -> list[Piece]:
        """Of a table, only those that may hold one of the outcomes `near`."""
        wanted = _extents(near)
        rows = self._select("rowid, layout FROM pieces WHERE key = ? ORDER BY first, rowid", key)
        return [self._piece(row) for row, layout in rows if _overlap(wanted, *json.loads(layout)[4:])]

    def sample(self, keys: Collection[str], count: int) -> list[tuple[str, Piece]]:
        """Evenly from the earliest stored to the latest, which come first."""
        rows = sorted(
            row for key in keys for row in self._select("rowid, key FROM pieces WHERE key = ?", key)
        )
        places = [-1, *np.linspace(0, len(rows) - 1, count).round().astype(int).tolist()] if rows else []
        return [(key, self._piece(row)) for row, key in dict.fromkeys(rows[place] for place in places)]

    def kept(self, table: Literal["bounds", "proofs"], key: str, compute: Callable[[], _Kept]) -> _Kept:
        """A length bound or a proof takes seconds, so it is kept too."""
        value: _Kept
        for _, value in self._select(f"* FROM {table} WHERE key = ?", key):
            return value
        value = compute()
        with self.opened() as connection, connection:
            connection.execute(f"INSERT INTO {table} VALUES (?, ?)", (key, value))
        return value

    def _select(self, query: str, value: object) -> list[Any]:
        with self.opened() as connection:
            return connection.execute(f"SELECT {query}", (value,)).fetchall()

    def _piece(self, row: int) -> Piece:
        return _unpacked(*self._select("first, layout, numbers FROM pieces WHERE rowid = ?", row)[0])


def _extents(outcomes: Data | None) -> list[list[float]]:
    return [[column.min(), column.max()] for column in vars(outcomes).values()] if outcomes else []


def _overlap(one: list[list[float]], other: Iterable[list[float]] = ()) -> bool:
    return all(a[0] <= b[1] and b[0] <= a[1] for a, b in zip(one, other, strict=False))


def _packed(piece: Piece) -> tuple[str, bytes]:
    """Little-endian doubles: lower, upper, empty, each diagnostic, each input."""
    found, inputs = piece.intervals, vars(piece.inputs) if piece.inputs else {}
    layout = [found.lower.shape, list(found.diagnostics), list(inputs), list(found.errors.items())]
    figures = [np.broadcast_to(values, len(found.lower)) for values in found.diagnostics.values()]
    numbers = np.concatenate([found.lower, found.upper, found.empty, *figures, *inputs.values()], axis=None)
    return json.dumps([*layout, _extents(piece.inputs)]), numbers.astype("<f8").tobytes()


def _unpacked(first: int, layout: str, blob: bytes) -> Piece:
    shape, figures, inputs, errors, *_ = json.loads(layout)
    numbers = np.frombuffer(blob, "<f8")
    split = len(numbers) - shape[0] * (len(figures) + len(inputs))
    lower, upper, empty = numbers[:split].reshape(3, *shape)
    columns = numbers[split:].reshape(-1, shape[0])
    diagnostics = dict(zip(figures, columns, strict=False))
    intervals = Intervals(lower, upper, empty=empty, errors=dict(errors), diagnostics=diagnostics)
    data = Data(**dict(zip(inputs, columns[len(figures) :], strict=True))) if inputs else None
    return Piece(first, data, intervals)
