"""What a sheet hides is not learned from, and comes back hidden."""

import shutil
import struct
import zipfile
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook, load_workbook

from linkwise import LinkwiseError, Project

from ..in_memory import features, look

NAMES = ["a", "salary", "bonus", "b"]
HIDDEN = [0, 7, 8, 29]  # of the 30 rows


def rows_from(start):
    rng = np.random.default_rng(start)
    rows = [[n % 2 * 9 + rng.random(), start + n * n, n % 3, rng.random()] for n in range(30)]
    for row in HIDDEN:
        rows[row][0] = 1e6
    rows[7][3], rows[8][3] = "withdrawn", datetime(2024, 1, 31)
    return [[round(each, 4) if isinstance(each, float) else each for each in row] for row in rows]


def workbook(path, rows, hidden=HIDDEN, names=NAMES):
    book = Workbook()
    for row in [names, *rows]:
        book.active.append(row)
    book.active.column_dimensions.group("B", "C", hidden=True)
    for row in hidden:
        book.active.row_dimensions[row + 2].hidden = True
    book.save(path)
    return path


def contents(path):
    """The rows under the names, which of them are hidden, and the hidden columns' letters."""
    sheet = load_workbook(path).active
    rows = [line - 2 for line, each in sheet.row_dimensions.items() if each.hidden]
    columns = [letter for letter, each in sheet.column_dimensions.items() if each.hidden]
    return [list(row) for row in sheet.values][1:], rows, columns


def test_a_sheet_is_learned_as_if_it_lacked_what_it_hides(tmp_path):
    path = workbook(tmp_path / "in.xlsx", rows_from(0))
    shown = pd.DataFrame(rows_from(0), columns=NAMES).drop(HIDDEN)[["a", "b"]].astype(float)
    np.testing.assert_allclose(features(path), features(shown))
    rows, columns = look(path)[0].notes
    assert "4 rows" in rows and '"salary", "bonus"' in columns
    assert [*look(path, roles={"bonus": "number"})[1].learned] == ["a", "bonus", "b"]
    source, found = look(path, include_hidden=True)
    assert len(source) == 30 and "bonus" in found.learned and not source.notes
    with pytest.raises(LinkwiseError, match=r"no rows\. It hides 30 rows.*include_hidden"):
        look(workbook(path, rows_from(0), range(30)))


def test_it_all_comes_back_hidden_after_an_append_an_archive_and_apply(tmp_path, caplog):
    first, second = rows_from(0), rows_from(1000)
    project = Project.create(tmp_path / "p", workbook(tmp_path / "1.xlsx", first), clusters=2)
    project.append(workbook(tmp_path / "2.xlsx", second, names=[*map(str.upper, NAMES)]))
    project.save_archive(tmp_path / "p.zip")
    project = Project.open_archive(tmp_path / "p.zip", tmp_path / "q")
    project.refine()
    project.export(tmp_path / "out.xlsx")
    rows, hidden, columns = contents(tmp_path / "out.xlsx")
    assert [row[:4] for row in rows] == first + second
    assert (hidden, columns) == ([*HIDDEN, *(30 + row for row in HIDDEN)], ["B", "C"])
    assert [row[4] for row in rows if row[4] is not None] == project.labels().tolist()
    assert not any(cell for row in hidden for cell in rows[row][4:])

    for read, name in (pd.read_csv, "out.csv"), (pd.read_parquet, "out.parquet"):
        project.export(tmp_path / name)
        assert "shows what the sheet hid: 8 rows and the columns" in caplog.messages[-1]
        assert np.flatnonzero(read(tmp_path / name)["cluster"].isna()).tolist() == hidden

    notices = project.model().apply(tmp_path / "2.xlsx", tmp_path / "applied.xlsx")
    rows, hidden, columns = contents(tmp_path / "applied.xlsx")
    assert ([row[:4] for row in rows], hidden, columns) == (second, HIDDEN, ["B", "C"])
    assert any("4 rows" in each for each in notices)


def test_hidden_rows_can_first_come_with_a_batch(tmp_path):
    table = pd.DataFrame({"b": [0.1, 0.2, 0.9, 0.7], "a": [0.5, 9.5, 0.25, 9.25]})
    project = Project.create(tmp_path / "p", table, clusters=2)
    project.append(workbook(tmp_path / "in.xlsx", rows_from(0)))
    project.refine()
    project.export(tmp_path / "out.xlsx")
    rows, hidden, columns = contents(tmp_path / "out.xlsx")
    assert (hidden, columns) == ([4 + row for row in HIDDEN], ["C", "D"])
    assert rows[4 + 7][:4] == ["withdrawn", 1e6, 49, 1]


def test_an_open_document_sheet_hides_too(tmp_path):
    def row(*cells, more=""):
        written = (
            f'<table:table-cell office:value-type="float" office:value="{n}"/>' for n in cells
        )
        return f"<table:table-row {more}>{''.join(written)}</table:table-row>"

    space = "urn:oasis:names:tc:opendocument:xmlns"
    content = (
        f'<office:document-content xmlns:office="{space}:office:1.0" '
        f'xmlns:table="{space}:table:1.0"><office:body><office:spreadsheet>'
        '<table:table table:name="S"><table:table-column table:number-columns-repeated="2"/>'
        '<table:table-column table:visibility="collapse"/>'
        + row(1, 2, 3)
        + row(4, 5, 6, more='table:visibility="filter" table:number-rows-repeated="2"')
        + row(7, 8, 9)
        + "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    with zipfile.ZipFile(tmp_path / "in.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", content)
    source, _ = look(tmp_path / "in.ods", header=0)
    assert source.cells.column(source.names[0]).to_pylist() == [1, 7]
    assert source.hidden_columns == source.names[2:]


def test_an_old_workbook_hides_too(request, tmp_path):
    path = shutil.copy(request.path.parents[1] / "saved" / "table.xls", tmp_path / "in.xls")
    before, content = len(look(path)[0]), bytearray(path.read_bytes())
    record = content.index(struct.pack("<HHH", 0x0208, 16, 2))  # of the kind ROW, for line 3
    content[record + 16] |= 0x20  # its flag for a hidden row
    path.write_bytes(content)
    source, _ = look(path)
    assert len(source) == before - 1 and source.hidden_rows.places.tolist() == [1]
