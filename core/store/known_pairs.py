"""A known label is logged twice, as an assignment and as pairs. Withdrawing one ends the other."""

from collections.abc import Mapping, Set
from dataclasses import replace

import numpy as np

from ..data.known_labels import is_column
from ..records import Answer, Fix


class KnownPairs:
    """It watches a replay's `given` and `standing`, and changes neither."""

    def __init__(self, given: Mapping[int, Answer | Fix], standing: Set[int]) -> None:
        self._given, self._standing = given, standing
        self._withdrawals: dict[Answer, int] = {}  # with the event that last withdrew each
        self._shortened: dict[tuple[int, frozenset[int]], Fix] = {}

    def going_with(self, retracted: int) -> list[int]:
        """The pairs of a retracted class, which would otherwise go on binding its rows."""
        fix = self._given[retracted]
        if not (isinstance(fix, Fix) and is_column(fix.by)):
            return []
        rows, standing = {*fix.rows.tolist()}, map(self._given.__getitem__, self._standing)
        pairs = (each for each in standing if isinstance(each, Answer) and each.by == fix.by)
        return [each.id for each in pairs if each.a in rows or each.b in rows]

    def note_withdrawal(self, gone: Answer | Fix, event: int) -> None:
        if isinstance(gone, Answer) and is_column(gone.by):
            self._withdrawals[gone] = event

    def as_it_stands(self, fix: Fix) -> Fix:
        """Without each row that has lost a pair made for it. Such a row is the pair's second."""
        freed = frozenset(
            pair.b
            for pair, event in self._withdrawals.items()
            if pair.by == fix.by and pair.id < fix.id < event and pair.id not in self._standing
        )
        if freed and (fix.id, freed) not in self._shortened:  # fixes are compared by identity
            self._shortened[fix.id, freed] = replace(fix, rows=np.setdiff1d(fix.rows, [*freed]))
        return self._shortened[fix.id, freed] if freed else fix
