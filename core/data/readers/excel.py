"""Reads one sheet of a workbook, and keeps its numbers and dates as such."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date, datetime, time
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ...errors import LinkwiseError
from ...records import Progress
from ..cells import Cells
from ..file_sets import open_zip
from ..limits import MAX_TABLE_BYTES, check_limit, check_table_size
from ..names import listing, unique_names
from ..options import ReadOptions
from ..source import Source
from ..values import typed_column
from .tables import (
    SAMPLE_RECORDS,
    Record,
    find_header,
    refuse_decoration,
    table_source,
    without_blank_columns,
)

_MOST_CELLS = 50_000_000

Row = list[object]
# Gives a sheet's rows from line 1, each with the share of the sheet that has been read.
Sheet = Callable[[], Iterator[tuple[Row, float]]]


def read_excel(path: Path, options: ReadOptions, progress: Progress) -> Source:
    with _sheets(path) as sheets:
        name = _choose(sheets, options)
        rows, cells_read = [], 0
        for line, row, share in _filled_rows(sheets[name], options):
            rows.append((line, row))
            cells_read += len(row)
            if len(rows) % 500 == 0:
                check_limit(cells_read, _MOST_CELLS, "cells or more", "Save it as CSV.")
                progress("Reading the file", share)
    if not rows:
        raise LinkwiseError(f'Sheet "{name}" of "{path.name}" is empty.')
    width = max(len(row) for _, row in rows)
    check_table_size(len(rows), width)
    check_limit(len(rows) * width, _MOST_CELLS, "cells", "Save it as CSV.")
    for _, row in rows:
        row.extend([None] * (width - len(row)))
    sample = [Record(line, list(map(_text, row))) for line, row in rows[:SAMPLE_RECORDS]]
    names, skipped, notes = find_header(sample, options.get("header"))
    if not (body := rows[skipped:]):
        raise LinkwiseError(f'Sheet "{name}" of "{path.name}" has column names but no rows.')
    names += [""] * (width - len(names))
    columns = map(_column, zip(*(row for _, row in body), strict=True))
    cells = Cells.of(dict(zip(unique_names(names), columns, strict=True)))
    cells = without_blank_columns(cells, names)
    refuse_decoration(cells, body[0][0], body[-1][0])
    if len(sheets) > 1 and "sheet" not in options:
        others = listing([f'"{other}"' for other in sheets if other != name])
        notes.insert(0, f'Sheet "{name}" is read. The "sheet" option can choose {others}.')
    return replace(table_source(cells, options, notes), choices={"sheet": list(sheets)})


def _choose(sheets: Mapping[str, Sheet], options: ReadOptions) -> str:
    """The sheet asked for, or else the first that is not much emptier than the fullest."""
    if "sheet" in options:
        if options["sheet"] not in sheets:
            raise LinkwiseError(
                f'There is no sheet "{options["sheet"]}". The sheets are: {listing([*sheets])}.'
            )
        return options["sheet"]
    sizes = {
        name: sum(len(row) for _, row, _ in islice(_filled_rows(sheet, {}), SAMPLE_RECORDS))
        for name, sheet in sheets.items()
    }
    return next(name for name, size in sizes.items() if 2 * size >= max(sizes.values()))


def _filled_rows(sheet: Sheet, options: ReadOptions) -> Iterator[tuple[int, Row, float]]:
    for line, (row, share) in enumerate(sheet(), 1):
        while row and not _text(row[-1]).strip():
            row.pop()
        if row and line not in options.get("skip_lines", ()):
            yield line, row, share


@contextmanager
def _sheets(path: Path) -> Iterator[Mapping[str, Sheet]]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and such, which are not read
            yield from (_old_sheets if path.suffix.lower() == ".xls" else _new_sheets)(path)
    except (LinkwiseError, OSError):
        raise
    except Exception as error:  # the readers name no common error for a broken file
        raise LinkwiseError(
            f'"{path.name}" cannot be read as a workbook ({error}). Save it again as .xlsx.'
        ) from error


def _new_sheets(path: Path) -> Iterator[Mapping[str, Sheet]]:
    from openpyxl import load_workbook

    def rows(sheet: Any, height: int) -> Iterator[tuple[Row, float]]:
        sheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off
        for line, row in enumerate(sheet.iter_rows()):
            yield list(map(_shown_value, row)), min(1, line / height)

    open_zip(path, MAX_TABLE_BYTES).close()
    with path.open("rb") as file, closing(load_workbook(file, True, data_only=True)) as book:
        yield {each.title: partial(rows, each, each.max_row or 1) for each in book.worksheets}


def _old_sheets(path: Path) -> Iterator[Mapping[str, Sheet]]:
    from python_calamine import CalamineWorkbook

    def rows(name: str) -> Iterator[tuple[Row, float]]:
        given = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        for line, row in enumerate(given):
            yield list(map(_old_value, row)), line / len(given)

    with CalamineWorkbook.from_path(path) as book:
        yield {name: partial(rows, name) for name in book.sheet_names}


def _shown_value(cell: Any) -> object:
    """An id's leading zeros may be in its format alone."""
    if type(cell.value) is int and cell.has_style and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    if isinstance(cell.value, str):  # Excel spells a carriage return so, and openpyxl leaves it
        return cell.value.replace("_x000D_", "\r").replace("_x005F_", "_")
    return cell.value


def _old_value(value: object) -> object:
    if type(value) is date:
        return datetime.combine(value, time())
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _column(values: tuple[object, ...]) -> Any:
    return typed_column([None if value == "" else value for value in values])


def _text(value: object) -> str:
    return "" if value is None else str(value)
