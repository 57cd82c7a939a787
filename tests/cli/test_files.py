"""`intervalbench interval FILE.csv`, on files as people save them."""

import pytest

import intervalbench as ib
from command_line import run

CLEAN = "source,non,noff,alpha\nCrab,200,1500,0.125\nM 87,7,12,0.25\n"


@pytest.fixture
def read(tmp_path):
    def read(text, *words):
        (tmp_path / "counts.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return run("interval", tmp_path / "counts.csv", "--method", "wald", *words)

    return read


def test_a_row_in_and_a_row_per_method_out(read):
    done = read(CLEAN, "--method", "im")
    assert list(done.frame) == ["source", "non", "noff", "alpha", "method", "lower", "upper"]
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
    assert out[0] == "id,lower_input,id_input,'=cmd,y,w,m,method,lower,upper"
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
        ("y,w,m\n5,,1\n", "row 2, column w: it is empty"),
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
    monkeypatch.setattr("intervalbench.observe.sheet.MAX_FILE_BYTES", 10)
    assert "the limit is 10" in read(CLEAN).err


@pytest.mark.parametrize(("alpha", "status"), [(0.4, 2), (0.2, 0)])
def test_a_total_row_must_not_add_up_the_ratios(read, alpha, status):
    done = read(f"run,non,noff,alpha\na,5,20,0.2\nb,7,22,0.2\nTotal,12,42,{alpha}\n")
    assert done.status == status
    assert ("row 4 is the total" in done.err) == bool(status)
