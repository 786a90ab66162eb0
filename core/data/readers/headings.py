"""Finds a table's column names among its first lines, and where its data starts."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from ...errors import LinkwiseError
from ..limits import check_table_size
from ..numbers import is_number
from ..values import is_gap
from .likeness import LEADING_LINES, Body, form_of

_CHOOSE = 'Set the "header" option to the line with the names, or to 0 if there is none.'
_SENTENCE_WORDS = 5


class Record(NamedTuple):
    line: int
    cells: list[str]

    def __str__(self) -> str:
        shown = ", ".join(cell.strip() for cell in self.cells[:9] if cell.strip())
        return f'{self.line} ("{shown[:40]}")'


class Header(NamedTuple):
    names: list[str]  # as written, so some may be blank
    skipped: int  # how many records come before the data
    notes: list[str]


def filled_width(cells: Sequence[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return max((place + 1 for place, cell in enumerate(cells) if cell.strip()), default=0)


def find_header(records: Sequence[Record], chosen_line: int | None, gaps: Sequence[str]) -> Header:
    check_table_size(len(records), max(len(record.cells) for record in records))
    usual = Counter(len(record.cells) for record in reversed(records)).most_common(1)[0][0]
    regular = [record.cells for record in records if len(record.cells) == usual]
    numbered = [f"column {place + 1}" for place in range(max(map(filled_width, regular)))]
    if chosen_line == 0:
        return Header(numbered, 0, [])
    top = _first_full(records, regular) if chosen_line is None else _place_of(chosen_line, records)
    below = [each.cells for each in records[top + 1 :] if each.cells != records[top].cells]
    body, start = Body(below, gaps), top + 1
    used = sorted({place for cells in below for place, cell in enumerate(cells) if cell.strip()})
    if chosen_line is None:
        if (start := _end_of_heading(records, top, body, used)) > top + 1:
            top = _line_of_names(records, top, start, used)
        elif not _holds_names(records[top], below, body):
            if top == 0:
                note = f"Line {records[0].line} holds data, not names, so the columns are numbered."
                return Header(numbered, 0, [note])
            _check_names_above(records, start := top, regular)
            top -= 1
    names, notes = _names(records, top, start, used if chosen_line is None else ())
    if start < len(records):
        notes += _doubts(records[top], records[start], body, is_chosen=chosen_line is not None)
    if _lacks_row_names(names, [record.cells for record in records[start:]]):
        names = [numbered[0], *names]
        notes.append(f'There is one name too few, so the first column is called "{names[0]}".')
    return Header(names[: max(usual, filled_width(names))], start, notes)


def _place_of(line: int, records: Sequence[Record]) -> int:
    for place, record in enumerate(records):
        if record.line == line:
            return place
    raise LinkwiseError(f"Line {line} is empty, or too far down to hold the names. {_CHOOSE}")


def _first_full(records: Sequence[Record], regular: Sequence[list[str]]) -> int:
    """The place of the first record that is no title."""
    width = int(np.median([filled_width(cells) for cells in regular]))
    filled = int(np.median([_filled(cells) for cells in regular]))
    return next(
        place
        for place, (_, cells) in enumerate(records)
        if len(cells) >= width
        and (
            2 * _filled(cells) > filled
            or (place == 0 and any(map(is_number, cells)))
            or (filled == width == filled_width(cells) == 2)  # a nameless index beside one column
        )
    )


def _end_of_heading(records: Sequence[Record], top: int, body: Body, used: Sequence[int]) -> int:
    """The place after the last of the lines from `top` on that plainly are no data."""
    names, end = records[top].cells, top + 1
    unnamed = [place for place in used[1:] if place < len(names) and not names[place].strip()]
    for place in range(top + 1, min(top + LEADING_LINES, len(records) - 1)):
        if (cells := records[place].cells) == names:
            break
        found, filled = body.judge(cells), _filled(cells)
        is_lone_unit = found.clashes and not found.silent and len(names) > 1
        describes = found.is_unlike and (found.misfits > 1 or is_lone_unit)
        # A survey's choices, under their question, are the very words that the rows hold.
        names_the_rest = (
            place == top + 1 and unnamed and all(map(str.strip, _above(unnamed, cells)))
        )
        lists_choices = names_the_rest and found.lacks and (found.misfits or found.silent)
        names_index = place == end > top + 1 and filled == found.silent == 1 and found.lacks
        if describes or lists_choices or names_index:
            end = place + 1
        elif found.fits > found.misfits or (not found.misfits and place > end):
            break
    return end


def _line_of_names(records: Sequence[Record], top: int, end: int, used: Sequence[int]) -> int:
    """Of a heading's lines, the first, unless it is a note or names only groups of columns."""
    while top + 1 < end and _is_note(records[top].cells):
        top += 1
    if top + 1 == end:
        return top
    upper, lower = (_above(used, records[place].cells) for place in (top, top + 1))
    if not _are_distinct(lower) or not all(map(str.strip, lower)) or _describes(lower, upper):
        return top
    if not all(cell.strip() for cell in upper[1:]):
        return top + 1
    if _are_distinct(upper):
        raise _names_or_data(records[top], records[top + 1])
    return top


def _is_note(cells: Sequence[str]) -> bool:
    """Such as "Exported by:, Ann, on, 2024-01-31"."""
    values = sum(form_of(cell.strip()) in ("number", "year", "date") for cell in cells)
    is_labelled = re.search(r":(\s|$)", next(filter(str.strip, cells))) is not None
    return is_labelled or 0 < 2 * values <= _filled(cells)


def _describes(lower: Sequence[str], upper: Sequence[str]) -> bool:
    """Whether the cells read as units, or as the questions that the names stand for."""
    is_longer = sum(map(len, lower)) > sum(map(len, upper))
    phrases = sum(" " in cell.strip() or "?" in cell for cell in lower)
    units = sum(bool(re.search(r"^\s*[(\[{]|^\s*\S{0,4}[%°/µ]", cell)) for cell in lower)
    return (is_longer and 2 * phrases >= len(lower)) or 2 * units >= len(lower)


def _above(used: Sequence[int], cells: Sequence[str]) -> list[str]:
    """A line's cells in the `used` columns, which are those that hold data."""
    return [cells[place] for place in used if place < len(cells)]


def _are_distinct(cells: Sequence[str]) -> bool:
    """Whether they could name the columns. The first may have no name."""
    names = [cell.strip() for cell in cells]
    return not any(map(is_gap, names[1:])) and len(set(names)) == len(names)


def _names(
    records: Sequence[Record], top: int, start: int, used: Sequence[int]
) -> tuple[list[str], list[str]]:
    """The names, and notes on the lines before `start` that are left out.

    Two lines are joined where one alone does not tell the `used` columns apart.
    """
    names, first, last = records[top].cells, top, top
    if not _are_distinct(_above(used, names)):
        upper = top if top + 1 < start else top - 1
        if upper >= 0 and _filled(records[upper].cells) > 1:
            joined = _joined(records[upper].cells, records[upper + 1].cells)
            if _are_distinct(_above(used, joined)):
                names, first, last = joined, upper, upper + 1
    where = f"line {records[top].line}"
    if first < last:
        where = f"lines {records[first].line} and {records[last].line}"
    notes = [f"The names are on {where}.{' The lines above are left out.' * bool(first)}"]
    notes *= bool(first or last)
    if described := records[last + 1 : start]:
        lines = "lines " if len(described) > 1 else "line "
        notes.append(
            f"Left out, as part of the heading: {lines}{' and '.join(map(str, described))}. If "
            'that is wrong, set the "header" option to the last line above the data.'
        )
    return names, notes


def _joined(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """A merged cell's text is in its first column alone."""
    names, group = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        group = above.strip() or (group if below.strip() else "")
        names.append(f"{group} {below.strip()}".strip())
    return names


def _doubts(names: Record, first: Record, body: Body, is_chosen: bool) -> list[str]:
    """About the first line that is taken for data, and the line above it."""
    found = body.judge(first.cells)
    if found.is_unlike and found.clashes and not is_chosen:
        raise _names_or_data(names, first)
    if found.is_unlike and (found.clashes or len(names.cells) > 1):
        return [
            f"Line {first} is read as data, though it is unlike the lines below. If it is none, "
            'name it in the "skip_lines" option, or in "header" if it has the names.'
        ]
    is_prose = any(len(cell.split()) >= _SENTENCE_WORDS for cell in names.cells)
    if is_prose and not is_chosen and not body.judge(names.cells, is_own=False).misfits:
        return [f'Line {names} is read as names. If it is data, set the "header" option to 0.']
    return []


def _names_or_data(upper: Record, lower: Record) -> LinkwiseError:
    return LinkwiseError(
        f'Line {lower} is unlike the lines below it. If it has the names, set the "header" option '
        f'to {lower.line}. If it has units or the like, name it in the "skip_lines" option. If it '
        f'is data, set "header" to {upper.line}.'
    )


def _check_names_above(records: Sequence[Record], top: int, regular: Sequence[list[str]]) -> None:
    """The data starts at `top`, so the short line above must be names that lack only the first."""
    above, width = records[top - 1], int(np.median([filled_width(cells) for cells in regular]))
    if not _lacks_row_names(above.cells, [record.cells for record in records[top:]]):
        raise LinkwiseError(
            f"Line {above.line} names {_filled(above.cells)} of the {width} columns of line "
            f"{records[top].line}. Give each column a name there, or name the lines above the data "
            'in the "skip_lines" option.'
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


def _holds_names(first: Record, rows: Sequence[list[str]], body: Body) -> bool:
    # Bare numbers may be names, such as years. A date above dates, or an id above ids, is none.
    others = ["" if is_number(cell) else cell for cell in first.cells]
    if (
        found := body.judge(others, is_own=False)
    ).clashes > found.fits or found.fits > found.misfits:
        return found.clashes > found.fits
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
        return not recurring or found.misfits > found.fits
    series = _series(first.cells)
    doubtful = bool(series) and not any(map(_series, rows[:1]))
    if doubtful:
        has_fractions = any("." in cell for cells in rows for cell in cells)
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
