"""Rebuild the reports: `python reports/build.py [NAME ...]`, by default all.

Each reports/NAME/NAME.toml runs into build/reports/NAME. Then, in reports/NAME/README.md:

- an image named after a figure of the report, such as `![...](coverage-map.png)` or `zip-q-0.95.svg`, is
  drawn again;
- the lines between `<!-- table: NAME -->` and `<!-- end -->` become that table: overview, paper,
  worst_cases, bounds, differences, diagnostics, failures or summary;
- the lines between `<!-- findings -->` and `<!-- end -->` become the report's answer.

Last, reports/NAME/build.py runs in its folder, if there is one.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import intervalbench as ib
from intervalbench.report.advice import advice, proofs
from intervalbench.report.extracts import report_tables
from intervalbench.report.layout import markdown_text
from intervalbench.report.page import FIGURES, figure_name
from intervalbench.report.selection import selections
from intervalbench.report.verdicts import caveats, verdict

REPORTS = Path(__file__).resolve().parent
GENERATED = re.compile(r"(<!-- (?:table: (\w+)|findings) -->\n).*?(<!-- end -->)", re.DOTALL)


def answer(selection):
    headline, *rest = map(markdown_text, [*verdict(selection), *proofs(selection), *advice(selection)])
    points = "".join(f"- {sentence}\n" for sentence in rest)
    return f"**{headline}**\n\n{points}\n{markdown_text(' '.join(caveats(selection)))}\n"


def rebuild_page(folder, results):
    page = folder / "README.md"
    tables = report_tables(results) | {"summary": results.summary}

    def generated(block):
        text = ib.format_table(tables[block[2]]) if block[2] else "\n".join(map(answer, selections(results)))
        return f"{block[1]}\n{text}\n{block[3]}"

    text = GENERATED.sub(generated, page.read_text(encoding="utf-8"))
    page.write_text(text, encoding="utf-8")
    figures = {
        figure_name(kind, one): (FIGURES[kind][1], one) for one in selections(results) for kind in FIGURES
    }
    for name, form in re.findall(r"!\[[^]]*]\(([^)]+)\.(png|svg)\)", text):
        if name in figures:
            plot, one = figures[name]
            figure = plot(results, target=one.target, level=one.level)
            (folder / f"{name}.{form}").write_bytes(figure.rendered(form, dpi=150))


def main(names):
    every = sorted(folder.name for folder in REPORTS.iterdir() if (folder / "README.md").exists())
    if unknown := set(names) - set(every):
        sys.exit(f"No such report: {', '.join(unknown)}. There are: {', '.join(every)}.")
    for name in names or every:
        print(name, flush=True)
        folder = REPORTS / name
        if (study := folder / f"{name}.toml").exists():
            rebuild_page(folder, ib.run(study, REPORTS.parent / "build/reports" / name, jobs=os.cpu_count()))
        if (folder / "build.py").exists():
            subprocess.run([sys.executable, "build.py"], cwd=folder, check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
