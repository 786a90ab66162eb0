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
    if _counts_up(first.cells) and not any(map(_counts_up, body[:1])):
        return True  # such as years, or the 0, 1, 2 that pandas writes
    doubtful = False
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


def _counts_up(cells: Sequence[str]) -> bool:
    numbers = [cell.strip() for cell in cells if is_number(cell)]
    if len(numbers) < 2 or not all(cell.isdecimal() and len(cell) < 10 for cell in numbers):
        return False
    steps = set(np.diff([int(cell) for cell in numbers]))
    return numbers == ["0", "1"] or (len(numbers) > 2 and len(steps) == 1 and steps.pop() > 0)
