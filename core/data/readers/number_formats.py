"""What python-calamine leaves out of a sheet: number formats, errors, and digits past the 15th."""

import posixpath
import re
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile, is_zipfile

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
WORKBOOK, _STYLES = "xl/workbook.xml", "xl/styles.xml"
_LONG_INTEGER = re.compile("-?[0-9]{16,}")


class Extra(NamedTuple):
    row: int  # from 0
    column: int
    format: str  # "" for General
    value: str | int | None = None  # an error, such as #DIV/0!, or a long integer
    is_uncalculated: bool = False  # a formula that was saved without its result


def extras_of(path: Path, sheet: str) -> Iterator[Extra]:
    """For .xlsx and .xls files. Other kinds give none."""
    if is_old_workbook(path):
        yield from _of_old_sheet(path, sheet)
    elif is_zipfile(path):
        with ZipFile(path) as archive:
            if WORKBOOK in archive.namelist():
                yield from _of_new_sheet(archive, sheet)


def is_old_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_OLD_WORKBOOK)) == _OLD_WORKBOOK


def _of_old_sheet(path: Path, name: str) -> Iterator[Extra]:
    import xlrd

    with xlrd.open_workbook(path, StringIO(), formatting_info=True, on_demand=True) as book:
        formats = [book.format_map[each.format_key].format_str for each in book.xf_list]
        for row, cells in enumerate(book.sheet_by_name(name).get_rows()):
            for column, cell in enumerate(cells):
                is_error = cell.ctype == xlrd.XL_CELL_ERROR
                error = xlrd.error_text_from_code.get(cell.value) if is_error else None
                yield Extra(row, column, _unless_general(formats[cell.xf_index]), error)


def _of_new_sheet(archive: ZipFile, name: str) -> Iterator[Extra]:
    """Read from the XML, since openpyxl refuses strict workbooks and many programs' styles."""
    from lxml import etree
    from openpyxl.utils import column_index_from_string

    formats, row = _formats(archive), -1
    with archive.open(sheet_part(archive, name)) as file:
        for _, line in etree.iterparse(file, tag="{*}row", resolve_entities=False):
            row, column = int(line.get("r", row + 2)) - 1, -1
            for cell in line.iterchildren("{*}c"):
                letters = cell.get("r", "").rstrip("0123456789")
                column = column_index_from_string(letters) - 1 if letters else column + 1
                inner = {each.tag[-2:].lstrip("}"): each.text for each in cell.iterchildren("*")}
                written, kind = inner.get("v") or "", cell.get("t", "n")
                value: str | int | None = written if kind == "e" else None
                if kind == "n" and _LONG_INTEGER.fullmatch(written):
                    value = int(written)
                is_uncalculated = "f" in inner and not written and kind == "n"
                number_format = formats.get(cell.get("s", "0"), "")
                if number_format or value or is_uncalculated:
                    yield Extra(row, column, number_format, value, is_uncalculated)
            line.clear()


def _formats(archive: ZipFile) -> dict[str, str]:
    """By the number that a cell gives as its style."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    if _STYLES not in archive.namelist():
        return {}
    codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
    for each in _attributes(archive, _STYLES, "{*}numFmts/{*}numFmt"):
        codes[each["numFmtId"]] = each["formatCode"]
    styles = enumerate(_attributes(archive, _STYLES, "{*}cellXfs/{*}xf"))
    return {str(n): _unless_general(codes.get(each.get("numFmtId", ""))) for n, each in styles}


def sheet_part(archive: ZipFile, name: str) -> str:
    sheets = _attributes(archive, WORKBOOK, "{*}sheets/{*}sheet")
    links = _attributes(archive, "xl/_rels/workbook.xml.rels", "{*}Relationship")
    link = {each["name"]: each["id"] for each in sheets}[name]
    return posixpath.join("xl", {each["Id"]: each["Target"] for each in links}[link]).lstrip("/")


def _attributes(archive: ZipFile, part: str, path: str) -> list[dict[str, str]]:
    """Of each element on that path, by their names without a namespace."""
    from lxml import etree

    root = etree.fromstring(archive.read(part), etree.XMLParser(resolve_entities=False))
    return [
        {name.rpartition("}")[2]: value for name, value in each.items()}
        for each in root.iterfind(path)
    ]


def _unless_general(number_format: str | None) -> str:
    return "" if number_format is None or number_format.lower() == "general" else number_format
