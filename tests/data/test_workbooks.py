import shutil
import zipfile
from datetime import datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook, load_workbook

from linkwise import LinkwiseError, Project
from linkwise.core.data.writers.any_format import write_with_results
from linkwise.core.records import no_progress

from ..in_memory import look

FORMATS = {
    "spend": "#,##0.00 €",
    "share": "0.0%",
    "joined": "dd.mm.yyyy",
    "branch": "0000",
    "visits": "General",
    "active": "General",
    "code": "@",
    "opens": "h:mm",
    "wait": "[h]:mm:ss",
}
ROWS = [
    [9.5, 0.195, datetime(2024, 1, 31), 7, 3, True, "12", time(9), timedelta(hours=30)],
    [20, 0.5, datetime(2024, 2, 1), 70, "n/a", False, "7", time(10), timedelta(hours=1)],
    [7.25, "#DIV/0!", datetime(2024, 3, 2), 71, 5, True, "3", "shut", "long"],
]


@pytest.fixture
def customers(tmp_path):
    book = Workbook()
    for row in [[*FORMATS], *ROWS]:
        book.active.append(row)
    for column, number_format in zip(book.active.columns, FORMATS.values(), strict=True):
        for cell in column[1:]:
            cell.number_format = number_format
    book.save(tmp_path / "in.xlsx")
    return tmp_path / "in.xlsx"


def export(source, path):
    write_with_results(path, source, pd.DataFrame(), source.names, False, no_progress)
    return path


def cells(path):
    rows = load_workbook(path).active.iter_rows(min_row=2)
    return [
        [(c.value, c.data_type, "General" if c.data_type == "e" else c.number_format) for c in row]
        for row in rows
    ]


def rewritten(path, target, *replacements):
    with zipfile.ZipFile(path) as given, zipfile.ZipFile(target, "w") as archive:
        for name in given.namelist():
            content = given.read(name).decode()
            for old, new in replacements:
                content = content.replace(old, new)
            archive.writestr(name, content)
    return target


def test_cells_keep_their_types_and_formats_whatever_wrote_the_workbook(customers, tmp_path):
    usual, strict = "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/"
    namespaces = [
        (f"{usual}spreadsheetml/2006/main", f"{strict}spreadsheetml/main"),
        (f"{usual}officeDocument/2006/relationships", f"{strict}officeDocument/relationships"),
    ]
    for path in (
        customers,
        rewritten(customers, tmp_path / "strict.xlsx", *namespaces),
        rewritten(customers, tmp_path / "odd.xlsx", ("<fill>", "<fill><unknown/>")),
        shutil.copy(customers, tmp_path / "misnamed.xls"),
    ):
        source, _ = look(path)
        assert source.notes == []
        assert cells(export(source, tmp_path / "out.xlsx")) == cells(customers)


def test_they_keep_them_after_an_append_and_the_new_rows_follow(customers, tmp_path, save):
    project = Project.create(tmp_path / "p", customers, ignore=["opens", "wait"])
    project.append(save(",".join([*FORMATS][:7]) + "\n1.5,0.25,2024-05-06,0072,4,False,9\n"))
    source = Project.open(tmp_path / "p")._store.data().source
    *first, last = cells(export(source, tmp_path / "out.xlsx"))
    assert first == cells(customers)
    assert [each[0] for each in last[:7]] == [1.5, 0.25, datetime(2024, 5, 6), 72, 4, False, "9"]
    assert [each[2] for each in last[:4]] == [*FORMATS.values()][:4]


def test_a_frames_types_outlast_an_append_of_text(tmp_path, save):
    days = pd.to_datetime(["2024-01-31", "2024-02-01", "2024-03-02", "2024-05-06"])
    table = pd.DataFrame({"day": days, "flag": [True, False] * 2, "n": [5, 1, 9, 20]})
    project = Project.create(tmp_path / "p", table[:3])
    project.append(save(table[3:].to_csv(index=False)))
    written = pd.read_parquet(export(project._store.data().source, tmp_path / "out.parquet"))
    pd.testing.assert_frame_equal(written, table)


def test_an_old_workbook_keeps_its_formats(request, tmp_path):
    source, _ = look(request.path.parents[1] / "saved" / "table.xls")
    day = cells(export(source, tmp_path / "out.xlsx"))[0][-1]
    assert day[:2] == (datetime(2024, 1, 31), "d") and "h" not in day[2].lower()


def test_typed_values_that_excel_lacks_are_text_that_a_person_would_know(tmp_path):
    key = UUID(int=2**100)
    table = pa.Table.from_pandas(
        pd.DataFrame({"month": pd.period_range("2020-01", periods=2, freq="M")})
    )
    for name, column in {
        "account": pa.array([Decimal(12345678901234567890), Decimal(12)], pa.decimal128(38)),
        "key": pa.array([key.bytes, None], pa.uuid()),
        "hash": pa.array([b"\xff\x00", "Zoë".encode()]),
        "day": pa.array([datetime(2024, 1, 31)] * 2),
    }.items():
        table = table.append_column(name, column)
    pq.write_table(table, tmp_path / "in.parquet")
    first, second = cells(export(look(tmp_path / "in.parquet")[0], tmp_path / "out.xlsx"))
    assert [each[0] for each in first[:4]] == ["2020-01", "12345678901234567890", str(key), "ff00"]
    assert [each[0] for each in second[:4]] == ["2020-02", 12, None, "Zoë"]
    assert first[4][2] == "yyyy-mm-dd"


def test_long_integers_hidden_sheets_and_formulas_without_results(tmp_path):
    book = Workbook()
    book.active.append(["old"] * 9)
    book.active.sheet_state, book.active = "hidden", book.create_sheet("Shown")
    for row in [["account", "x"], [777, 1.5], [778, "=1+1"]]:
        book["Shown"].append(row)
    book.save(tmp_path / "t.xlsx")
    path = rewritten(tmp_path / "t.xlsx", tmp_path / "u.xlsx", ("<v>77", "<v>1234567890123456789"))
    source, _ = look(path)
    assert source.column("account").text.tolist() == [f"1234567890123456789{n}" for n in (7, 8)]
    assert "without their results: 1 formula" in source.notes[1]


@pytest.mark.parametrize("name", ["t.xlsx", "T.XLSX"])
def test_a_locked_workbook_is_called_locked(request, tmp_path, name):
    path = shutil.copy(request.path.with_name("locked.xlsx"), tmp_path / name)
    with pytest.raises(LinkwiseError, match=f'"{name}" is locked with a password'):
        look(path)
