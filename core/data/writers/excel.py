"""Tables as a workbook, in which text stays text."""

import math
import re
from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal
from typing import Any, BinaryIO

import pyarrow as pa

from ...errors import LinkwiseError
from ...records import Bools
from ..cell_styles import ERROR, Styled, styled_cells, usual_styles
from ..source import Source
from ..values import as_text, is_numeric

_MOST_ROWS = 1_048_575  # under the names
_MOST_COLUMNS = 16_384
_LONGEST_TEXT = 32_767
_LARGEST_INTEGER = 10**15
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel would read _x0041_ as A
_NARROWEST, _WIDEST = 10, 50  # characters
_ADVICE = "Use CSV or Parquet, which can."


def check_fits(rows: int) -> None:
    if rows > _MOST_ROWS:
        raise LinkwiseError(f"Excel cannot hold more than {_MOST_ROWS:,} rows. {_ADVICE}")


def write_excel(
    file: BinaryIO, tables: Iterable[pa.Table], source: Source, is_hidden: Bools
) -> None:
    """`tables` hold the rows of `source`, whose cells keep the styles that they came with."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Linkwise")
    sheet.freeze_panes = "A2"
    usual = usual_styles(source)

    def cell(given: Styled, name: str, row: int) -> Any:
        value = given.value
        if value is None or value != value or value == "":
            return None
        if isinstance(value, str) or not _holds(value):
            text = format(value, "f") if isinstance(value, Decimal) else str(value)
            _check_text(text, f'Column "{name[:40]}", row {row}' if row >= 0 else "A column's name")
            written = WriteOnlyCell(sheet, _LIKE_AN_ESCAPE.sub("_x005F_", text))
            # openpyxl would make a formula of "=1+1"
            written.data_type = "e" if given.style == ERROR and written.data_type == "e" else "s"
        elif given.format:
            written = WriteOnlyCell(sheet, value)
        else:
            return value
        if given.format:
            written.number_format = given.format
        return written

    row = 0
    try:
        for table in tables:
            names = table.column_names
            if len(names) > _MOST_COLUMNS:
                raise LinkwiseError(f"Excel cannot hold {len(names):,} columns. {_ADVICE}")
            if row == 0:
                for place, name in enumerate(names, 1):
                    column = sheet.column_dimensions[get_column_letter(place)]
                    column.width = _width(table, name)
                    column.hidden = name in source.hidden_columns
                sheet.append([cell(Styled(name), name, -1) for name in names])
            chunk = source.between(row, row + len(table)) if usual else source
            columns = [
                styled_cells(chunk, name, usual[name]) if name in usual else _values(table[name])
                for name in names
            ]
            for values in zip(*columns, strict=True):
                if is_hidden[row]:
                    sheet.row_dimensions[row + 2].hidden = True  # from 1, under the names
                sheet.append([cell(*each, row) for each in zip(values, names, strict=True)])
                row += 1
    finally:
        book.save(file)  # also after an error, or openpyxl leaves its scratch file open


def _width(table: pa.Table, name: str) -> int:
    """In too narrow a column, Excel shows a date as ####."""
    longest = max(map(len, [name, *as_text(table[name][:100])]))
    return min(_WIDEST, max(_NARROWEST, longest + 3))


def _values(cells: pa.ChunkedArray) -> list[Styled]:
    kind = cells.type
    if pa.types.is_float32(kind):
        cells = cells.cast(pa.string()).cast(pa.float64())  # 0.1, not 0.10000000149
    elif pa.types.is_timestamp(kind) and not kind.tz:
        days = cells.cast(pa.date32(), safe=False)
        cells = days if days.cast(kind).equals(cells) else cells
    native = is_numeric(kind) or pa.types.is_boolean(kind) or pa.types.is_temporal(kind)
    return [*map(Styled, cells.to_pylist() if native else as_text(cells).tolist())]


def _holds(value: object) -> bool:
    """What Excel would round or refuse is written as text instead."""
    if isinstance(value, date):
        return value.year > 1900 and not (isinstance(value, datetime) and value.tzinfo)
    if isinstance(value, int):
        return abs(value) < _LARGEST_INTEGER
    if isinstance(value, Decimal):
        return abs(value) < _LARGEST_INTEGER and Decimal(f"{value:.15g}") == value
    return not isinstance(value, float) or math.isfinite(value)


def _check_text(text: str, where: str) -> None:
    if len(text) > _LONGEST_TEXT // 2 and len(text.encode("utf-16-le")) > 2 * _LONGEST_TEXT:
        raise LinkwiseError(
            f"{where} has {len(text):,} characters, and Excel cannot hold more than "
            f"{_LONGEST_TEXT:,} in a cell. {_ADVICE}"
        )
    if found := _FORBIDDEN.search(text):
        raise LinkwiseError(
            f"{where} has the control character U+{ord(found[0]):04X}, which Excel cannot hold. "
            f"{_ADVICE}"
        )
