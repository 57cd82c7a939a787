"""The list of commands."""

import typer

from . import boxes, compare, discovery, interval, plugins, studies
from .ahead import compiling_ahead
from .shared import results_alone
from .shorthand import WithShorthand

app = typer.Typer(
    help="Which interval method to trust, and what it costs in length.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    compiling_ahead("sums", "proofs")(compare.compare),
    interval.interval,
    discovery.significance,
    discovery.sensitivity,
    compiling_ahead("proofs", "sums")(boxes.worst_case),
    compiling_ahead("proofs", "sums")(boxes.calibrate),
    boxes.tune,
    studies.run,
    plugins.methods,
    plugins.new,
    plugins.check,
):
    app.command(cls=WithShorthand)(results_alone()(command))
