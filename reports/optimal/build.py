"""Every deterministic method against the length bound, in twelve settings. About 15 minutes on one core."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

import intervalbench as ib
from intervalbench.proof.calibration import NoLevelIsEnough

HERE = Path(__file__).resolve().parent
RATIOS, LEVELS = (0.2, 0.8, 3, 20), (0.68, 0.9, 0.95)
GUARANTEED = ["optimal", "neyman"]
OTHERS = ["feldman-cousins", "im", "im-conservative", "bayes", "profile", "rstar", "score", "mover"]
OTHERS += ["wald", "bootstrap"]
BOX, WIDE = ({"q": ib.Range(0, top), "b": ib.Range(0, top)} for top in (10, 30))
GAP = 1e-5  # of a proof


def measure(method, **setting):
    worst = ib.worst_case(method, **BOX, **setting)
    row = {"method": method, **setting, "worst_coverage": worst.coverage, "proved": worst.bound}
    row["mean_length"] = worst.mean_length
    if method in GUARANTEED:
        wide = ib.worst_case(method, **WIDE, **setting)
        row |= {"nominal": setting["level"], "calibrated_length": worst.mean_length}
        return row | {"proved_wide": wide.bound, "mean_length_wide": wide.mean_length}
    try:
        tuned = ib.calibrate(method, **BOX, **setting)
    except NoLevelIsEnough:
        return row
    length = ib.worst_case(tuned, **BOX, **setting).mean_length
    return row | {"nominal": tuned.nominal_level, "calibrated_length": length}


def against_neyman(**setting):
    summary = ib.compare(GUARANTEED, q="0:30:1", b="0:30:1", exact=True, **setting).summary
    ours, theirs = (summary[summary.method == name].set_index(["q", "b"]) for name in GUARANTEED)
    points = {"ratio": ours.length / theirs.length, "power": ours.excludes_zero - theirs.excludes_zero}
    return pd.DataFrame(points).reset_index().assign(**setting)


def study():
    rows, points = [], []
    for m, level in ib.track(list(product(RATIOS, LEVELS)), "settings"):
        bound = ib.length_bound(**BOX, m=m, level=level)
        known = {"length_bound": float(bound), "length_bound_error": bound.error}
        rows += [measure(method, m=m, level=level) | known for method in GUARANTEED + OTHERS]
        points.append(against_neyman(m=m, level=level))
    return pd.DataFrame(rows), pd.concat(points)


def markdown(rows):
    head, *body = [list(rows[0]), *(row.values() for row in rows)]
    return "".join(
        f"| {' | '.join(line)} |\n" for line in [head, ["---"] + ["---:"] * (len(head) - 1), *body]
    )


def headline(table):
    rows = table.query("m == 0.8 and level == 0.95").sort_values("calibrated_length")
    return [
        {
            "Method": f"`{row.method}`",
            "Worst coverage": f"{row.worst_coverage:.4f}",
            "Mean length": f"{row.mean_length:.2f}",
            "Nominal level needed": f"{row.nominal:.4f}".replace("nan", "none is enough"),
            "Mean length there": f"{row.calibrated_length:.2f}".replace("nan", ""),
            "Above the bound": f"{row.calibrated_length / row.length_bound - 1:.1%}".replace("nan%", ""),
        }
        for row in rows.itertuples()
    ]


def settings(table):
    for (m, level), rows in table.groupby(["m", "level"]):
        rows = rows.set_index("method")
        ours, rivals = rows.loc["optimal"], rows.drop("optimal")
        valid, tuned = rivals.mean_length[rivals.proved >= level - GAP], rivals.calibrated_length
        yield {
            "m, level": f"{m:g}, {level:g}",
            "Bound": f"{ours.length_bound:.2f}",
            "`optimal`": f"{ours.mean_length:.2f}",
            "Above the bound": f"{ours.mean_length / ours.length_bound - 1:.1%}",
            "Proved on 0..30": f"{ours.proved_wide:.5f}",
            "Next valid method": f"`{valid.idxmin()}` {valid.min():.2f}",
            "Next after calibration": f"`{tuned.idxmin()}` {tuned.min():.2f}",
        }


def losses(table, points):
    def largest(rows):
        row = rows.iloc[rows.ratio.argmax()]
        return f"{row.ratio - 1:+.1%} at ({row.q:g}, {row.b:g})"

    wide = table.pivot_table("mean_length_wide", ["m", "level"], "method")
    for (m, level), rows in points.groupby(["m", "level"]):
        inside = (rows.q <= 10) & (rows.b <= 10)
        yield {
            "m, level": f"{m:g}, {level:g}",
            "Mean on 0..30": f"{wide.optimal[m, level] / wide.neyman[m, level] - 1:+.1%}",
            "Most inside the box, at (q, b)": largest(rows[inside]),
            "Most outside it": largest(rows[~inside]),
            "Largest loss in excluding 0": f"{max(0, -rows.power.min()):.3f}",
        }


def every_method(table, column, form):
    wide = table.set_index(["method", "m", "level"])[column]
    for method in GUARANTEED + OTHERS:
        cells = {f"{m:g}, {level:g}": format(value, form) for (m, level), value in wide[method].items()}
        yield {"Method, at m and level": f"`{method}`"} | {
            key: cell.replace("nan", "") for key, cell in cells.items()
        }


def draw(points):
    figure = Figure(figsize=(9, 2.7), layout="constrained")
    panels = figure.subplots(1, len(RATIOS), sharey=True)
    for panel, m in zip(panels, RATIOS, strict=True):
        grid = points[(points.m == m) & (points.level == 0.95)].pivot_table("ratio", "b", "q")
        mesh = panel.pcolormesh(grid.columns, grid.index, grid, cmap="RdBu_r", norm=LogNorm(0.8, 1.25))
        panel.plot([-0.5, 10, 10], [10, 10, -0.5], color="black", linewidth=0.8)
        panel.set(title=f"m = {m:g}", xlabel="signal q", aspect=1)
    panels[0].set_ylabel("background b")
    ticks = np.array([0.8, 0.9, 1, 1.1, 1.25])
    bar = figure.colorbar(mesh, label="length of optimal / neyman", shrink=0.8)
    bar.set_ticks(ticks, labels=[f"{tick:g}" for tick in ticks])
    bar.minorticks_off()
    figure.savefig(HERE / "against-neyman.png", dpi=110)


def write(table, points):
    table.to_csv(HERE / "results.csv", index=False, float_format="%.7g")
    draw(points)
    tables = {
        "headline": headline(table),
        "settings": settings(table),
        "losses": losses(table, points),
        "coverage": every_method(table, "worst_coverage", ".3f"),
        "lengths": every_method(table, "mean_length", ".2f"),
        "calibrated": every_method(table, "calibrated_length", ".2f"),
    }
    page = HERE / "README.md"
    text = re.sub(
        r"(<!-- built: (\w+) -->\n).*?(<!-- end -->)",
        lambda block: f"{block[1]}\n{markdown(list(tables[block[2]]))}\n{block[3]}",
        page.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write(*study())
