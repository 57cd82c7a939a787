"""How every figure looks. Nothing here touches pyplot or the user's own settings."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from io import BytesIO
from pathlib import Path
from typing import Any, ParamSpec

import matplotlib as mpl
from matplotlib import figure
from matplotlib.text import Text

from ..messages import unknown

WIDTH = 7.0  # inches: two columns of a journal
SIZE, LINE = 8.5, 10.5  # points: of text, and from one of its lines to the next
SMALL = 7.5  # points: of ticks and notes
INK, MUTED, FAINT, MISS = "#22262b", "#687078", "#e4e7ea", "#b2182b"
# Okabe and Ito's palette without its yellow, then Paul Tol's muted one. Markers differ too, for grey print.
COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000"),
    *("#332288", "#999933", "#882255", "#44AA99", "#888888"),
)
_MARKERS = "os^DvPX<>ph"
DASHES = ("-", (0, (3, 1.2)), (0, (1, 1)), (0, (5, 1, 1, 1)))
NOMINAL: dict[str, Any] = {"color": INK, "linewidth": 0.7, "dashes": (4, 3)}
GRID: dict[str, Any] = {"color": FAINT, "linewidth": 0.5}
# For users' text, on their own axes too. A ligature, as in "profile", would embed a PDF's font twice.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False, "fontsize": SIZE}
PLAIN |= {"fontfeatures": ["-liga"]} if hasattr(Text, "set_fontfeatures") else {}  # since matplotlib 3.11
_ENDINGS = (".pdf", ".svg", ".png")
_SAVING: Any = {"pdf.fonttype": 42, "svg.hashsalt": "intervalbench"}  # journals refuse Type 3 fonts
_SETTINGS: Any = {
    **_SAVING,
    "font.size": SIZE,
    "text.parse_math": False,  # a label is a user's text
    "text.usetex": False,
    "text.color": INK,
    "axes.titlesize": SIZE,
    "axes.titley": 1.0,  # or it is worked out at every drawing
    "axes.titlelocation": "left",
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.use_mathtext": False,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "figure.labelsize": SIZE,
    "figure.titlesize": SIZE,
    **{
        f"{axis}tick.{key}": value for axis in "xy" for key, value in (("color", MUTED), ("labelsize", SMALL))
    },
    **{f"{axis}tick.major.{key}": value for axis in "xy" for key, value in (("width", 0.6), ("size", 2.5))},
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "savefig.dpi": 200,
}
Arguments = ParamSpec("Arguments")


@contextmanager
def _style() -> Iterator[None]:
    # An infinite length is left out of a figure, and a letter that the font lacks is drawn as a box.
    with mpl.rc_context(_SETTINGS), warnings.catch_warnings(action="ignore"):
        yield


class Figure(figure.Figure):
    """A matplotlib figure that keeps its style when it is saved, and shows in a notebook."""

    caption = ""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with _style():
            super().savefig(*arguments, **options)

    def settled(self) -> "Figure":
        """Fix the layout, which every saving would otherwise work out again."""
        for axes in self.axes:  # each of these would work out and measure the ticks once more, for nothing
            axes.spines[:].set_in_layout(False)
            for axis in (axes.xaxis, axes.yaxis):
                if not axis.get_label_text():
                    axis.set_label_coords(0.5, 0.5)
        with _style():
            self.get_layout_engine().execute(self)  # type: ignore[union-attr]
            self.set_layout_engine(None)
        return self

    def rendered(self, form: str, dpi: int = 200) -> bytes:
        return _rendered(self, form, dpi)

    def _repr_png_(self) -> bytes:
        return self.rendered("png", dpi=120)


def styled(plot: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    @wraps(plot)
    def in_style(*arguments: Arguments.args, **options: Arguments.kwargs) -> Figure:
        with _style():
            return plot(*arguments, **options)

    return in_style


def look(method: str, methods: Sequence[str]) -> dict[str, Any]:
    """By the method's place in the study, so that it is the same in every figure."""
    place = methods.index(method)
    return {"color": COLOURS[place % len(COLOURS)], "marker": _MARKERS[place % len(_MARKERS)]}


def save_figure(figure: figure.Figure, file: str | Path) -> None:
    """Write a figure for a paper. The same figure gives the same bytes, and a PDF has no Type 3 font.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        From any of the `plot_` functions.
    file : str or Path
        Ending in .pdf, .svg or .png.

    Examples
    --------
    >>> import intervalbench as ib
    >>> save_figure(ib.plot_coverage(ib.compare("wald", q=[0, 4], exact=True)), "coverage.pdf")
    """
    if not isinstance(figure, mpl.figure.Figure):
        raise ValueError(f"Give the figure that a plot_ function returns, not a {type(figure).__name__}.")
    Path(file).write_bytes(_rendered(figure, plot_form(Path(file)), 300))


def plot_form(file: Path) -> str:
    if file.suffix.lower() not in _ENDINGS:
        raise unknown("ending for a plot", file.suffix, _ENDINGS)
    return file.suffix.lower()[1:]


def _rendered(page: figure.Figure, form: str, dpi: int) -> bytes:
    """The same bytes for the same figure: no date is written."""
    stream = BytesIO()
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(form)
    with mpl.rc_context(_SAVING):
        page.savefig(stream, format=form, dpi=dpi, metadata=undated)
    return stream.getvalue()
