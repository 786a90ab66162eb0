"""The lines above a table's data: no row becomes a name or an item in silence."""

import csv
import io

import pytest
from openpyxl import Workbook

from linkwise import LinkwiseError

from ..in_memory import look

MEASURED = "".join(f"P{n},{150 + n * 7 % 40},{50 + n * 3 % 31}.5\n" for n in range(30))
ANSWERS = "".join(
    f"R_{n}x,{['Good', 'Poor', 'Fair'][n % 3]},the parcel {n} came late again\n" for n in range(30)
)
FREE = "".join(f"{'Z' * n}oe,the food {n} was good,the room {n} was cold\n" for n in range(30))
NAMED = "".join(f"{'Z' * n}oe,{n}.5,{n * 7 % 11}\n" for n in range(30))
TICKED = "".join(f"{n},{'Tea' * (n % 2)},{'Milk' * (n % 3 > 0)},reason {n}\n" for n in range(30))
NAMES = ["id", "size", "mass"]
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(3)) + "\n"


@pytest.fixture(params=["csv", "xlsx"])
def table(request, save, tmp_path):
    def write(text):
        if request.param == "csv":
            return save(text)
        book = Workbook()
        for row in csv.reader(io.StringIO(text)):
            book.active.append([float(c) if c.replace(".", "").isdigit() else c for c in row])
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return write


@pytest.mark.parametrize(
    ("heading", "body", "names"),
    [
        ("id,size,mass\n,cm,kg\n", MEASURED, NAMES),
        ("id,size,mass\n,,kg\n", MEASURED, NAMES),
        ("id,size,mass\n[-],[cm],[kg]\n", MEASURED, NAMES),
        ("id,size,mass\nThe person,How tall they are,What they weigh\n-,cm,kg\n", MEASURED, NAMES),
        ("id,size,mass\nResponse ID,How do you rate us?,Tell us why\n", ANSWERS, NAMES),
        (f"id,size,mass\nResponse ID,Your rating?,Why?\n{IMPORT_IDS}", ANSWERS, NAMES),
        ("Exported by:,Ann,Lee\nid,size,mass\n", MEASURED, NAMES),
        ("Exported,2024-01-31,by Ann\nid,size,mass\n,cm,kg\n", MEASURED, NAMES),
        ("Person,Body,\nid,size,mass\n", MEASURED, NAMES),
        ("Harvest\nid,size,size\n,min,max\n", MEASURED, ["id", "size min", "size max"]),
        ("id,size,\n,min,max\n", MEASURED, ["id", "size min", "size max"]),
        ("id,size,mass\nName,How was it?,Why?\n", FREE, NAMES),
        (",a,a\n,min,max\nwho,,\n", NAMED, ["Unnamed: 0", "a min", "a max"]),
        (
            "id,Drinks,,Why\n,Tea,Milk,In words\n",
            TICKED,
            ["id", "Drinks Tea", "Drinks Milk", "Why In words"],
        ),
        ("id,Sales,Sales\n,2020,2021\n", MEASURED, ["id", "Sales 2020", "Sales 2021"]),
    ],
)
def test_a_heading_of_several_lines_gives_the_names_and_no_rows(table, heading, body, names):
    source, found = look(table(heading + body))
    assert (source.names, len(source), found.problems) == (names, 30, [])
    assert source.notes


@pytest.mark.parametrize(
    ("heading", "option"),
    [
        ("Survey of May,second wave,all regions\nid,size,mass\n", {"header": 2}),
        ("id,size,mass\nx,cm,kg\n", {"skip_lines": [2]}),
    ],
)
def test_a_heading_in_doubt_names_the_option_that_reads_it(table, heading, option):
    with pytest.raises(LinkwiseError, match=f'Line 2 .* "{next(iter(option))}" option'):
        look(path := table(heading + MEASURED))
    source, found = look(path, **option)
    assert (source.names, len(source), found.problems) == (NAMES, 30, [])


def test_a_chosen_header_keeps_the_lines_below_it_and_says_if_one_is_odd(table):
    source, _ = look(table("id,size,mass\n,cm,kg\n" + MEASURED), header=1)
    assert len(source) == 31
    assert 'Line 2 ("cm, kg") is read as data' in source.notes[0]


@pytest.mark.parametrize(
    "line",
    [
        "2024-01-{n:02},{n}7,{n}",
        "2024-01-{n:02},the parcel {n} came late",
        "{n:02}/03/2024 10:{n:02}",
        "T-{n},the parcel {n} came late",
        "${n}.50,{n}3 kg",
    ],
)
def test_a_first_line_like_the_others_is_data(table, line):
    source, _ = look(table("".join(line.format(n=n) + "\n" for n in range(1, 21))))
    assert (len(source), source.names[0]) == (20, "column 1")


def test_dates_may_name_columns_and_a_column_of_dates_may_have_no_name(table):
    assert look(table("town,2024-01,2024-02\n" + MEASURED))[0].names[1] == "2024-01"
    days = "".join(f"2024-01-{n:02},{n * 7 % 5}\n" for n in range(1, 21))
    assert [*look(table(",x\n" + days))[1].learned.values()] == ["date", "number"]


def test_a_sentence_that_is_taken_for_a_name_is_noted(table, sentences):
    source, _ = look(table("\n".join(sentences["text"].str.replace(",", ""))))
    assert 'set the "header" option to 0' in source.notes[0]


def test_a_repeated_heading_is_left_out_and_a_footnote_is_refused(table):
    source, _ = look(table(("id,rating,why\n" + ANSWERS) * 2))
    assert (len(source), source.notes) == (60, ["Left out, as they repeat the heading: line 32."])
    with pytest.raises(LinkwiseError, match=r'Line 32 .* a note on the table.*"skip_lines"'):
        look(table("id,rating,why\n" + ANSWERS + "Source: our survey,,\n"))


def test_a_line_of_dashes_under_the_names_is_refused(table):
    with pytest.raises(LinkwiseError, match="Line 2 holds only dashes"):
        look(table("id,size,mass\n,-,-\n" + MEASURED))
