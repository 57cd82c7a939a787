"""A paper's tables, the report page and a study's box."""

import shutil
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import intervalbench as ib
from timing import Row, best_time, command, duration, in_draw_units, timed

METHODS = ["im", "bayes", "wald", "profile", "mover"]
STUDY = f'methods = {METHODS}\nexact = true\n[scenarios]\nq = "0:12:1"\nb = [0.5, 4]\nm = [0.5, 2]\n'
BOX = '[box]\nq = "0:12"\nb = "0:8"\n'
SORTING = """() => {
  const start = performance.now();
  [...document.querySelectorAll("#summary th")].find((one) => one.textContent === "coverage").click();
  document.body.offsetHeight;
  return (performance.now() - start) / 1000;
}"""


def in_browser(file):
    """Seconds until scenarios can be looked up, and to sort them all."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def load():
            page.goto(file.as_uri())
            page.wait_for_selector("#filters:visible")

        return best_time(load, budget=3), min(page.evaluate(SORTING) for _ in range(3))


def tables_and_pages(folder):
    small = ib.compare(METHODS, q="0:12:1", b=[0.5, 4], exact=True)
    large = ib.compare(METHODS, q="0:12.7:0.1", b="0:12.7:0.1", exact=True)
    for result, table_target, page_target in (small, 2, 80), (large, 60, 150):
        rows, file = f"{len(result.summary):,} rows", folder / "report.html"
        seconds = best_time(lambda result=result: ib.format_table(ib.paper_table(result, "q", "b"), "latex"))
        yield in_draw_units(f"`paper_table` of all {rows}, as LaTeX", seconds, at_most=table_target)
        seconds = best_time(lambda result=result, file=file: ib.save_report(result, file))
        yield in_draw_units(f"The page of {rows}", seconds, at_most=page_target)
    yield Row("The size of that page", file.stat().st_size / 1e6, "MB", at_most=5)
    if shutil.which("chromium"):
        loading, sorting = in_browser(file)
        yield in_draw_units("Opening it in Chromium", loading, at_most=20)
        yield in_draw_units("Sorting all its rows", sorting, at_most=3)


def boxes(folder):
    for name, text in {"plain": STUDY, "boxed": STUDY + BOX}.items():
        (folder / f"{name}.toml").write_text(text)

    def in_python(name):
        ib.run(folder / f"{name}.toml", folder / f"{name}-{time.time_ns()}")

    def on_command_line(name):
        words = command("run", folder / f"{name}.toml", "--out", folder / f"{name}-{time.time_ns()}")
        subprocess.run(words, check=True, capture_output=True)

    in_python("boxed")
    for where, run in {"in Python": in_python, "on the command line": on_command_line}.items():
        boxed, plain = timed(lambda run=run: run("boxed")), timed(lambda run=run: run("plain"))
        job = f"A study with ten proofs over a box, {where}"
        detail = f"{duration(boxed)} against {duration(plain)}"
        yield Row(job, boxed / plain, "x the time without", at_most=1.5, detail=detail)


def measure():
    with TemporaryDirectory() as folder:
        yield from tables_and_pages(Path(folder))
        yield from boxes(Path(folder))
