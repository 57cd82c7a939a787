"""How often each test finds a signal that is not there, at three and five sigma. Under a minute."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import ndtr

import intervalbench as ib
from intervalbench.report.style import COLOURS

HERE = Path(__file__).resolve().parent
TESTS = ["im-conservative", "im", "profile", "rstar", "score", "wald"]
SIGMAS, RATIOS = (3, 5), (0.01, 0.2, 1, 5, 20)
REACH = 30  # the background runs until the smaller of the two counts has this mean
PLOTTED_RATIOS, PRICED = (0.2, 1, 5), {"b": [1, 10, 100], "m": [0.2, 5]}


def worst_rates():
    for sigma, m, test in ib.track(list(product(SIGMAS, RATIOS, TESTS)), "proofs"):
        box = {"q": 0, "b": ib.Range(0, REACH / min(m, 1)), "m": m}
        worst = ib.worst_case(test, side="lower", level=ndtr(sigma), **box)
        found, proved = (miss / ndtr(-sigma) for miss in (worst.miss, worst.miss_bound))
        yield {"sigma": sigma, "m": m, "test": test, "found": found, "proved": proved, "b": worst.b}


def ratio_text(ratio):
    return f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.2f}"


def rates_table(rates, sigma):
    rows = rates[rates.sigma == sigma]
    cells = rows.assign(cell=rows.found.map(ratio_text)).pivot_table("cell", "test", "m", aggfunc="first")
    return cells.rename(columns="m = {:g}".format)


def signals_table():
    signals = ib.sensitivity(TESTS, **PRICED).pivot_table("discovery", "test", ["m", "b"])
    signals.columns = [f"m = {m:g}, b = {b:g}" for m, b in signals.columns]
    return signals.map("{:.1f}".format)


def markdown(table):
    lines = [["Test", *table.columns], ["---", *["---:"] * table.shape[1]]]
    lines += [[f"`{test}`", *table.loc[test]] for test in TESTS]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def draw():
    figure = Figure(figsize=(9, 5), layout="constrained")
    panels = figure.subplots(len(SIGMAS), len(PLOTTED_RATIOS), sharex=True, sharey=True)
    for panel, (sigma, m) in zip(panels.flat, product(SIGMAS, PLOTTED_RATIOS), strict=True):
        grid = {"q": 0, "b": np.geomspace(0.1, 150, 80), "m": m}
        summary = ib.compare(TESTS, side="lower", level=ndtr(sigma), exact=True, **grid).summary
        for test, colour in zip(TESTS, COLOURS, strict=False):
            rows = summary[summary.method == test]
            panel.loglog(
                rows.b, rows.excludes_zero.clip(lower=1e-20) / ndtr(-sigma), color=colour, label=test
            )
        panel.axhline(1, color="black", linewidth=0.7, dashes=(4, 3))
        panel.set(title=f"{sigma} sigma, m = {m:g}", ylim=(0.01, 100))
    figure.supxlabel("background b")
    figure.supylabel("false-alarm rate over the nominal one")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=len(TESTS))
    figure.savefig(HERE / "false-alarms.png", dpi=110)


def main():
    rates = pd.DataFrame(worst_rates())
    rates.to_csv(HERE / "results.csv", index=False, float_format="%.6g")
    draw()
    tables = {"three": rates_table(rates, 3), "five": rates_table(rates, 5), "signals": signals_table()}
    page = HERE / "README.md"
    text = re.sub(
        r"(<!-- built: (\w+) -->\n).*?(<!-- end -->)",
        lambda block: f"{block[1]}\n{markdown(tables[block[2]])}\n{block[3]}",
        page.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
