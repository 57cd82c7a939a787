import re
import shutil
import tomllib
from html import unescape
from types import MappingProxyType

import numpy as np
import pytest

import intervalbench as ib
from intervalbench.report.page import report_files

TITLE, LABEL = "</title><script>document.title = 'run'</script> 名", "<script>=1+1 $x_{$"
EVERY = ["coverage", "coverage-map", "tradeoff", "length", "length-distribution", "zip", "differences"]


class Odd(ib.IntervalMethod):
    """Fails, is empty or is infinite on some data."""

    name, label = "odd", LABEL
    sides = ("two-sided", "upper")

    def interval(self, data, query):
        errors = ["<img src=x>" if y == 6 else None for y in data.y]
        upper, figures = np.where(data.w == 1, np.inf, data.y + 3), {"r_hat": 1 + data.y / 100}
        return ib.Intervals(0, upper, empty=data.y == 0, errors=errors, diagnostics=figures)


class Pair(ib.Problem):
    """Has no parameters, and coordinates that are words."""

    name, targets = "pair", ("mean",)
    parameters, observed = MappingProxyType({}), MappingProxyType({"y": ib.Number("the responses")})

    def draw(self, scenario, size, rng):
        return ib.Data(y=rng.normal(0, 1, (size, 2))), {"mean": np.zeros(2)}

    def coordinates(self, scenario, target):
        return {"part": ["left", "right"]}


class Around(ib.IntervalMethod):
    name, problems, targets = "around", ("pair",), ("mean",)

    def interval(self, data, query):
        return ib.Intervals(data.y - query.z, data.y + query.z)


def figures_in(page):
    return re.findall(r'<figure id="figure-([^"]+)"', page)


def links_in(page):
    return re.findall(r'<a href="([^"#]+)"', page)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    study = {"title": TITLE, "methods": ["wald", "mover", Odd()], "replicates": 300}
    out = tmp_path_factory.mktemp("study")
    ib.run(study | {"scenarios": {"q": "0:12:4", "b": [1, 3]}}, out)
    return out


def test_a_run_writes_every_figure_and_table(folder):
    page = (folder / "report.html").read_text()
    assert figures_in(page) == EVERY
    assert {file.name for file in (folder / "figures").iterdir()} == {f"{name}.pdf" for name in EVERY}
    assert len(list((folder / "tables").iterdir())) == 3 * len(
        ["overview", "paper", "differences", "diagnostics", "failures"]
    )
    study = tomllib.loads(unescape(re.search(r'<pre id="study">(.*)</pre>', page, re.DOTALL)[1]))
    assert (study["title"], study["scenarios"]) == (TITLE, {"q": "0:12:4", "b": [1, 3], "m": 0.8})
    for text in (page, ib.load(folder)._repr_html_()):
        assert "&lt;script&gt;=1+1" in text
        assert LABEL not in text


@pytest.mark.slow
def test_a_loaded_study_gives_the_same_page(folder, tmp_path):
    ib.save_report(ib.load(folder), tmp_path / "again.html")
    assert report_files(ib.load(folder))["report.html"] == (folder / "report.html").read_bytes()
    assert not links_in((tmp_path / "again.html").read_text())  # it has no folder


def test_every_file_of_the_report_is_linked(folder):
    files = [folder / "summary.csv", *folder.glob("tables/*"), *folder.glob("figures/*")]
    assert {folder / link for link in links_in((folder / "report.html").read_text())} == set(files)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("study", "absent"),
    [
        ({"methods": [Odd()], "side": "upper", "exact": True}, {"coverage-map", "differences"}),
        (
            {"methods": "wald", "replicates": 1, "scenarios": {"q": 0, "b": 0}},
            {"coverage-map", "differences"},
        ),
        (
            {"methods": ["wald", "mover"], "scenarios": {"counts": ["poisson", "negative-binomial"]}},
            {"coverage-map"},
        ),
        ({"problem": Pair(), "methods": Around(), "replicates": 50}, {"coverage-map", "differences"}),
        ({"problem": "smooth-prediction", "replicates": 10, "scenarios": {"n": [60, 90]}}, set()),
    ],
)
def test_a_figure_appears_where_there_are_data_for_it(tmp_path, study, absent):
    ib.run(study, tmp_path)
    assert set(figures_in((tmp_path / "report.html").read_text())) == set(EVERY) - absent


@pytest.mark.slow
def test_each_target_and_level_has_its_answer_and_figures(tmp_path):
    ib.run({"methods": "wald", "targets": ["q", "b"], "levels": [0.68, 0.9], "exact": True}, tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert page.count('class="headline"') == 4
    assert {"zip-q-0.68", "zip-b-0.9"} < set(figures_in(page))


@pytest.mark.slow
def test_the_page_works_offline_in_a_browser(folder):
    from playwright.sync_api import sync_playwright

    address, complaints, requests = (folder / "report.html").as_uri(), [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        page.wait_for_selector("#filters:visible")
        assert page.title() == page.locator("h1").text_content() == TITLE
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * len(
            EVERY
        )
        assert LABEL in page.locator("#overview td:first-child").all_text_contents()
        assert "<img src=x>" in page.locator("#failures td").all_text_contents()
        headings = page.locator("#summary th").all_text_contents()
        for name in ("q", "coverage", "length"):
            column = page.locator(f"#summary td:nth-child({headings.index(name) + 1})")
            for falling in (False, True):
                page.locator("#summary th").nth(headings.index(name)).click()
                values = [float(text.split()[0]) for text in column.all_text_contents()]
                assert values == sorted(values, reverse=falling) != sorted(values, reverse=not falling)
        with page.expect_download() as download:
            page.locator("#figure-zip a[download]").click()
        assert download.value.path().read_bytes().startswith(b"<?xml")
    assert complaints == []
    assert [url for url in requests if not url.startswith("data:")] == [address]
