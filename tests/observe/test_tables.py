"""`interval_table`, and tables with types, units and masks."""

import csv

import numpy as np
import pandas as pd
import pytest
from astropy import units as u
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.table import MaskedColumn, QTable, Table
from astropy.time import Time
from pandas.testing import assert_frame_equal

import intervalbench as ib
from command_line import run

ECSV = """# %ECSV 0.9
# ---
# datatype:
# - {name: source, datatype: string, description: "its name, as catalogued"}
# - {name: non, datatype: int64}
# - {name: noff, datatype: int64}
# - {name: t_on, datatype: float32, unit: min}
# - {name: t_off, datatype: float32, unit: h}
# - {name: flux, datatype: float32, unit: e-12 cm2 s-1}
source non noff t_on t_off flux
"Sgr A*"   5   2   75   1   0.131
"""
IM_UPPER = 8.798  # im at y = 5, w = 2 and m = 0.8; ignoring the units gives 2.47


def timed(kind=Table):
    return kind(
        {
            "source": ["Sgr A*", "M 87"],
            "counts": [5, 7] * u.ct,
            "counts_off": [2, 12],
            "t_on": [75, 30] * u.min,
            "t_off": [1, 2] * u.h,
        }
    )


def test_it_is_the_commands_table(tmp_path):
    file = tmp_path / "runs.csv"
    file.write_text("run,hours,non,noff,alpha\na,0.5,200,1500,0.125\nb,2,7,12,0.25\n")
    words = ("--method", "im", "--method", "wald", "--level", "0.95,0.99", "--side", "upper")
    printed = run("interval", file, *words).frame.drop(columns="note")
    assert len(printed) == 8
    for source in (file, str(file), pd.read_csv(file), Table.read(file)):
        frame = ib.interval_table(source, methods=["im", "wald"], level=[0.95, 0.99], side="upper")
        assert_frame_equal(frame.drop(columns="note"), printed, check_dtype=False, check_exact=True)


def test_labels_stay_text_and_a_frame_keeps_its_index(tmp_path):
    (tmp_path / "runs.csv").write_text("run,y,w,m\n007,5,2,1\n")
    assert ib.interval_table(tmp_path / "runs.csv", "wald").run[0] == "007"
    runs = pd.DataFrame({"on": [5, 7], "w": [2, 12], 3: 0}, index=[8, 4])
    frame = ib.interval_table(runs, "wald", columns={"y": "on"}, m=0.8)
    assert frame.upper[4] == ib.interval("wald", y=7, w=12, m=0.8).upper
    assert list(runs) == ["on", "w", 3]


@pytest.mark.parametrize("name", ["runs.ecsv", "runs.fits", "RUNS.FITS", "runs.fits.gz"])
def test_units_in_files_are_honoured(tmp_path, name):
    timed().write(tmp_path / name, format="ascii.ecsv" if "ecsv" in name else "fits")
    done = run("interval", tmp_path / name, "--method", "im")
    assert done.frame.upper[0] == pytest.approx(IM_UPPER, abs=1e-3)
    assert done.frame.source.tolist() == ["Sgr A*", "M 87"]
    assert "m = t_off/t_on times 60 for the units" in done.err


@pytest.mark.parametrize("kind", [Table, QTable])
def test_units_in_tables_are_honoured_whatever_else_they_hold(kind):
    table = timed(kind)
    table["place"], table["start"] = SkyCoord([1, 2], [3, 4], unit="deg"), Time([60000, 60001], format="mjd")
    table["spectrum"], table["counts_off"] = np.ones((2, 3)) * u.TeV, [[2], [12]]
    assert ib.interval_table(table, "im").upper[0] == pytest.approx(IM_UPPER, abs=1e-3)
    assert (table["counts_off"].shape, table["spectrum"].shape) == ((2, 1), (2, 3))


@pytest.mark.parametrize(
    ("column", "unit", "message"),
    [
        ("t_on", None, "t_off is in h and t_on is in no unit"),
        ("t_on", "m2 s", "their ratio must be a pure number"),
        ("counts", "ct/s", "counts is in ct / s"),
    ],
)
def test_units_that_do_not_cancel_are_refused(column, unit, message):
    table = timed()
    table[column].unit = unit
    with pytest.raises(ValueError, match=message):
        ib.interval_table(table, "im")


@pytest.mark.parametrize(
    ("problem", "others", "header"),
    [
        ("estimated-background", {"y": [40000], "b": [40000]}, "b_err"),
        ("onoff", {"y": [5], "w": [2]}, "alpha"),
    ],
)
def test_a_percentage_is_refused_in_a_role_and_kept_elsewhere(problem, others, header):
    for column in ({header: [2.5] * u.percent}, {f"{header} (%)": [2.5]}, {f"{header}%": [2.5]}):
        with pytest.raises(ValueError, match=f"{header}.* is a percentage"):
            ib.interval_table(Table(others | column), "wald", problem=problem)
    table = Table(others | {header: [2.5], "dead time (%)": [3]})
    assert ib.interval_table(table, "wald", problem=problem)["dead time (%)"][0] == 3


@pytest.mark.parametrize(
    "text",
    [
        ECSV,
        *(
            ECSV.replace("source non", f"{comment}\nsource non") + comment
            for comment in ("# --- section ---", "# ---", "# - note: cloudy", "#   indented", "  # indented")
        ),
        ECSV + "# meta: none",
        ECSV.replace("0.131", "0.131 # good run").replace("t_off flux", "t_off flux # names"),
        ECSV.replace("0.131", '0.131\t# a "good run').replace("Sgr A*", "Sgr #1"),
        ECSV.partition("source non")[0]
        + "# delimiter: ','\nsource,non,noff,t_on,t_off,flux\nSgr #1,5,2,75,1,0.131 # good, long run",
        "\ufeff" + ECSV.replace("\n", "\r\n"),
        '# from a "friend\n' + ECSV.replace("source non", "# it's: \"odd: [\nsource non") + '# the "end\n',
    ],
)
def test_ecsv_as_people_save_it(tmp_path, text):
    (tmp_path / "runs.txt").write_bytes(text.encode())
    frame = ib.interval_table(tmp_path / "runs.txt", "im")
    assert (frame.upper[0], frame.flux[0]) == (pytest.approx(IM_UPPER, abs=1e-3), 0.131)


def test_ecsv_that_a_spreadsheet_cut_into_cells_is_read_unless_its_units_matter(tmp_path):
    header = "".join(line.replace(" ", ";") + ";;\n" for line in ECSV.splitlines()[:-2])
    (tmp_path / "runs.csv").write_text(header + "source;non;noff;t_on;t_off;flux\nSgr A*;5;2;75;1;0,131\n")
    assert ib.interval_table(tmp_path / "runs.csv", "im", m=0.8).upper[0] == pytest.approx(IM_UPPER, abs=1e-3)
    with pytest.raises(ValueError, match="the unit of t_off is lost"):
        ib.interval_table(tmp_path / "runs.csv", "im")


@pytest.mark.parametrize("separator", ",;")
def test_ecsv_that_a_spreadsheet_opened_and_saved_keeps_its_units(tmp_path, separator):
    rows = list(csv.reader(ECSV.replace('"Sgr A*"', "Crab").splitlines(), delimiter=separator))
    with (tmp_path / "runs.csv").open("w", newline="") as file:
        padded = (row + [""] * (max(map(len, rows)) - len(row)) for row in rows)
        csv.writer(file, delimiter=separator).writerows(padded)
    assert ib.interval_table(tmp_path / "runs.csv", "im").upper[0] == pytest.approx(IM_UPPER, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ecsv", ECSV.replace(" 5 ", " x "), "row 11, column non: 'x' is not a number"),
        ("a.ecsv", ECSV.replace("t_on t_off", "ton toff"), "damaged ECSV header"),
        ("a.fits", "y,w,m\n", "a.fits cannot be read as FITS"),
    ],
)
def test_a_damaged_file_is_explained(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    done = run("interval", tmp_path / name)
    assert (done.status, done.out, len(done.err.splitlines())) == (2, "", 1)
    assert message in done.err


def test_the_fits_extension_with_the_counts_is_found_if_there_is_only_one(tmp_path):
    parts = [fits.PrimaryHDU(), fits.table_to_hdu(Table({"start": [0.0]})), fits.table_to_hdu(timed())]
    fits.HDUList(parts).writeto(tmp_path / "one.fits")
    assert len(ib.interval_table(tmp_path / "one.fits", "wald")) == 2
    fits.HDUList([*parts, fits.table_to_hdu(timed())]).writeto(tmp_path / "two.fits")
    with pytest.raises(ValueError, match="extensions 2 and 3"):
        ib.interval_table(tmp_path / "two.fits", "wald")


@pytest.mark.parametrize("form", ["table", "frame", "ecsv", "fits"])
def test_a_masked_cell_is_not_the_value_under_its_mask(tmp_path, form):
    source = table = Table({"y": [9, 5], "w": MaskedColumn([3, 2], mask=[True, False]), "m": [1, 0.8]})
    if form == "frame":
        source = table.to_pandas()
    elif form != "table":
        table.write(source := tmp_path / f"runs.{form}")
    with pytest.warns(RuntimeWarning, match="No answer for 1 of 2 rows"):
        frame = ib.interval_table(source, "im")
    assert frame.upper.tolist() == pytest.approx([np.nan, IM_UPPER], abs=1e-3, nan_ok=True)
    assert frame.error.tolist() == ["The cell under w is empty.", ""]


@pytest.mark.parametrize("cell", ["five", True, 5.5, np.inf])
def test_a_malformed_cell_stops_the_run(cell):
    with pytest.raises(ValueError, match="row Vela, column y"):
        ib.interval_table(pd.DataFrame({"y": [5, cell], "w": 2, "m": 1}, index=["Crab", "Vela"]), "wald")


def test_series_are_not_paired_by_position_in_silence():
    y, w = pd.Series([5, 50], index=["a", "b"]), pd.Series([20, 2], index=["b", "a"])
    with pytest.raises(ValueError, match="y and w have different indexes"):
        ib.interval("im", y=y, w=w, m=0.8)
    assert ib.interval("im", y=y, w=w[y.index], m=0.8).upper[0] == pytest.approx(IM_UPPER, abs=1e-3)


@pytest.mark.parametrize(
    "header",
    [
        *("n_bkg_err", "b_unc", "bkg_unc", "b_sigma", "sigma_bkg", "err_b", "db", "b_estimate_error"),
        *("background_uncertainty", "b_error", "sigma_b", "Bkg Err (counts)", "bkg_sys_err"),
    ],
)
def test_a_backgrounds_error_is_never_ignored(header):
    for problem, others in (("known-background", {"b": 4}), ("onoff", {"w": 4, "m": 1})):
        with pytest.raises(ValueError, match="use --problem estimated-background"):
            ib.interval_table(pd.DataFrame({"y": [5], header: 1, **others}), "wald", problem=problem)


def test_other_errors_are_no_backgrounds():
    runs = pd.DataFrame({"y": [5], "w": 2, "m": 0.8, "sigma": 1, "flux_err": 1, "bkg": 2.5})
    assert ib.interval_table(runs, "im").upper[0] == pytest.approx(IM_UPPER, abs=1e-3)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        *((labels, labels) for labels in (["1E2259", "3"], ["1.10", "1.1"], ["1", "1.0"], ["+5", "6"])),
        (["0.5", "2"], [0.5, 2]),
        (["64080", "64081"], [64080, 64081]),
    ],
)
def test_a_label_becomes_a_number_only_if_nothing_is_lost(tmp_path, labels, expected):
    (tmp_path / "runs.csv").write_text("run,y,w,m\n" + "".join(f"{label},2e2,2,0.80\n" for label in labels))
    frame = ib.interval_table(tmp_path / "runs.csv", "wald")
    assert (frame.run.tolist(), frame.y[0], frame.m[0]) == (expected, 200, 0.8)
