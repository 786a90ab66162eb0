"""Large data is learned from a sample of its rows, with those that answers and fixes name."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..caching import while_array_lives
from ..evidence.fixes import Fixes
from ..grouping.regions import Regions
from ..records import Answers, Clustering, Fix, Ints

SAMPLE_ROWS = 100_000


@dataclass(frozen=True)
class TrainingSample:
    """Some rows, in order. Its methods give things as if there were no others."""

    rows: Ints
    total: int

    @classmethod
    def on(cls, neighbours: Ints, regions: Regions, answers: Answers, fixes: Fixes) -> Self:
        """Every neighbour is of the sample, so the neighbours stand for it."""
        if len(neighbours) <= SAMPLE_ROWS:
            return cls(np.arange(len(neighbours)), len(neighbours))
        wanted = np.zeros(len(neighbours), bool)
        fixed = (rows for fix in fixes.standing for rows in (fix.rows, fix.peers, fix.rivals))
        for rows in (_listed(neighbours), regions.typical, answers.a, answers.b, *fixed):
            wanted[rows] = True
        return cls(np.flatnonzero(wanted), len(wanted))

    @property
    def is_whole(self) -> bool:
        return len(self.rows) == self.total

    def neighbours(self, neighbours: Ints) -> Ints:
        return neighbours if self.is_whole else self._places(neighbours[self.rows])

    def regions(self, regions: Regions) -> Regions:
        typical = self._places(regions.typical)
        return replace(regions, of_row=regions.of_row[self.rows], typical=typical)

    def answers(self, answers: Answers) -> Answers:
        return replace(answers, a=self._places(answers.a), b=self._places(answers.b))

    def fix(self, fix: Fix) -> Fix:
        rows, peers, rivals = map(self._places, (fix.rows, fix.peers, fix.rivals))
        size = int(np.searchsorted(self.rows, fix.size))
        return replace(fix, rows=rows, peers=peers, rivals=rivals, size=size)

    def clustering(self, whole: Clustering) -> Clustering:
        """Only its labels and confidence are narrowed."""
        rows = self.rows
        return replace(whole, labels=whole.labels[rows], confidence=whole.confidence[rows])

    def _places(self, rows: Ints) -> Ints:
        place = np.zeros(self.total, np.int32)
        place[self.rows] = np.arange(len(self.rows))
        return place[rows]


@while_array_lives
def _listed(neighbours: Ints) -> Ints:
    return np.flatnonzero(np.bincount(neighbours.ravel()))
