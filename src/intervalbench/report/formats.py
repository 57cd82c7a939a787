"""Tables as CSV and JSON, with every digit."""

import json
import re

import numpy as np
import pandas as pd

_FORMULA = re.compile(r"\s*[-+=@]")
# With no name, bracket or second operator, these can run nothing: a rule, a number, or an angle.
_INERT = re.compile(
    r"[-+ ]+|[-+]inf|[-+][\d.,]+[eE][-+]?\d+|[-+](?:[\d.,: %±°'\"\u2032\u2033]|(?<=\d)[dhms])+"
)


def csv_text(frame: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe, which keeps it text."""
    safe = frame.rename(columns=_as_text)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        if risky := {cell: _as_text(cell) for cell in safe[name].unique() if _as_text(cell) is not cell}:
            safe[name] = safe[name].astype(object).map(risky).fillna(safe[name])
    return safe.to_csv(index=False, lineterminator="\n")


def json_text(frame: pd.DataFrame) -> str:
    """A list of records. JSON has no such numbers, so NaN is null and an infinity is "inf" or "-inf"."""
    cells = frame.astype(object).replace({np.inf: "inf", -np.inf: "-inf"}).astype(object)
    records = cells.where(frame.notna(), None).to_dict("records")
    return "[\n" + ",\n".join(json.dumps(record, default=str) for record in records) + "\n]\n"


def _as_text(cell: object) -> object:
    runs = isinstance(cell, str) and _FORMULA.match(cell) and not _INERT.fullmatch(cell)
    return f"'{cell}" if runs else cell
