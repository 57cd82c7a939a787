"""Progress bars, for a person at a terminal or in a notebook."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """Iterate, with a bar on standard error once the loop has run for a second.

    Parameters
    ----------
    items : iterable
    description : str
    total : int, optional
        How many there are, if `items` cannot say.

    Returns
    -------
    iterable

    Examples
    --------
    >>> sum(track(range(4), "adding"))
    6
    """
    if not _watched():
        return items
    from tqdm import tqdm

    return tqdm(items, desc=description, total=total, delay=1, leave=False)


def explain_wait(message: str) -> None:
    """Say on standard error why nothing seems to happen."""
    if _watched():
        from tqdm import tqdm

        tqdm.write(message, file=sys.stderr)


def _watched() -> bool:
    return sys.stderr.isatty() or "ipykernel" in sys.modules
