"""What every reader of tables does: find the column names, and leave out what is not data."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...errors import LinkwiseError
from ..cells import Cells
from ..column import Part
from ..dates import day_comes_first
from ..limits import check_table_size
from ..numbers import decimal_mark, is_number
from ..options import ReadOptions
from ..source import Source
from ..values import as_text, is_gap, is_text

SAMPLE_RECORDS = 200
_CHOOSE = 'Set the "header" option to the line with the names, or to 0 if there is none.'
_SAMPLE_CELLS = 200_000
_TOTALS = ("total", "totals", "grand total", "sum")
SKIP_ADVICE = 'Delete it, or name its line in the "skip_lines" option.'


class Record(NamedTuple):
    line: int
    cells: list[str]


class Header(NamedTuple):
    names: list[str]  # as written, so some may be blank
    skipped: int  # how many records come before the data
    notes: list[str]


def filled_width(cells: Sequence[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return max((place + 1 for place, cell in enumerate(cells) if cell.strip()), default=0)


def find_header(records: Sequence[Record], chosen_line: int | None) -> Header:
    check_table_size(len(records), max(len(record.cells) for record in records))
    usual = Counter(len(record.cells) for record in reversed(records)).most_common(1)[0][0]
    regular = [record.cells for record in records if len(record.cells) == usual]
    numbered = [f"column {place + 1}" for place in range(max(map(filled_width, regular)))]
    if chosen_line == 0:
        return Header(numbered, 0, [])
    top = _guess(records, regular) if chosen_line is None else _place_of(chosen_line, records)
    if top is None:
        note = f"Line {records[0].line} holds data, not names, so the columns are numbered."
        return Header(numbered, 0, [note])
    names, notes = records[top].cells, []
    if top:
        notes.append(f"The names are on line {records[top].line}. The lines above are left out.")
    if _lacks_row_names(names, [record.cells for record in records[top + 1 :]]):
        names = [numbered[0], *names]
        notes.append(f'There is one name too few, so the first column is called "{names[0]}".')
    return Header(names[: max(usual, filled_width(names))], top + 1, notes)


def _place_of(line: int, records: Sequence[Record]) -> int:
    for place, record in enumerate(records):
        if record.line == line:
            return place
    raise LinkwiseError(f"Line {line} is empty, or too far down to hold the names. {_CHOOSE}")


def _guess(records: Sequence[Record], regular: Sequence[list[str]]) -> int | None:
    """The place of the record with the names, if there is one."""
    width = int(np.median([filled_width(cells) for cells in regular]))
    filled = int(np.median([_filled(cells) for cells in regular]))
    top = next(
        place
        for place, (_, cells) in enumerate(records)
        if len(cells) >= width
        and (2 * _filled(cells) > filled or (place == 0 and any(map(is_number, cells))))
    )
    body = [record.cells for record in records[top:]]
    if _holds_names(records[top], body[1:]):
        return top
    if top == 0:
        return None
    above = records[top - 1]
    if _lacks_row_names(above.cells, body):
        return top - 1
    raise LinkwiseError(
        f"Line {above.line} names {_filled(above.cells)} of the {width} columns of line "
        f"{records[top].line}. Give each column a name there, or name the lines above the data in "
        'the "skip_lines" option.'
    )


def _lacks_row_names(names: Sequence[str], body: Sequence[list[str]]) -> bool:
    """R, and some published tables, give the first column no place among the names."""
    if len(names) < 2 or not body or any(len(cells) != len(names) + 1 for cells in body):
        return False
    first = [cells[0].strip() for cells in body]
    counts_rows = len(body) > 4 and first == [str(row + 1) for row in range(len(body))]
    last_is_used = any(cells[-1].strip() for cells in body)
    return last_is_used and (counts_rows or not any(map(is_number, first)))


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _holds_names(first: Record, body: Sequence[list[str]]) -> bool:
    rows = [cells for cells in body if cells != first.cells]
    recurring, new = 0, 0
    for place, cell in enumerate(first.cells):
        if is_number(cell) or is_gap(cell):
            continue
        below = [cells[place] for cells in rows if place < len(cells) and not is_gap(cells[place])]
        if 2 * sum(map(is_number, below)) > len(below) > 0:
            return True
        recurring += cell in below
        new += cell not in below
    if not any(map(is_number, first.cells)):
        return not recurring
    series = _series(first.cells)
    doubtful = bool(series) and not any(map(_series, body[:1]))
    if doubtful:
        has_fractions = any("." in cell for cells in body for cell in cells)
        is_years, is_from_pandas = 1900 <= series[0] <= 2100, series[0] == 0 and has_fractions
        if len(series) >= 5 or is_years or is_from_pandas:
            return True
    measured = any(is_number(cell) and not cell.strip().isdecimal() for cell in first.cells)
    if doubtful or (new and not recurring and not measured):
        raise LinkwiseError(f"Line {first.line} could be column names or data. {_CHOOSE}")
    return False


def _series(cells: Sequence[str]) -> list[float]:
    """The line's numbers, if they count up evenly, as numbered columns and wavelengths do."""
    texts = [cell.strip() for cell in cells if is_number(cell)]
    if not all(text.replace(".", "", 1).isdecimal() and len(text) < 10 for text in texts):
        return []
    numbers = [float(text) for text in texts]
    steps = set(np.diff(numbers).round(6))
    is_even = len(numbers) > 2 and len(steps) == 1 and steps.pop() > 0
    return numbers if is_even or texts == ["0", "1"] else []


def table_source(
    cells: Cells, options: ReadOptions, notes: Sequence[str] = (), delimiter: str | None = None
) -> Source:
    sample = cells.sample(max(20, _SAMPLE_CELLS // max(len(cells.names), 1)))
    written = [each.cast(pa.large_string()) for each in sample.columns if is_text(each.type)]
    chunks = [chunk for each in written for chunk in each.chunks]
    text = as_text(pa.chunked_array(chunks, pa.large_string())).str.strip()
    decimal = options.get("decimal") or decimal_mark(text)
    if decimal is None and delimiter != ";":
        # Where commas part the cells they are no decimal mark. Elsewhere 1,200 may be either.
        either = delimiter != "," and text.str.contains(r"^\D{0,3}\d{1,3},\d{3}\D{0,9}$").any()
        decimal = None if either else "."
    day_first = options["dates"] == "day-first" if "dates" in options else day_comes_first(text)
    return Source(cells, [Part(len(cells), decimal, day_first)], notes=notes)


def without_blank_columns(cells: Cells, written_names: Sequence[str]) -> Cells:
    """Leave out the columns that have neither a name nor a value."""
    kept = [
        name
        for name, written in zip(cells.names, written_names, strict=True)
        if written.strip() or (as_text(cells.column(name)).str.strip() != "").any()
    ]
    if kept == cells.names:
        return cells
    schema = pa.schema(map(cells.schema.field, kept))
    return Cells.spool(schema, (group.select(kept) for group in cells.groups()))


def refuse_decoration(cells: Cells, first_line: int, last_line: int) -> None:
    """Catch the rows that would otherwise pass for data."""
    (first,) = cells.between(0, 1).to_pylist()
    if set("".join(map(str, first.values())).replace(" ", "")) == {"-"}:
        raise LinkwiseError(f"Line {first_line} holds only dashes. {SKIP_ADVICE}")
    (last,) = cells.between(len(cells) - 1, len(cells)).to_pylist()
    for name, cell in last.items():
        is_total = str(cell).strip().lower() in _TOTALS
        if is_total and (as_text(cells.column(name)) == cell).sum() == 1:
            raise LinkwiseError(f'Line {last_line} ("{cell}") sums up the others. {SKIP_ADVICE}')
