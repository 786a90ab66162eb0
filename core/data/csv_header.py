"""Finds the column names among a CSV file's first records."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..errors import LinkwiseError
from .numbers import is_gap, is_number


class Record(NamedTuple):
    line: int
    cells: list[str]


def filled_width(cells: Sequence[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return max((place + 1 for place, cell in enumerate(cells) if cell.strip()), default=0)


def find_header(records: Sequence[Record]) -> tuple[list[str], int]:
    """The column names, and the number of records that come before the data."""
    usual = Counter(len(record.cells) for record in reversed(records)).most_common(1)[0][0]
    regular = [record.cells for record in records if len(record.cells) == usual]
    width = int(np.median([filled_width(cells) for cells in regular]))
    filled = int(np.median([_filled(cells) for cells in regular]))
    top = next(
        place
        for place, (_, cells) in enumerate(records)
        if len(cells) >= width and (2 * _filled(cells) > filled or any(map(is_number, cells)))
    )
    first, body = records[top], [record.cells for record in records[top + 1 :]]
    if _holds_names(first, body):
        names = first.cells
        used = max(filled_width(cells) for cells in [names, *regular])
        return names[:used], top + 1
    if top > 0:
        above = records[top - 1]
        raise LinkwiseError(
            f"Line {above.line} names {_filled(above.cells)} of the {width} columns of line "
            f"{first.line}. Give each column a name there, or delete the lines above the data."
        )
    return [f"column {place + 1}" for place in range(usual)], 0


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _holds_names(first: Record, body: Sequence[list[str]]) -> bool:
    if not any(map(is_number, first.cells)):
        return True
    series = _series(first.cells)
    doubtful = bool(series) and not any(map(_series, body[:1]))
    if doubtful:
        has_fractions = any("." in cell for cells in body for cell in cells)
        is_years, is_from_pandas = 1900 <= series[0] <= 2100, series[0] == 0 and has_fractions
        if len(series) >= 5 or is_years or is_from_pandas:
            return True
    for place, cell in enumerate(first.cells):
        if is_number(cell) or is_gap(cell):
            continue
        below = [cells[place] for cells in body if place < len(cells)]
        if 2 * sum(map(is_number, below)) > len(below):
            return True
        doubtful |= cell not in below
    if doubtful:
        raise LinkwiseError(
            f"Line {first.line} could be column names or data. "
            "Start the file with a line of names that are not numbers."
        )
    return False


def _series(cells: Sequence[str]) -> list[int]:
    """The line's numbers, if they count up evenly, as numbered columns do."""
    texts = [cell.strip() for cell in cells if is_number(cell)]
    if not all(text.isdecimal() and len(text) < 10 for text in texts):
        return []
    numbers = [int(text) for text in texts]
    steps = set(np.diff(numbers))
    is_even = len(numbers) > 2 and len(steps) == 1 and steps.pop() > 0
    return numbers if is_even or numbers == [0, 1] else []
