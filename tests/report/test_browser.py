"""The report in a real browser: looking scenarios up, on a phone and in print."""

import re
import shutil
import subprocess

import pytest

import intervalbench as ib
from intervalbench.report import page as report

pytestmark = pytest.mark.slow
NAME = "<b>Ours</b> θ"
PHONE = {"width": 390, "height": 844}
STUDIES = {
    "onoff": {
        "methods": {NAME: "mover", "Feldman and Cousins' ordering": "feldman-cousins", "Wald": "wald"},
        "levels": [0.9, 0.9999994],
        "replicates": 200,
        "scenarios": {"q": [0, 2.5], "b": [0.5, 30], "m": [0.8, 2]},
    },
    "two-proportions": {
        "problem": "two-proportions",
        "methods": ["wald", "miettinen-nurminen"],
        "targets": ["difference", "ratio"],
        "exact": True,
        "scenarios": {"p1": [0.1, 0.5], "p2": [0.25, 0.5], "n1": [5, 8], "n2": [6, 9]},
        "box": {},
    },
}


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module", params=STUDIES)
def folder(request, tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(report, "FIGURES", {"length": report.FIGURES["length"]})
        ib.run(STUDIES[request.param], out)
    return out


def opened(browser, file, **options):
    page = browser.new_page(**options)
    page.goto(file.as_uri())
    page.wait_for_selector("#filters:visible")
    return page


def rows_of(page):
    headings = page.locator("#summary th").all_text_contents()
    rows = page.evaluate(
        "[...summary.tBodies[0].rows].map(row => [...row.cells].map(cell => cell.textContent))"
    )
    return [dict(zip(headings, row, strict=True)) for row in rows]


def test_any_scenario_is_found_and_sorting_takes_in_every_row(browser, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "FIGURES", {})
    results = ib.compare({NAME: "mover", "Wald": "wald"}, q="0:10:0.25", b="0:10:0.25", exact=True)
    ib.save_report(results, tmp_path / "report.html")
    page, summary = opened(browser, tmp_path / "report.html"), results.summary
    assert page.text_content("#count") == "Rows 1 to 100 of 3,362"

    page.get_by_role("button", name="coverage", exact=True).last.click()
    lowest = sorted(summary.coverage)
    assert [float(row["coverage"]) for row in rows_of(page)] == pytest.approx(lowest[:100], abs=5e-5)
    page.click("#later")
    assert [float(row["coverage"]) for row in rows_of(page)] == pytest.approx(lowest[100:200], abs=5e-5)

    page.select_option("[name=verdict]", "falls short")
    assert f"of {results.below_level.sum():,} with" in page.text_content("#count")
    assert page.locator("#summary tr.low").count() == 100
    page.select_option("[name=verdict]", "")
    page.select_option("[name=method]", NAME)
    page.fill("[name=q]", "9.75")
    page.fill("[name=b]", "2, 9.6:")
    wanted = summary.query("method == 'mover' and q == 9.75 and (b == 2 or b > 9.6)").set_index("b")
    assert {row["method"] for row in rows_of(page)} == {NAME}
    found = {float(row["b"]): float(row["length"]) for row in rows_of(page)}
    assert found == pytest.approx(wanted.length.to_dict(), abs=0.005)
    page.fill("[name=q]", "two")
    assert "For q, write numbers or ranges" in page.text_content("#count")


def test_a_phone_shows_coverage_length_and_figures_that_can_be_read(browser, folder):
    page = opened(browser, folder / "report.html", viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    for table in ("overview", "summary"):
        shown = [one for one in page.locator(f"#{table} th").all() if one.is_visible()]
        boxes = {one.text_content().split()[-1]: one.bounding_box() for one in shown}
        for name in ("coverage", "length"):
            assert boxes[name]["x"] + boxes[name]["width"] <= PHONE["width"], (table, name)
    for image in page.locator("figure img").all():
        pixels_a_point = image.evaluate("image => image.width / image.naturalWidth") * 96 / 72
        assert 7.5 * pixels_a_point >= 10  # the size of a tick's label


def test_a4_cuts_off_no_digit_and_repeats_the_headings(browser, folder, tmp_path):
    page = opened(browser, folder / "report.html")
    cells = page.locator("td.figure").all_text_contents()
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    printed = subprocess.check_output(["pdftotext", "-raw", tmp_path / "report.pdf", "-"], text=True)
    numbers = re.compile(r"\d[\d.]*(?:e[-+]\d+)?")
    assert set(numbers.findall(" ".join(cells))) <= set(numbers.findall(printed))
    assert printed.count("degenerate") >= 3  # on two sheets or more, and where it is explained
    # A page that is too wide would be shrunk to fit.
    page.emulate_media(media="print")
    page.set_viewport_size({"width": round((210 - 28) / 25.4 * 96), "height": 1000})
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
