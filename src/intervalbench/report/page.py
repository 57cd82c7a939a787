"""The report: one page that works offline, and its figures and tables as files for a paper."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..engine.results import Results
from .advice import advice, failures_in_box, proofs
from .digits import percent
from .extracts import report_tables
from .grid_plots import plot_coverage, plot_length
from .interval_plots import plot_length_distribution, plot_zip
from .layout import values_text
from .map_plot import plot_coverage_map
from .page_tables import PAGE_ROWS, Table, proved_table, scenario_table, table_of
from .ranking import LENGTH_NAMES
from .ranking_plots import plot_differences, plot_tradeoff
from .reproduce import study_file
from .selection import NoData, Selection, selections, text_of
from .style import Figure
from .tables import SUFFIXES, format_table
from .verdicts import caveats, verdict

FIGURES: dict[str, tuple[str, Callable[..., Figure]]] = {
    "coverage": ("Coverage", plot_coverage),
    "coverage-map": ("Coverage map", plot_coverage_map),
    "tradeoff": ("Length against worst coverage", plot_tradeoff),
    "length": ("Length", plot_length),
    "length-distribution": ("Length distributions", plot_length_distribution),
    "zip": ("Zip plot", plot_zip),
    "differences": ("Paired differences", plot_differences),
}
_PHONE_WIDTH = 3.6  # inches: on a screen of 390 px, text is then 10.5 px or more
_TEMPLATES = Environment(
    loader=PackageLoader("intervalbench.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def save_report(result: Results, file: str | Path) -> None:
    """Write the report of a comparison or a study as one HTML file.

    Parameters
    ----------
    result : Results
        From `compare`, `run` or `load`.
    file : str or Path

    Examples
    --------
    >>> import intervalbench as ib
    >>> ib.save_report(ib.compare("wald", exact=True), "report.html")
    """
    Path(file).write_bytes(report_files(result, forms=())["report.html"])


def figure_name(kind: str, selection: Selection) -> str:
    """`coverage`, with `-TARGET` and `-LEVEL` where the study has several."""
    study = selection.results.study
    target = "".join(letter if letter.isalnum() else "_" for letter in selection.target)
    parts = [
        kind,
        target * (len(study["targets"]) > 1),
        text_of(selection.level) * (len(study["levels"]) > 1),
    ]
    return "-".join(filter(None, parts))


def report_files(results: Results, forms: tuple[str, ...] = ("pdf",)) -> dict[str, bytes]:
    """Every file of the report, by its path in the study's folder. With no `forms`, the page has no links."""
    files: dict[str, bytes] = {}
    tables, sections = report_tables(results), []
    for name, table in tables.items():
        files |= {
            f"tables/{name}{end}": format_table(table, form).encode(errors="replace")
            for end, form in SUFFIXES.items()
        }
    for selection in selections(results):
        shown = []
        for kind, title, wide, narrow in _figures(selection):
            name = figure_name(kind, selection)
            files |= {f"figures/{name}.{form}": wide.rendered(form) for form in forms}
            images = {"wide": _image(wide), "narrow": _image(narrow)}
            shown.append({"name": name, "title": title, "caption": wide.caption, **images})
        sections.append(_answer(selection) | {"figures": shown})
    page = _TEMPLATES.get_template("report.html").render(
        study=results.study,
        facts=_facts(results),
        sections=sections,
        linked=bool(forms),
        tables=_tables(tables, results),
        proved=proved_table(results) if "box" in results.study else None,
        failed_in_box=failures_in_box(results),
        scenarios=scenario_table(results),
        rows=len(results.summary),
        page_rows=PAGE_ROWS,
        study_file=study_file(results),
        versions=results.manifest.get("versions", {}),
    )
    return files | {"report.html": page.encode(errors="replace")}


def _figures(selection: Selection) -> Iterator[tuple[str, str, Figure, Figure]]:
    """Each as it is for paper, and laid out again for a phone."""
    for kind, (title, plot) in FIGURES.items():
        draw = partial(plot, selection.results, target=selection.target, level=selection.level)
        with suppress(NoData):
            yield kind, title, draw().settled(), draw(figwidth=_PHONE_WIDTH).settled()


def _image(figure: Figure) -> str:
    return f"data:image/svg+xml;base64,{b64encode(figure.rendered('svg')).decode()}"


def _answer(selection: Selection) -> dict[str, Any]:
    return {
        "title": f"{selection.target} at {percent(selection.level)}",
        "verdict": list(verdict(selection)),
        "proofs": list(proofs(selection)),
        "advice": advice(selection),
        "caveats": list(caveats(selection)),
    }


def _facts(results: Results) -> list[str]:
    study = results.study
    return [
        study["problem"],
        "two-sided intervals" if study["side"] == "two-sided" else f"{LENGTH_NAMES[study['side']]}s",
        *(values_text(name, results.summary[name]) for name in study["scenarios"]),
        f"{results.replicates:,} replicates, seed {study['seed']}" if results.replicates else "exact sums",
    ]


def _tables(tables: dict[str, pd.DataFrame], results: Results) -> dict[str, Table]:
    """The paper's table is only linked, and the proved one has its own layout."""
    return {
        name: table_of(
            table, results, also=["verdict"] * (name == "overview"), explained=name != "differences"
        )
        for name, table in tables.items()
        if name not in ("paper", "worst_cases")
    }
