"""Which rows and columns a sheet hides, whether by hand, by a filter or in a folded group."""

from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from typing import Literal, NamedTuple
from zipfile import ZipFile, is_zipfile

from .number_formats import WORKBOOK, is_old_workbook, sheet_part

_OPEN_CONTENT = "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Span = tuple[Literal["row", "column"], range]


class HiddenLines(NamedTuple):
    rows: set[int]  # from 0
    columns: set[int]


def hidden_lines(path: Path, sheet: str, height: int, width: int) -> HiddenLines:
    """For .xlsx, .xls and .ods files. Other kinds give none."""
    hidden = HiddenLines(set(), set())
    for axis, span in _spans(path, sheet):
        places, size = (hidden.rows, height) if axis == "row" else (hidden.columns, width)
        places.update(range(max(span.start, 0), min(span.stop, size)))
    return hidden


def _spans(path: Path, sheet: str) -> Iterator[Span]:
    if is_old_workbook(path):
        yield from _of_old_sheet(path, sheet)
    elif is_zipfile(path):
        with ZipFile(path) as archive:
            if WORKBOOK in archive.namelist():
                yield from _of_new_sheet(archive, sheet)
            elif _OPEN_CONTENT in archive.namelist():
                yield from _of_open_sheet(archive, sheet)


def _of_old_sheet(path: Path, name: str) -> Iterator[Span]:
    import xlrd

    with xlrd.open_workbook(path, StringIO(), formatting_info=True, on_demand=True) as book:
        sheet = book.sheet_by_name(name)
        for row, about in sheet.rowinfo_map.items():
            if about.hidden:
                yield "row", range(row, row + 1)
        for column, about in sheet.colinfo_map.items():
            if about.hidden or not about.width:
                yield "column", range(column, column + 1)


def _of_new_sheet(archive: ZipFile, name: str) -> Iterator[Span]:
    from lxml import etree

    def is_hidden(line: etree._Element, size: str) -> bool:
        return line.get("hidden") in ("1", "true") or float(line.get(size, 1)) == 0

    row = -1
    with archive.open(sheet_part(archive, name)) as file:
        for _, line in etree.iterparse(file, tag=("{*}col", "{*}row"), resolve_entities=False):
            if line.tag.endswith("row"):
                row = int(line.get("r", row + 2)) - 1
                if is_hidden(line, "ht"):
                    yield "row", range(row, row + 1)
            elif is_hidden(line, "width"):
                yield "column", range(int(line.get("min")) - 1, int(line.get("max")))
            line.clear()


def _of_open_sheet(archive: ZipFile, name: str) -> Iterator[Span]:
    from lxml import etree

    tags, ends = (f"{_TABLE}table-row", f"{_TABLE}table-column"), {"row": 0, "column": 0}
    with archive.open(_OPEN_CONTENT) as file:
        for _, line in etree.iterparse(file, tag=tags, resolve_entities=False):
            if next(line.iterancestors(f"{_TABLE}table")).get(f"{_TABLE}name") == name:
                axis: Literal["row", "column"] = "row" if line.tag == tags[0] else "column"
                start = ends[axis]
                ends[axis] += int(line.get(f"{_TABLE}number-{axis}s-repeated", 1))
                if line.get(f"{_TABLE}visibility") in ("collapse", "filter"):
                    yield axis, range(start, ends[axis])
            line.clear()
