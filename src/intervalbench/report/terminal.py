"""Tables that read at a glance in 80 columns."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..engine.expected import BANDS
from ..engine.names import names_in
from ..engine.results import FALLS_SHORT, NO_SHORTFALL, Results
from ..engine.scales import scale_notes
from ..laws import ROUNDING
from ..messages import describe, number_text
from .digits import bound_text, coverage_digits, coverage_text, length_bound_text, length_digits, percent
from .ranking import LENGTH_NAMES, ranked

if TYPE_CHECKING:
    from ..observe.answers import Answers
    from ..proof.tables import Survey

WIDTH = 80
_LABEL = 20
_TOUCHES = "A method that only touches its level counts as proved, to within the proof's gap."
_Columns = dict[str, list[str]]


def comparison(results: Results) -> str:
    study, keys, side = results.study, results.key_columns[1:], results.study["side"]
    frame = ranked(_named(results.judged), keys, ~results.below_level, side, "length")
    digits = coverage_digits(frame["level"].max())
    coverage = [coverage_text(*pair, digits) for pair in zip(frame["coverage"], frame["level"], strict=True)]
    length = _lengths(frame["length"])
    if results.replicates:
        coverage = _with_errors(coverage, _figures(frame["coverage_se"], f".{digits}f"))
        length = _with_errors(length, _lengths(frame["length_se"], like=frame["length"]))
    marks = frame["verdict"].map({FALLS_SHORT: "*", NO_SHORTFALL: "?"}).fillna(" ")
    columns = {
        "rank": _ranks(frame),
        "method": frame["method"].tolist(),
        "coverage  ": [f"{text} {mark}" for text, mark in zip(coverage, marks, strict=True)],
        LENGTH_NAMES[side]: length,
    }
    if frame["infinite"].any():
        columns["median"] = _lengths(frame["median_length"])
        columns["infinite"] = [percent(share, 2) for share in frame["infinite"]]
    if frame["failed"].any():
        columns["failed"] = _figures(frame["failed"], ".2g")
    extras = {
        name.replace("_", " "): _figures(frame[name], f".{digits}f") for name in ("miss_low", "miss_high")
    }
    notes = [*_notes(frame, results), *scale_notes(results.length_scales, side)]
    if frame["exact"].any() and len(frame.drop_duplicates(results.parameters or "side")) == 1:
        notes.append("One point can flatter a method: `worst-case` searches a whole box.")
    source = (
        f"{results.replicates:,} replicates, seed {study['seed']}" if results.replicates else "exact sums"
    )
    return _page(frame, keys, f"{study['problem']}, {source}", columns, notes, extras)


def _notes(frame: pd.DataFrame, results: Results) -> Iterator[str]:
    side, verdict = results.study["side"], frame["verdict"]
    short, unsure = frame[verdict == FALLS_SHORT], frame[verdict == NO_SHORTFALL]
    measure = "lower limit, the highest first," if side == "lower" else LENGTH_NAMES[side]
    rivals = "do not fall short" if len(unsure) else "hold their level"
    yield f"Ranked by {measure} among the methods that {rivals}."
    if frame["by_median"].any():
        yield f"Where a mean {LENGTH_NAMES[side]} is infinite, medians are ranked."
    if not results.replicates:
        yield from ["* Below the level, so not ranked."] * bool(len(short))
        return
    if short["exact"].any():
        lows = _bounds(short[short["exact"]], "at_most")
        yield f"* Below the level, so not ranked. By exact sums, coverage falls to at most {lows}."
    if not short["exact"].all():
        which = "Any other is s" if short["exact"].any() else "* S"
        yield f"{which}ignificantly below the level (one-sided p < 0.01), so not ranked."
    if len(unsure):
        lows = _bounds(unsure, "at_least")
        yield f"? No shortfall found by simulation. Coverage could be as low as {lows}."
    yield "± is one Monte Carlo standard error." + " The verdicts rest on exact sums." * bool(
        frame["exact"].all()
    )


def _bounds(rows: pd.DataFrame, name: str) -> str:
    """Each method's lowest, at each level."""
    lowest = rows.groupby(["method", "level"], sort=False)[name].min().reset_index().to_dict("records")
    several = rows["level"].nunique() > 1
    return ", ".join(
        f"{bound_text(row[name], row['level'], upwards=name == 'at_most')} for {row['method']}"
        + f" at {percent(row['level'])}" * several
        for row in lowest
    )


def failures(result: Results) -> Iterator[str]:
    if result.summary["failed"].any():
        for row in _named(result.failures).drop_duplicates("method").to_dict("records"):
            yield f"{row['method']} failed, first on {row['input']}. {row['error']}"


def worst_cases(survey: Survey) -> str:
    side, tail = survey.frame["side"].iloc[0], "miss" in survey.frame
    frame = survey.frame.assign(coverage=1 - survey.frame["miss"]) if tail else survey.frame
    frame = ranked(_named(frame), survey.keys, frame["holds"], side)
    digits = min(coverage_digits(frame["level"].max()) + 2, 13)  # sums are no finer
    wanted = 1 - (1 - frame["level"]) / 2 if tail and side == "two-sided" else frame["level"]
    marks = np.select([frame["holds"], frame["coverage"] < wanted - ROUNDING], [" ", "*"], "?")
    found = [coverage_text(*pair, digits) for pair in zip(frame["coverage"], wanted, strict=True)]
    if tail:
        found = [f"{1 - Decimal(text):f}" for text in found]
    columns = {
        "method": frame["method"].tolist(),
        "highest  " if tail else "lowest  ": [
            f"{text} {mark}" for text, mark in zip(found, marks, strict=True)
        ],
        "proved": _outwards(frame["miss_bound" if tail else "bound"], digits, upwards=tail),
    }
    if survey.ranged:
        places = frame[survey.ranged].to_numpy()
        columns[f"near {', '.join(survey.ranged)}"] = [
            ", ".join(f"{round(x, 4):g}" for x in at) for at in places
        ]
    if not tail:
        columns["mean cover"] = _figures(frame["mean_coverage"], f".{digits - 2}f")
    columns["mean length" if side == "two-sided" else "mean limit"] = _lengths(frame["mean_length"])
    notes = []
    if "*" in marks:
        notes.append("* Above this tail's share of the error rate." if tail else "* Below the level.")
    if "?" in marks:
        notes.append("? Not proved: the bound allows for a dip that no point can show.")
    notes.append(f"No point of the box {'misses more' if tail else 'covers less'} than the proved figure.")
    if not tail and (frame["holds"] & (frame["bound"] < wanted)).any():
        notes.append(_TOUCHES)
    notes += ["--format csv gives every digit.", *survey.remarks]
    advice = [] if tail else ["", *_advice(frame, survey.keys)]
    return _page(frame, survey.keys, survey.title, columns, [*notes, *advice])


def _advice(frame: pd.DataFrame, keys: list[str]) -> list[str]:
    """What to use in each contest of a ranked table; once, if they all agree."""
    varying = [key for key in keys if frame[key].nunique() > 1]
    texts = {}
    for first in frame.drop_duplicates(keys).to_dict("records"):
        if not first["holds"]:
            text = "No method here is proved at its level. `calibrate` finds the nominal level each needs."
        elif not np.isfinite(first["mean_length"]):
            text = f"Use {first['method']}: it is proved on this box, though its mean length is infinite."
        else:
            merit = "has the highest mean limit" if first["side"] == "lower" else "is the shortest"
            text = f"Use {first['method']}: of the methods proved on this box, it {merit}."
        texts[describe({key: first[key] for key in varying}, ".10g")] = text
    return [text] if len(set(texts.values())) == 1 else [f"At {at}: {text}" for at, text in texts.items()]


def calibrations(survey: Survey) -> str:
    side = survey.frame["side"].iloc[0]
    frame = ranked(_named(survey.frame), survey.keys, survey.frame["nominal_level"].notna(), side)
    columns = {
        "rank": _ranks(frame),
        "method": frame["method"].tolist(),
        "nominal level": [text.replace("-", "none") for text in _figures(frame["nominal_level"], ".10g")],
        "proved": _outwards(frame["bound"], coverage_digits(frame["level"].max()) + 1, upwards=False),
        "mean length" if side == "two-sided" else "mean limit": _lengths(frame["mean_length"]),
    }
    measure = "lower limit, the highest first," if side == "lower" else LENGTH_NAMES[side]
    notes = [f"Ranked by mean {measure} at equal true coverage.", *survey.remarks]
    if (
        "length_bound" in frame and side != "lower"
    ):  # a rare huge lower limit is valid, so that bound is far off
        positive = frame["length_bound"].where(frame["length_bound"] > 0)  # a signed limit's need not be
        columns["over bound"] = _figures(frame["mean_length"] / positive - 1, "+.1%")
        bounds = ", ".join(map(length_bound_text, frame.drop_duplicates(survey.keys)["length_bound"]))
        notes.append(f"No method that is valid everywhere has a mean {measure} under the bound: {bounds}.")
    return _page(frame, survey.keys, survey.title, columns, notes)


def tunings(survey: Survey) -> str:
    side = survey.frame["side"].iloc[0]
    frame = ranked(_named(survey.frame), survey.keys, survey.frame["value"].notna(), side)
    columns = {
        "method": frame["method"].tolist(),
        frame["option"].iloc[0] + " ": ["none" if pd.isna(x) else number_text(x) for x in frame["value"]],
        "proved": _outwards(frame["bound"], coverage_digits(frame["level"].max()) + 1, upwards=False),
        "mean length" if side == "two-sided" else "mean limit": _lengths(frame["mean_length"]),
    }
    notes = list(survey.remarks)
    if (frame["bound"] < frame["level"]).any():
        notes.append(_TOUCHES)
    if labels := frame["tuned"].dropna().tolist():
        notes += ["", "The proof is for this box only. To keep its other conditions, use:"]
    # Labels are not wrapped, so that they can be copied.
    return _page(frame, survey.keys, survey.title, columns, notes) + "".join(f"{one}\n" for one in labels)


def answers(result: Answers) -> str:
    frame = result.frame.reset_index(drop=True)
    frame[result.keys] = frame[result.keys].astype("string").fillna("")
    columns = {"method": names_in(frame).tolist()}
    width = (frame["upper"] - frame["lower"]).where(lambda width: width > 0, frame["upper"].abs())
    columns |= {name: _lengths(frame[name], like=width) for name in ("lower", "upper")}
    if (noted := frame.iloc[:, -1] != "").any():  # the notes come last, under a name that may vary
        columns[""] = ["see note" * has_note for has_note in noted]
    return _page(frame, result.keys, result.title, columns, result.remarks)


def significances(result: Answers) -> str:
    frame = result.frame.reset_index(drop=True)
    frame[result.keys] = frame[result.keys].astype("string").fillna("")
    columns = {"method": names_in(frame).tolist()}
    if (excess := frame.columns[len(result.keys)]) != "method":  # it comes first, under a name that may vary
        columns["excess"] = _figures(frame[excess], ".6g")
    columns["sigma"] = _figures(frame["sigma"], ".3f")
    underflows = (frame["p_value"] == 0) & np.isfinite(frame["sigma"])
    columns["p-value"] = _figures(frame["p_value"].astype(object).mask(underflows, "<1e-300"), ".3g")
    return _page(frame, result.keys, result.title, columns, result.remarks)


def sensitivities(frame: pd.DataFrame) -> str:
    about = frame.attrs
    headings = dict(zip([*BANDS, "mean"], ["-2", "-1", "median", "+1", "+2", "mean"], strict=True))
    columns = {"method": names_in(frame).tolist()}
    columns |= {heading: _lengths(frame[name], like=frame["plus_2"]) for name, heading in headings.items()}
    notes = ["The upper limit without a signal: its median, its bands in sigma, and its mean."]
    if tests := ", ".join(frame["test"].dropna().unique()):
        columns["discovery"] = _lengths(frame["discovery"], like=frame["plus_2"])
        chance = percent(about["discovery_power"])
        notes.append(
            f"discovery: the signal with a {chance} chance of {about['discovery_sigma']:g} sigma, by {tests}."
        )
    return _page(frame, [*about["meanings"], "level"], f"{about['problem']}, exact sums", columns, notes)


def _named(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(method=names_in(frame))


def _page(
    frame: pd.DataFrame,
    keys: Sequence[str],
    title: str,
    columns: _Columns,
    notes: Iterable[str],
    extras: _Columns | None = None,
) -> str:
    """Keys that never change go in the heading. The others start each group of rows."""
    varying = [key for key in keys if frame[key].nunique(dropna=False) > 1]
    constant = describe({key: frame[key].iloc[0] for key in keys if key not in varying}, ".10g")
    groups = list(zip(*(_figures(frame[key], ".6g") for key in varying), strict=True)) or [()] * len(frame)
    starts = [row == 0 or group != groups[row - 1] for row, group in enumerate(groups)]
    leading = {
        f"{key} ": [group[place] if start else "" for group, start in zip(groups, starts, strict=True)]
        for place, key in enumerate(varying)
    }
    if _width(leading | columns | (extras or {})) <= WIDTH:
        columns = columns | (extras or {})
    elif _width(leading | columns) > WIDTH:
        short = _abridged(columns["method"])
        columns = columns | {"method": [short.get(label, label) for label in columns["method"]]}
        notes = [*(f"{stand_in} is {label}." for label, stand_in in short.items()), *notes]
    beside = _width(leading | columns) <= WIDTH
    header, *rows = _lines(leading | columns if beside else columns)
    lines = [*_wrapped(title), *_wrapped(constant), "", header, "-" * len(header)]
    for number, (row, group, start) in enumerate(zip(rows, groups, starts, strict=True)):
        if start and number and not all(starts):
            lines.append("")
        if start and not beside:
            lines += _wrapped(describe(dict(zip(varying, group, strict=True))))
        lines.append(row)
    if footer := [line for text in notes for line in _wrapped(text) or [""]]:
        lines += ["", *footer]
    return "\n".join(line.rstrip() for line in lines) + "\n"


def _width(columns: _Columns) -> int:
    return sum(max(map(len, [name, *cells])) + 2 for name, cells in columns.items()) - 2


def _lines(columns: _Columns) -> list[str]:
    padded = []
    for name, cells in columns.items():
        width, pad = max(map(len, [name, *cells])), str.ljust if name == "method" else str.rjust
        padded.append([pad(cell, width) for cell in [name, *cells]])
    return list(map("  ".join, zip(*padded, strict=True)))


def _abridged(labels: list[str]) -> dict[str, str]:
    """Short stand-ins for long labels, which a footnote then gives in full."""
    long = [label for label in dict.fromkeys(labels) if len(label) > _LABEL]
    return {label: f"{label.partition('(')[0][: _LABEL - 4]}[{n}]" for n, label in enumerate(long, 1)}


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, WIDTH, break_on_hyphens=False)


def _ranks(frame: pd.DataFrame) -> list[str]:
    return [str(rank or "-") for rank in frame["rank"]]


def _figures(values: Iterable[Any], form: str) -> list[str]:
    return [
        value if isinstance(value, str) else "-" if pd.isna(value) else format(value, form)
        for value in values
    ]


def _outwards(bounds: pd.Series[float], digits: int, upwards: bool) -> list[str]:
    return ["-" if pd.isna(bound) else bound_text(bound, math.inf, upwards, digits) for bound in bounds]


def _lengths(values: pd.Series[float], like: pd.Series[float] | None = None) -> list[str]:
    return _figures(values, f".{length_digits(values if like is None else like)}f")


def _with_errors(values: list[str], errors: list[str]) -> list[str]:
    width = max(map(len, errors))
    return [f"{value} ± {error:>{width}}" for value, error in zip(values, errors, strict=True)]
