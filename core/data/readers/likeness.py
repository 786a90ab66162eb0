"""Tells whether a line of a table is like the lines below it, and so is data."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..dates import is_date
from ..numbers import is_amount
from ..values import is_gap

Form = Literal["year", "number", "date", "object", "code", "words"]
_Sign = Literal["fits", "clashes", "is new", "says nothing"]

LEADING_LINES = 10  # the most that a table's heading may have
_JUDGED_COLUMNS = 60
_USUAL = 0.8
_LEAST_CODES, _LEAST_CELLS = 3, 8


class Likeness(NamedTuple):
    """How many of a line's cells say what."""

    fits: int
    clashes: int  # such as a word among numbers
    new: int  # such as a category that no other row has
    silent: int
    lacks: int  # empty cells, in columns that have no others

    @property
    def misfits(self) -> int:
        return self.clashes + self.new

    @property
    def is_unlike(self) -> bool:
        return not self.fits and self.misfits > 0


def form_of(cell: str) -> Form:
    if len(cell) < 50 and is_date(cell):
        return "date"
    if len(cell) < 50 and is_amount(cell):
        return "year" if re.fullmatch("(19|20)[0-9]{2}", cell) else "number"
    if cell.startswith('{"'):
        return "object"
    return "code" if " " not in cell and re.search("[0-9]", cell) else "words"


class Body:
    """What the columns of some lines hold. The first few lines may still be headings."""

    def __init__(self, lines: Sequence[Sequence[str]], codes: Sequence[str] = ()) -> None:
        self._codes = {code.rpartition("=")[2].strip().casefold() for code in codes}
        rows = [self._filled(cells) for cells in lines]
        later = rows[min(len(rows) // 2, LEADING_LINES) :]
        self._columns = [
            _Cells(*([row[place] for row in some if place in row] for some in (rows, later)))
            for place in range(_JUDGED_COLUMNS)
        ]
        self._full = {n for n in range(_JUDGED_COLUMNS) if later and all(n in row for row in later)}

    def judge(self, cells: Sequence[str], *, is_own: bool = True) -> Likeness:
        """`is_own` says that the line is one of those that were given."""
        filled = self._filled(cells)
        signs = Counter(self._columns[n].judge(cell, is_own) for n, cell in filled.items())
        counts = (signs["fits"], signs["clashes"], signs["is new"], signs["says nothing"])
        return Likeness(*counts, lacks=len(self._full - filled.keys()))

    def _filled(self, cells: Sequence[str]) -> dict[int, str]:
        trimmed = enumerate(cell.strip() for cell in cells[:_JUDGED_COLUMNS])
        return {n: c for n, c in trimmed if not is_gap(c) and c.casefold() not in self._codes}


class _Cells:
    def __init__(self, every: Sequence[str], later: Sequence[str]) -> None:
        self._counts = Counter(cell.casefold() for cell in every)
        self._forms = Counter(map(form_of, later))
        self._patterns = Counter(map(_pattern, later))
        self._size = len(later)
        self._never_asks = len(later) >= _LEAST_CELLS and not any("?" in cell for cell in later)
        recurs = all(self._counts[cell.casefold()] > 1 for cell in later)
        self._is_category = recurs and len(later) >= _LEAST_CELLS

    def judge(self, cell: str, is_own: bool) -> _Sign:
        form = form_of(cell)
        if self._counts[cell.casefold()] > is_own:
            return "fits"
        if self._holds("year", "number"):
            if form == "year" and not self._forms["year"]:
                return "is new"
            return "fits" if form in ("year", "number") else "clashes"
        if self._holds("date"):
            return "fits" if form in ("date", "number", "year") else "clashes"
        if form == "object" and self._size and not self._forms["object"]:
            return "clashes"
        if self._holds("code") and self._size >= _LEAST_CODES:
            if self._patterns[_pattern(cell)] >= _USUAL * self._size:
                return "fits"
            return "is new" if form == "words" and not self._forms["words"] else "says nothing"
        is_odd_question = self._never_asks and cell.endswith("?")
        return "is new" if self._is_category or is_odd_question else "says nothing"

    def _holds(self, *forms: Form) -> bool:
        return sum(self._forms[form] for form in forms) >= _USUAL * self._size > 0


def _pattern(cell: str) -> str:
    return re.sub("[0-9]+", "9", cell[:100])
