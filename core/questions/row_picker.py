"""Which rows stand for their regions in a question."""

from itertools import product

import numpy as np

from ..evidence.pair_conflicts import must_components
from ..evidence.placements import Placements
from ..grouping.regions import Regions
from ..records import Answers, Floats, Ints, RowPair

_HALVINGS_A_USE = 0.3


class RowPicker:
    """Turns two regions into two typical rows that make a new question."""

    def __init__(
        self,
        regions: Regions,
        answers: Answers,
        asked: set[RowPair],
        placements: Placements,
        person: int,
    ) -> None:
        self.settled = placements.settled  # rows that no answer could move
        self._pinned = placements.is_pinned
        self.rows = len(regions.of_row)
        self._regions = regions
        self._asked = asked
        self._person = person
        self._taken: set[RowPair] = set()
        self._uses = np.bincount(np.r_[answers.a, answers.b], minlength=self.rows)
        self._bundle = must_components(answers, self.rows)
        cannot = answers[answers.kinds == "cannot"]
        ends = np.sort(self._bundle[np.c_[cannot.a, cannot.b]], axis=1).astype(np.int64)
        self._apart = set((ends @ [self.rows, 1]).tolist())
        self._answered = np.sort(regions.of_row[np.c_[answers.a, answers.b][answers.decided]], 1)
        unsure = regions.of_row[np.c_[answers.a, answers.b][~answers.decided]]
        self._unsure = np.bincount(unsure.ravel(), minlength=len(regions))

    def least_uses(self) -> Ints:
        """For each region, the answers about its least used typical row.

        Reused rows grow long chains of must-links, which one wrong answer then moves whole.
        """
        return np.asarray(self._uses[self._regions.typical].min(1))

    def interest(self, a: Ints, b: Ints) -> Floats:
        """Less for regions that the person could not judge before, or whose rows are much used."""
        halvings = self._unsure + _HALVINGS_A_USE * self.least_uses()
        return np.asarray(0.5 ** np.minimum(halvings[a] + halvings[b], 20))

    def answered(self, a: int, b: int) -> bool:
        return bool(
            np.any((self._answered[:, 0] == min(a, b)) & (self._answered[:, 1] == max(a, b)))
        )

    def pick(self, a: int, b: int) -> RowPair | None:
        """The least used rows, so that one odd row cannot mislead twice.

        Each person starts elsewhere among equals, so that two seldom get the same pair.
        """
        pairs = [*product(*self._regions.typical[[a, b]].tolist())]
        first = self._person % len(pairs)
        pairs = pairs[first:] + pairs[:first]
        by_use = sorted(pairs, key=lambda pair: self._uses[pair[0]] + self._uses[pair[1]])
        return next(filter(None, (self.take(one, other, False) for one, other in by_use)), None)

    def take(self, a: int, b: int, implied_too: bool) -> RowPair | None:
        pair = min(a, b), max(a, b)
        if pair in self._asked or pair in self._taken or self.settled[a] or self.settled[b]:
            return None
        if not implied_too and self._implied(a, b):
            return None
        self._taken.add(pair)
        self._uses[[a, b]] += 1
        return pair

    def _implied(self, a: int, b: int) -> bool:
        if self._pinned[a] and self._pinned[b]:
            return True
        low, high = sorted(self._bundle[[a, b]].tolist())
        return bool(low == high or low * self.rows + high in self._apart)
