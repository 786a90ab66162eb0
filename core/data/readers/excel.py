"""Reads one sheet of a workbook, and keeps its cells' types and number formats."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date, datetime, time
from itertools import islice
from pathlib import Path
from sys import intern
from tempfile import TemporaryDirectory
from zipfile import is_zipfile

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ...errors import LinkwiseError
from ...records import Progress
from ..cell_styles import ERROR, padded_width, style_of
from ..cells import Cells
from ..file_sets import open_zip
from ..hidden import INCLUDE_ADVICE, hidden_notes
from ..limits import MAX_TABLE_BYTES, check_limit, check_table_size
from ..names import counted, listing, unique_names
from ..options import ReadOptions
from ..source import HiddenRows, Source
from ..values import EXACT_INTEGERS, typed_column
from .cell_sizes import check_cells
from .headings import Record
from .hidden_lines import HiddenLines, hidden_lines
from .number_formats import extras_of
from .tables import SAMPLE_RECORDS, Lines, refuse_decoration, table_source, without_blank_columns

_MOST_CELLS = 50_000_000

Grid = list[list[object]]  # a sheet's rows from line 1, all equally long
Styles = list[list[str | None]]


def read_excel(path: Path, options: ReadOptions, progress: Progress) -> Source:
    progress("Reading the file", 0)
    with _workbook(path) as book:
        sheets = [each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        name = _choose(book, sheets, options)
        values = _values(book, name)
    progress("Reading the file", 0.3)
    styles, notes = _add_extras(path, name, values)
    hidden = _hidden(path, name, values, options, notes)
    progress("Reading the file", 0.7)
    skipped = {line - 1 for line in options.get("skip_lines", ())}
    records = (
        Record(row + 1, ["" if cell is None else str(cell) for cell in cells])
        for row, cells in enumerate(values)
        if row not in skipped and row not in hidden.rows
    )
    title = f'Sheet "{name}" of "{path.name}"'
    try:
        lines = Lines(records, title, options)
    except LinkwiseError as error:
        advice = f" It hides {counted(len(hidden.rows), 'row')}. {INCLUDE_ADVICE}"
        raise LinkwiseError(f"{error}{advice if hidden.rows else ''}") from None
    rows = [record.line - 1 for record in lines.data()]
    written = lines.names + [""] * (len(values[0]) - len(lines.names))
    cells, kept_styles = _table(values, styles, rows, written)
    refuse_decoration(cells, lines.numbers)
    if len(sheets) > 1 and "sheet" not in options:
        others = listing([f'"{other}"' for other in sheets if other != name])
        notes.insert(0, f'Sheet "{name}" is read. The "sheet" option can choose {others}.')
    source = table_source(cells, options, notes + lines.notes, lines=lines.numbers)
    columns = [n for place, n in enumerate(unique_names(written)) if place in hidden.columns]
    source = replace(
        source,
        styles=kept_styles,
        hidden_columns=[each for each in columns if each in cells.names],
        choices={"sheet": sheets},
    )
    left_out = [
        row
        for row in sorted(hidden.rows - skipped)
        if row >= lines.heading_end and any(cell is not None for cell in values[row])
    ]
    if left_out:
        cells, kept_styles = _table(values, styles, left_out, written)
        places = np.searchsorted(rows, left_out)
        source = replace(source, hidden_rows=HiddenRows.of(cells, kept_styles, places))
    return source.noting(*hidden_notes(source))


def _table(
    values: Grid, styles: Styles, rows: Sequence[int], written: Sequence[str]
) -> tuple[Cells, Cells]:
    """The cells of those rows, and their styles, under the names that are `written` above them."""
    places = {column: place for place, column in enumerate(unique_names(written))}
    columns = {n: typed_column([values[row][place] for row in rows]) for n, place in places.items()}
    check_cells(pa.table(columns))
    cells = without_blank_columns(Cells.of(columns), written)
    kept = {n: pa.array([styles[row][places[n]] for row in rows], pa.string()) for n in cells.names}
    return cells, Cells.of(kept)


def _hidden(
    path: Path, sheet: str, values: Grid, options: ReadOptions, notes: list[str]
) -> HiddenLines:
    """The line that the "header" option names counts as shown."""
    if values and not options.get("include_hidden"):
        try:
            rows, columns = hidden_lines(path, sheet, len(values), len(values[0]))
            return HiddenLines(rows - {options.get("header", 0) - 1}, columns)
        except Exception as error:  # the parsers name no common error
            notes.append(f"What the sheet hides could not be found ({error}), so all is read.")
    return HiddenLines(set(), set())


@contextmanager
def _workbook(path: Path) -> Iterator[CalamineWorkbook]:
    if is_zipfile(path):
        open_zip(path, MAX_TABLE_BYTES).close()
    try:
        with _opened(path) as book:
            yield book
    except PasswordError:
        raise LinkwiseError(
            f'"{path.name}" is locked with a password. Open it, and save a copy without one.'
        ) from None
    except BaseException as error:
        # A panic in Rust arrives as an error whose class cannot be imported.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        raise LinkwiseError(
            f'"{path.name}" cannot be read as a workbook ({error}). Save it again as .xlsx.'
        ) from None


def _opened(path: Path) -> CalamineWorkbook:
    """By its content, since programs often give a workbook the wrong extension."""
    with suppress(CalamineError), path.open("rb") as file:
        return CalamineWorkbook.from_filelike(file)
    # Only by its extension, in lower case, does calamine say what is wrong.
    with TemporaryDirectory(prefix="linkwise-") as scratch:
        copy = shutil.copyfile(path, Path(scratch, f"book{path.suffix.lower()}"))
        CalamineWorkbook.from_path(copy).close()
    raise CalamineError("unknown format")


def _choose(book: CalamineWorkbook, sheets: Sequence[str], options: ReadOptions) -> str:
    """The sheet asked for, or else the first visible one not much emptier than the fullest."""
    if "sheet" in options:
        if options["sheet"] not in sheets:
            raise LinkwiseError(
                f'There is no sheet "{options["sheet"]}". The sheets are: {listing(sheets)}.'
            )
        return options["sheet"]
    hidden = [
        each.name for each in book.sheets_metadata if each.visible != SheetVisibleEnum.Visible
    ]
    if not (shown := [name for name in sheets if name not in hidden] or sheets):
        raise CalamineError("it has no sheet of cells")
    if len(shown) == 1:
        return shown[0]
    sizes = {}
    for name in shown:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).iter_rows()
        counts = (len(row) - row.count("") for row in rows)
        sizes[name] = sum(islice(filter(None, counts), SAMPLE_RECORDS))
    return next(name for name, size in sizes.items() if 2 * size >= max(sizes.values()))


def _values(book: CalamineWorkbook, name: str) -> Grid:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    height, width = (last + 1 for last in sheet.end or (0, 0))
    check_table_size(height, width)
    check_limit(height * width, _MOST_CELLS, "cells", "Save it as CSV.")
    return [list(map(_plain, row)) for row in sheet.to_python(skip_empty_area=False)]


def _plain(value: object) -> object:
    if type(value) is date:
        return datetime.combine(value, time())
    if isinstance(value, float) and value.is_integer() and abs(value) <= EXACT_INTEGERS:
        return int(value)
    return None if value == "" else value


def _add_extras(path: Path, sheet: str, values: Grid) -> tuple[Styles, list[str]]:
    """Completes `values`. Returns their styles, and notes."""
    styles = [[None if cell is None else style_of(cell, "") for cell in row] for row in values]
    uncalculated, notes = 0, []
    try:
        for row, column, number_format, exact, is_uncalculated in extras_of(path, sheet):
            uncalculated += is_uncalculated
            if not (0 <= row < len(values) and column < len(values[row])):
                continue
            if (value := exact or values[row][column]) is not None:
                is_error = isinstance(exact, str)
                styles[row][column] = ERROR if is_error else intern(style_of(value, number_format))
                # An id's leading zeros may be in its format alone.
                width = padded_width(number_format) if type(value) is int else 0
                values[row][column] = str(value).zfill(width) if width else value
    except Exception as error:  # the parsers name no common error, and the values are whole
        notes.append(f"The sheet's number formats could not be read ({error}), so they are lost.")
    if uncalculated:
        notes.append(
            f"Empty, as they were saved without their results: {counted(uncalculated, 'formula')}. "
            "To fill them, open the workbook in a spreadsheet program and save it again."
        )
    return styles, notes
