import gzip
import json
import zipfile
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from linkwise import LinkwiseError
from linkwise.core.data.survey import truth_of

from ..in_memory import build, features, look, values

CLEAN = "size,weight,kind\n1.5,1200,a\n-2.25,30,b\n3,,a\n"
VALUES = [[1.5, -2.25, 3], [1200, 30, np.nan]]


def assert_reads_as_clean(path, **reading):
    source, found = look(path, "kind", **reading)
    assert (found.learned, found.problems) == ({"size": "number", "weight": "number"}, [])
    assert truth_of(source, "kind").codes.tolist() == [0, 1, 0]
    np.testing.assert_array_equal([values(source, "size"), values(source, "weight")], VALUES)
    return source


def workbook(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param("\ufeff" + CLEAN, id="byte-order mark"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(CLEAN.replace("\n", "\r"), id="CR"),
        pytest.param(CLEAN.replace(",", "\t"), id="tabs"),
        pytest.param(CLEAN.replace(",", " , "), id="padding"),
        pytest.param(CLEAN.replace(",", ";").replace(".", ","), id="decimal commas"),
        pytest.param(CLEAN.replace(",", ";"), id="semicolons with points"),
        pytest.param("sep=;\n" + CLEAN.replace(",", ";"), id="a line for Excel"),
        pytest.param(CLEAN.replace(",,", ",NA,"), id="NA"),
        pytest.param(CLEAN.replace(",,", ",#DIV/0!,"), id="a spreadsheet's error"),
        pytest.param(CLEAN.replace("\n", "\n\n,,\n"), id="blank rows"),
        pytest.param(CLEAN.replace("\n", ",\n"), id="trailing delimiter"),
        pytest.param("," + CLEAN.replace("\n", "\n,").replace(",", ",,"), id="blank columns"),
        pytest.param("Harvest of May\n\n" + CLEAN, id="title"),
        pytest.param("Harvest of May,,\n,,\n" + CLEAN, id="padded title"),
        pytest.param(CLEAN.replace("1200", '"1,200"'), id="thousands"),
        pytest.param(CLEAN.replace("1200", "1\u202f200"), id="thousands with spaces"),
        pytest.param("size;weight;kind\n1,5;1.200;a\n-2,25;30;b\n3;;a\n", id="thousands with dots"),
        pytest.param("size,weight,kind\n150%,$1200,a\n-225 %,$30,b\n300%,,a\n", id="% and $"),
        pytest.param("size,weight,kind\n1.5,1200 kg,a\n(2.25),30 kg,b\n3,,a\n", id="units"),
        pytest.param(CLEAN.replace("-", "\N{MINUS SIGN}"), id="typographic minus"),
        pytest.param(CLEAN.replace(",,a", ",, A "), id="labels in another case"),
        pytest.param(",size,weight,kind\n0,1.5,1200,a\n1,-2.25,30,b\n2,3,,a\n", id="saved index"),
    ],
)
def test_files_as_people_save_them_read_like_the_clean_one(save, text):
    assert_reads_as_clean(save(text))


def test_every_format_gives_the_same_table(tmp_path, save):
    table = pd.read_csv(save(CLEAN))
    table.to_excel(tmp_path / "t.xlsx", index=False)
    table.to_parquet(tmp_path / "t.parquet")
    table.to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    table.to_json(tmp_path / "t.JSONL.gz", orient="records", lines=True)
    table.to_csv(tmp_path / "t.tsv.GZ", sep="\t", index=False, compression="gzip")
    table.to_csv(tmp_path / "t.txt", sep=" ", index=False, na_rep="NA")
    table.to_csv(tmp_path / "t.csv.zip", index=False)
    (tmp_path / "t.xlsx").rename(tmp_path / "t.XLSX")
    paths = list(tmp_path.glob("t.*"))
    assert len(paths) == 7
    for data in [*paths, table]:
        assert_reads_as_clean(data)


def test_an_old_workbook_is_read(request):
    source = assert_reads_as_clean(request.path.parents[1] / "saved" / "table.xls")
    assert source.column("day").text.tolist() == ["2024-01-31"] * 3


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1.5,2\n3,4\n5,7\n", ["column 1", "column 2"], 3),
        ("1.5,2,a\n3,4,b\n5,7,a\n", ["column 1", "column 2", "column 3"], 3),
        ("Al,1.5,2\nBo,3,4\nCy,5,7\n", ["column 1", "column 2", "column 3"], 3),
        ("Is it here?,card\nWhere is it?,card\nHow much?,fee\n", ["column 1", "column 2"], 3),
        ("0,1,2\n1.5,2,1\n3,4,1\n", ["0", "1", "2"], 2),
        ("town,2020,2021,2022\nUlm,5,4,9\n", ["town", "2020", "2021", "2022"], 1),
        ("x,x, x\n1,2,4\n", ["x", "x_2", "x_3"], 1),
        ("x\n1\n2\n", ["x"], 2),
        (";;; a remark\n\nx,y\n\nSKY,1,2\nSKY,3,4\nSEA,5,6\nSEA,7,9\n", ["column 1", "x", "y"], 4),
    ],
)
def test_the_first_line_is_taken_for_names_only_when_it_is(save, text, names, rows):
    source, _ = look(save(text))
    assert (source.names, len(source)) == (names, rows)


def test_what_is_skipped_or_assumed_is_said(save):
    assert "The lines above are left out" in look(save("Harvest\n" + CLEAN))[0].notes[0]
    assert "holds data, not names" in look(save("1.5,2\n3,4\n5,7\n"))[0].notes[0]
    assert not look(save(CLEAN))[0].notes


def test_a_text_file_without_columns_is_one_text_a_line(save, sentences):
    lines = [*sentences["text"], 'A "quoted, odd line', "One, two, and three"]
    source, found = look(save("\n".join(lines), "notes.txt"))
    assert (source.column("text").text.tolist(), found.learned) == (lines, {"text": "text"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows"),
        ("x,y\n1,2\n3,4\n", "at least 3 rows"),
        ("x,weight\n1,2\n3,12 kg\n5,6\n", r'"weight" is numbers except row 1 \("12 kg"\)'),
        ("x,y\n1,2\n3,12%\n5,6\n", r'"y" is numbers except row 1 \("12%"\)'),
        ("Title\n\nx,y\n1,2\n\n3,few\n5,6\n", r"except row 1 .* That is line 6 of the file"),
        ("x,y\n1,2\n3\n5,6\n7,8\n", "Line 3 .* has 1 of the table's 2 cells"),
        ("x,y\n1,2\n3,4,5\n5,6\n7,8\n", "Line 3 has 3 cells"),
        ('x,y\n1,2\n3,"4\n5,6\n', "Line 3 .* quotation marks"),
        ("x,y\n1,2,4\n4,5,7\n7,8,1\n", "Line 1 names 2 of the 3 columns"),
        ("x\n1,5\n2,5\n3,5\n", "Line 1 names 1 of the 2 columns"),
        ('x,y\n1.5,2.5\n3,"4,5"\n5,6.5\n', r'"y" is numbers except row 1 \("4,5"\)'),
        ("x,y\n1,2024-01-31\n3,2024-02-30\n5,2024-03-01\n", '"y" is dates except row 1'),
        ("x,y\n1,2\n3,1e999\n5,6\n", '"y" is infinite or too large in row 1'),
        ("x,y\n1,2\n1,2\n1,2\n", 'No column is left to learn from: "x" never varies'),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(save, text, message):
    with pytest.raises(LinkwiseError, match=message):
        build(save(text))


@pytest.mark.parametrize(
    ("text", "option", "column", "expected"),
    [
        ("x;y\n1.200;2\n3;4\n5;6\n", {"decimal": ","}, "x", [1200, 3, 5]),
        ("x;y\n1.200;2\n3;4\n5;6\n", {"decimal": "."}, "x", [1.2, 3, 5]),
        ("a;x;b\n1,5;3.750;9.25\n2,5;4.000;9.5\n4;5;1.1\n", {"decimal": ","}, "x", [3750, 4000, 5]),
        ("x\ty\n1,200\t2\n3\t4\n5\t6\n", {"decimal": ","}, "x", [1.2, 3, 5]),
        ("1,2,3\n4,5,7\n7,8,1\n9,9,0\n", {"header": 0}, "column 3", [3, 7, 1, 0]),
        ("1,2,3\n4,5,7\n7,8,1\n9,9,0\n", {"header": 1}, "3", [7, 1, 0]),
        ("Al,5,2\nBo,3,4\nCy,5,6\n", {"header": 0}, "column 2", [5, 3, 5]),
        ("x,y\n-,-\n1,2\n3,4\n5,6\n", {"skip_lines": [2]}, "x", [1, 3, 5]),
        ("x,id\n1,a\n3,b\n5,c\n9,Total\n", {"skip_lines": [5]}, "x", [1, 3, 5]),
        ("x\n01/02/1970\n02/02/1970\n03/01/1970\n", {"dates": "day-first"}, "x", [31, 32, 2]),
        ("x\n01/02/1970\n02/02/1970\n03/01/1970\n", {"dates": "month-first"}, "x", [1, 32, 59]),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(save, text, option, column, expected):
    with pytest.raises(LinkwiseError, match=f'"{next(iter(option))}" option'):
        build(save(text))
    dataset = build(save(text), **option)
    assert values(dataset.source, column, dataset.survey.learned[column]).tolist() == expected


@pytest.mark.parametrize(
    "spelling",
    ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y", "%Y-%m-%dT%H:%MZ"],
)
def test_dates_in_any_spelling_are_the_same_days(spelling):
    days = pd.to_datetime(["1999-01-31", "2024-02-03", None, "2024-12-01"])
    source, found = look(pd.DataFrame({"day": days.strftime(spelling)}))
    assert (found.learned, found.problems) == ({"day": "date"}, [])
    np.testing.assert_array_equal(values(source, "day", "date"), [10622, 19756, np.nan, 20058])


def test_numbers_written_in_any_style_come_back(save):
    numbers = (np.random.default_rng(0).normal(size=200) * np.logspace(0, 7, 200)).round(2)
    for thousands, decimal in [("", "."), (",", "."), (".", ","), (" ", ","), ("'", ".")]:
        cells = [f"{n:_.2f}".replace(".", decimal).replace("_", thousands) for n in numbers]
        source, _ = look(save("x;y\n" + "".join(f"{cell};1\n" for cell in cells)))
        np.testing.assert_array_equal(values(source, "x"), numbers)


def test_choosing_the_role_counts_unfit_cells_as_gaps_and_says_so(save):
    path = save("x,weight\n1,2\n3,about 4\n5,6\n")
    dataset = build(path, roles={"weight": "number"})
    assert dataset.features.values[:, 1].tolist() == [-1, 0, 1]
    assert 'row 1 ("about 4")' in dataset.survey.columns[1].remark


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_one_option_away(save, encoding):
    path = save(CLEAN.replace("size", "größe"), encoding=encoding)
    with pytest.raises(LinkwiseError, match=f'not UTF-8 text. Set the "encoding".*{encoding}'):
        look(path)
    assert look(path, encoding=encoding)[0].names[0] == "größe"


@pytest.mark.parametrize(
    "option", [{"encoding": "rot13"}, {"header": -1}, {"decimal": ";"}, {"shet": "a"}]
)
def test_a_bad_option_is_named(save, option):
    with pytest.raises(LinkwiseError, match=f'"{next(iter(option))}"'):
        look(save(CLEAN), **option)


def test_a_workbook_gives_its_fullest_sheet_or_the_chosen_one(tmp_path):
    rows = [[], [None, "Harvest"], [], [None, "size", "weight", "kind"], [None, 1.5, 1200, "a"]]
    rows += [[], [None, -2.25, "30", "b"], [None, 3, "n/a", "a"]]
    workbook(tmp_path / "w.xlsx", Notes=[["see"], ["overleaf"]], Data=rows)
    source = assert_reads_as_clean(tmp_path / "w.xlsx")
    assert source.names == ["size", "weight", "kind"]
    assert source.notes[0] == 'Sheet "Data" is read. The "sheet" option can choose "Notes".'
    assert look(tmp_path / "w.xlsx", sheet="Notes")[0].names == ["see"]
    with pytest.raises(LinkwiseError, match="The sheets are: Notes, Data"):
        look(tmp_path / "w.xlsx", sheet="Sheet1")


def test_a_workbook_keeps_zeros_that_only_its_format_shows(tmp_path):
    book = workbook(tmp_path / "w.xlsx", Data=[["code", "day"], [7, datetime(2024, 1, 31)]])
    book["Data"]["A2"].number_format = "0000"
    book.save(tmp_path / "w.xlsx")
    source, _ = look(tmp_path / "w.xlsx")
    assert [source.column(name).text[0] for name in source.names] == ["0007", "2024-01-31"]


def test_json_lines_may_nest_lack_keys_and_mix_types(save):
    rows = [
        {"id": 2**70, "m": {"size": 1}, "v": [1, 2.5], "odd": "a"},
        {"id": 8, "m": {"size": 2.5}, "v": [3, 4], "odd": 1},
        {"id": 9, "v": None},
    ]
    source, found = look(save("\n".join(map(json.dumps, rows)), "t.jsonl"))
    assert source.column("id").text[0] == str(2**70)
    assert (found.learned["m.size"], found.learned["v"]) == ("number", "vector")
    with pytest.raises(LinkwiseError, match=r"Line 2 .* is not one JSON object"):
        look(save('{"a": 1}\n{"a": 2},\n', "t.jsonl"))


@pytest.mark.parametrize("name", ["t.xlsx", "t.xls", "t.parquet", "t.csv.gz", "t.zip", "t.h5ad"])
def test_a_damaged_file_is_named(save, name):
    with pytest.raises(LinkwiseError, match=f'"{name}"'):
        look(save("scribble" * 20, name))


def test_a_table_of_many_groups_of_rows_keeps_its_order(save):
    table = pd.DataFrame(np.random.default_rng(0).integers(9, size=(5000, 70))).add_prefix("c")
    path = save(table.to_csv(index=False))
    np.testing.assert_array_equal(features(path), features(table))
    middle = look(path)[0].between(2040, 4100)
    np.testing.assert_array_equal(values(middle, "c69"), table["c69"][2040:4100])


def test_input_past_a_limit_is_refused_unread(save, tmp_path):
    with (large := save(CLEAN)).open("r+b") as file:
        file.truncate(4 * 10**9 + 1)  # sparse, so it takes no space
    with zipfile.ZipFile(tmp_path / "z.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", bytes(101 * 10**6))
    (tmp_path / "z.xlsx").write_bytes((tmp_path / "z.zip").read_bytes())
    (tmp_path / "z.csv.gz").write_bytes(gzip.compress(b"x,y\n" + (b" " * 10**5 + b"\n") * 1100))
    (tmp_path / "hidden.csv.gz").write_bytes(
        (tmp_path / "z.csv.gz").read_bytes() + gzip.compress(b"")
    )
    for path, message in {
        tmp_path / "hidden.csv.gz": "over 200 times its size",
        large: "limit of 4 GB",
        tmp_path / "z.zip": "over 200 times its size",
        tmp_path / "z.xlsx": "over 200 times its size",
        tmp_path / "z.csv.gz": "over 200 times its size",
        save("x," * 20_001 + "\n", "wide.csv"): "limit is 20,000",
    }.items():
        with pytest.raises(LinkwiseError, match=message):
            look(path)
