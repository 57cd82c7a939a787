"""`intervalbench interval FILE.csv`, on files as people save them."""

import pytest

import intervalbench as ib
from command_line import run

CLEAN = "source,non,noff,alpha\nCrab,200,1500,0.125\nM 87,7,12,0.25\n"
OURS = ["method", "lower", "upper", "side", "level", "note"]


@pytest.fixture
def read(tmp_path):
    def read(text, *words):
        (tmp_path / "counts.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return run("interval", tmp_path / "counts.csv", "--method", "wald", *words)

    return read


def test_a_row_in_and_a_row_per_method_out(read):
    done = read(CLEAN, "--method", "im")
    assert list(done.frame) == ["source", "non", "noff", "alpha", *OURS]
    assert set(zip(done.frame.side, done.frame.level, strict=True)) == {("two-sided", 0.95)}
    assert done.frame.source.tolist() == ["Crab", "Crab", "M 87", "M 87"]
    assert (
        done.frame.upper[1::2].tolist()
        == ib.interval("im", y=[200, 7], w=[1500, 12], m=[8, 4]).upper.tolist()
    )
    assert "y = non, w = noff, m = 1/alpha" in done.err


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffRuns; 2024\r\n;;;\r\nsource;non;noff;alpha\r\n\r\n"
        "Crab;200,0;1.500;0,125\r\n;;;\r\nM 87;7;12;0,25\r\n",
        'source,non,noff,alpha\nCrab,200.0,"1,500",0.125\nM 87,7,12,.25',
        'source,non,noff,alpha\nCrab,200,1500,"0,125"\nM 87,7,12,"0,25"\n',
        "# counts\nsource\tN_ON\tN Off\tAlpha\t\nCrab\t2e2\t1 500\t0.125\t\n# a gap\nM 87\t7\t12\t0.25\t\n",
        'source  y   w     tau\nCrab    200 1500  8\n"M 87"  7   12    4\n',
        "source, CntON, CntOFF, t_on, t_off\nCrab, 200, 1500, 10, 80\nM 87, 7, 12, 0.5, 2\n",
        "source;Y;W;M;hours\nCrab;200;1500;8,000;0,5\nM 87;7;12;4,000;2\n",
        '# y w m source\n200 1500 8 Crab\n# second night\n7 12 4 "M 87"\n',
        "# columns: source, y, w, m\nsource,y,w,m\n"
        "Crab,200,1500,8\n# Vela,1,2,3\n# cloudy, late\nM 87,7,12,4\n",
        'source,y,w,m,runs\nCrab,200,1500,8.000,"1,2"\nM 87,7,12,4.000,3\n',
        "source,counts,counts_off,alpha\nCrab,200,1500,0.125\nM 87,7,12,0.25\n",
        "source\ty\tw\talpha\nCrab\t200\t1.500\t0,125\nM 87\t7\t12\t0,25\n",
        '"#","source","y","w","m"\n"1","Crab","200","1500","8"\n"2","M 87","7","12","4"\n',
        "run,source,y,w,m\n#1,Crab,200,1500,8\n#2,M 87,7,12,4\n",
        "run\tsource\ty\tw\tm\n\tCrab\t200\t1500\t8\n\tM 87\t7\t12\t4\n",
        'A "title\nsource,"live\ntime",y,w,m\nCrab,"a\n# b",200,1500,8\nM 87,,7,12,4 # fine\n',
        'y w m source\n200 1500 8 Crab # a "clear night\n#5 2 1 Vela\n7 12 4 "M 87"\n',
        "y,w,m,source\n200,1500,8,Crab\ny,w,m,source\n7,12,4,M 87\n",
    ],
)
def test_other_ways_to_save_the_same_table(read, text):
    columns = ["source", "method", "lower", "upper"]
    assert read(text).frame[columns].equals(read(CLEAN).frame[columns])


def test_columns_can_be_named_and_m_given(read):
    text = "on,background,m,alpha\n200,1500,17.2,0.125\n"
    named = ("--column", "y=on", "--column", "w=Background")
    expected = read(CLEAN).frame.upper[0]
    assert read(text, *named, "--column", "alpha=alpha").frame.upper[0] == expected
    given = read(text, *named, "--m", 8)
    assert given.frame.upper[0] == expected
    assert "m = 8 as given, not m, not alpha" in given.err


def test_known_background(read):
    frame = read("N_on,b\n9,2.5\n", "--problem", "known-background").frame
    assert frame.upper[0] == ib.interval("wald", y=9, b=2.5, problem="known-background").upper


def test_other_columns_are_kept_as_text(read):
    out = read('id,lower,id,=cmd,y,w,m\n007,=1+1,"a,b",-4.,5,2,1\n').out.splitlines()
    assert out[0] == "id,lower_input,id_input,'=cmd,y,w,m," + ",".join(OURS)
    assert out[1].startswith('007,\'=1+1,"a,b",-4.,5,2,1,wald,')


def test_decimal_commas_leave_other_text_alone(read):
    out = read("version;hours;y;w;m\n1.100;0,5;5;2;0,8\n").out
    assert out.splitlines()[1].startswith("1.100,0.5,5,2,0.8,")


def test_the_decimal_mark_can_be_stated(read):
    text = "y;w;m\n5;2.000;1\n"
    assert "--decimal" in read(text).err
    for mark, w in ((".", 2), (",", 2000)):
        assert read(text, "--decimal", mark).frame.upper[0] == ib.interval("wald", y=5, w=w, m=1).upper


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\ny,w,m\n5,2,1\n\n5,x,1\n", "row 5, column w: 'x' is not a number"),
        ("y,w,m\n5,2,1\n5.5,2,1\n", "row 3, column y: the on count must be a whole number"),
        ("y,w,m\n5,,1\n5,2,?\n", "row 3, column m: '?' is not a number"),
        ("y,w,m\n5,2,1\n#N/A,2,1\n", "row 3, column y: '#N/A' is not a number"),
        ("y,w,t_on,t_off\n5,2,0,0\n", "m = t_off/t_on must be"),
        ("y\tw\tm\n1.000\t20\t8\n", "1.000 could have a decimal mark or a thousands separator"),
        ("y,w,m,Sigma_B\n5,2,1,3\n", "--problem estimated-background"),
        ("y,w,alpha\n5,2,0\n", "row 2, column alpha: m = 1/alpha must be"),
        ("y,w,m\n5,2,0,8\n", "row 2: 4 cells under 3 headers"),
        ("y;w;m\n5;2;0,8\n5;2;0.8\n", "row 3, column m"),
        ("y,w,m,alpha\n5,2,1,1\n", "m and alpha could each give m"),
        ("y,w,tau,t_on,t_off\n5,2,1,1,1\n", "tau and t_on and t_off could each give m"),
        ("y,non,w,m\n5,5,2,1\n", "y and non could each give y"),
        ("y,w\n5,2\n", "Two counts cannot determine"),
        ("a,c\n5,2\n", "Its headers: a, c"),
        ("y;w;m\n2,000;15,000;8\n", "--decimal"),
        ("run y w m hours\n5 2 1 4\n", "row 2: 4 cells under 5 headers"),
        ("y,w,m\n", "no observations"),
        ("\n\n", "is empty"),
        ('y,w,m,note\n5,2,1,"open\n6,2,1,lost\n', "stray quote"),
        ("y,w,m\n5,2,1\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_file_is_explained(read, text, message):
    done = read(text)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_a_huge_file_is_refused_unread(read, monkeypatch):
    monkeypatch.setattr("intervalbench.observe.sources.MAX_FILE_BYTES", 10)
    assert "the limit is 10" in read(CLEAN).err


@pytest.mark.parametrize(("alpha", "status"), [(0.4, 2), (0.2, 0)])
def test_a_total_row_must_not_add_up_the_ratios(read, alpha, status):
    done = read(f"run,non,noff,alpha\na,5,20,0.2\nb,7,22,0.2\nTotal,12,42,{alpha}\n")
    assert done.status == status
    assert ("row 4 is the total" in done.err) == bool(status)


@pytest.mark.parametrize(
    "comment",
    [
        '# the "on region',
        '# a,"b" c; "d',
        "#cloudy, late; run 5",
        "#excluded runs 101, 102, 103, 104",
        "#excluded 101 102 103",
        "# y w m tau alpha",
        "# source,y,w,m",
        '"# as a spreadsheet, or ""Excel"", saves it",,,',
        "  # indented",
        "#",
        "\n".join(["# a long preamble " * 40] * 300),
    ],
    ids=lambda comment: comment[:20],
)
def test_no_comment_matters_anywhere(read, comment):
    spaced = 'source non noff alpha\nCrab 200 1500 0.125\n"M 87" 7 12 0.25\n'
    expected = read(CLEAN).out
    for text in (CLEAN, spaced):
        assert read("".join(f"{comment}\n{line}\n" for line in text.splitlines()) + comment).out == expected


@pytest.mark.parametrize("comment", ["#excluded runs 101, 102, 103", "#101, 102"])
def test_no_comment_matters_where_a_count_comes_first(read, comment):
    text = "n_on,n_off,alpha\n200,1500,0.125\n"
    done = read(text + comment)
    assert (done.status, done.out) == (0, read(text).out)


def test_text_with_a_hash_is_kept(read):
    frame = read("run\tsource\ty\tw\tm\tremark\n\t#1\t5\t2\t1\tsee # 3\n").frame
    assert (frame.source[0], frame.remark[0]) == ("#1", "see # 3")


def test_text_that_runs_nothing_comes_back_as_it_went_in(read):
    inert = ["-30:13:32", "+05:34:31.9", "---", "-", "-30 13 32", "-30d13m32s", "-30°13'", "-1e-3", "-inf"]
    formulas = ["=1+1", "-1+1", "+A1", "-E5", "-d1", "@SUM(A1)", "-2+cmd|' /C calc'!A0", "--A1", "+1-SUM(1)"]
    frame = read("text,y,w,m\n" + "".join(f"{cell},5,2,1\n" for cell in inert + formulas)).frame
    assert frame.text.tolist() == inert + [f"'{cell}" for cell in formulas]


def test_the_new_columns_take_no_name_from_the_user(read):
    frame = read("side,level,note,note_result,y,w,m\nnorth,high,cloudy,x,5,2,1\n", "--side", "upper").frame
    assert frame.iloc[0, :4].to_dict() == {
        "side": "north",
        "level": "high",
        "note": "cloudy",
        "note_result": "x",
    }
    assert list(frame)[-3:] == ["side_result", "level_result", "note_result_result"]
    assert (frame.side_result[0], frame.level_result[0]) == ("upper", 0.95)


@pytest.mark.parametrize("form", ["csv", "json", "table"])
def test_a_row_with_an_empty_cell_gets_its_reason_and_the_others_their_answers(read, form):
    done = read("y,w,alpha\n5,,1\n5,2,1\n7,3,nan\n", "--format", form)
    assert done.status == 1
    assert "No answer for 2 of 3 rows, first row 2. The cell under w is empty." in done.err
    assert "8.186" in done.out if form == "table" else "8.18557" in done.out
    if form == "csv":
        assert done.frame.upper.isna().tolist() == [True, False, True]
        assert done.frame.error[2] == "The cell under alpha is empty."


def test_a_table_with_no_complete_row(read):
    done = read("y,w,m\n5,,1\n")
    assert (done.status, done.frame.error.tolist()) == (1, ["The cell under w is empty."])


def test_an_empty_cell_stops_a_problem_whose_rows_are_one_data_set(tmp_path):
    (tmp_path / "line.csv").write_text("x,y\n" + "".join(f"{x},{x % 3}\n" for x in range(20)) + "20,\n")
    done = run("interval", tmp_path / "line.csv", "--problem", "robust-regression")
    assert (done.status, done.out) == (2, "")
    assert "Row 22: The cell under y is empty." in done.err


def test_a_refusal_fails_only_its_own_row(read):
    done = read("y,w,m\n5,2,1\n,2,1\n2e7,2,1\n7,3,1\n", "--method", "feldman-cousins")
    frame = done.frame.set_index("method")
    assert done.status == 1
    assert frame.upper["wald"].isna().tolist() == [False, True, False, False]
    expected = ib.interval("feldman-cousins", y=[5, 7], w=[2, 3], m=1).upper
    assert frame.upper["feldman-cousins"].dropna().tolist() == expected.tolist()
    assert "limited to counts" in frame.error["feldman-cousins"].iloc[2]
    assert run("interval", "--y", "5,2e7", "--w", 2, "--m", 1, "--method", "feldman-cousins").status == 2


def test_an_error_on_a_known_background_is_not_ignored(read):
    done = read("y,b,b_error\n40000,40000,1000\n", "--problem", "known-background")
    assert (done.status, done.out) == (2, "")
    assert "--problem estimated-background" in done.err


def test_units_in_the_headers_of_exposures_are_honoured(read):
    named = ("--column", "t_on=on (min)", "--column", "t_off=off [h]")
    frame = read("y,w,on (min),off [h]\n5,2,75,1\n", *named).frame
    assert frame.upper[0] == pytest.approx(ib.interval("wald", y=5, w=2, m=0.8).upper)
