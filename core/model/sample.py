"""Large data is learned from a sample of its rows, with those that answers and fixes name."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..caching import while_array_lives
from ..evidence.placements import Placements
from ..evidence.work import Work
from ..grouping.outset import Outset
from ..grouping.regions import Regions
from ..records import Answers, Fix, Ints

SAMPLE_ROWS = 100_000


@dataclass(frozen=True)
class TrainingSample:
    """Some rows, in order. Its methods give things as if there were no others."""

    rows: Ints
    total: int

    @classmethod
    def on(cls, neighbours: Ints, regions: Regions, outset: Outset | None = None) -> Self:
        """Every neighbour is of the sample, so the neighbours stand for it."""
        if len(neighbours) <= SAMPLE_ROWS:
            return cls(np.arange(len(neighbours)), len(neighbours))
        wanted = np.zeros(len(neighbours), bool)
        wanted[listed_rows(neighbours)] = wanted[regions.typical] = True
        if outset is not None:
            for answers in (outset.answers, outset.withdrawn):
                wanted[answers.a] = wanted[answers.b] = True
            for work in (outset.placements.work, outset.retracted):
                wanted[work.assigned.rows] = True
                for fix in work.fixes:
                    wanted[fix.rows] = wanted[fix.peers] = True
        return cls(np.flatnonzero(wanted), len(wanted))

    @property
    def is_whole(self) -> bool:
        return len(self.rows) == self.total

    def neighbours(self, neighbours: Ints) -> Ints:
        return neighbours if self.is_whole else self._places(neighbours[self.rows])

    def extended(self, values: NDArray[Any], nearest: Ints) -> NDArray[Any]:
        """The sample's values, for all rows. One outside it takes those of its `nearest`."""
        places = self._places(nearest)
        places[self.rows] = np.arange(len(self.rows))
        return values[places]

    def regions(self, regions: Regions) -> Regions:
        typical = self._places(regions.typical)
        return replace(regions, of_row=regions.of_row[self.rows], typical=typical)

    def outset(self, whole: Outset) -> Outset:
        if self.is_whole:
            return whole
        rows, placements = self.rows, whole.placements
        blank = None if placements.blank is None else placements.blank[rows]
        of_rows = "before", "labels", "suggested", "decided_at", "sureness", "appended"
        return replace(
            whole,
            placements=Placements(self._work(placements.work), len(rows), blank),
            answers=self._answers(whole.answers),
            new_answers=self._answers(whole.new_answers),
            withdrawn=self._answers(whole.withdrawn),
            new=self._work(whole.new),
            retracted=self._work(whole.retracted),
            **{name: getattr(whole, name)[rows] for name in of_rows},
        )

    def _answers(self, answers: Answers) -> Answers:
        return replace(answers, a=self._places(answers.a), b=self._places(answers.b))

    def _work(self, work: Work) -> Work:
        """Without the answers, of which the sample has only those that count."""
        assigned = replace(work.assigned, rows=self._places(work.assigned.rows))
        return Work(assigned=assigned, fixes=[*map(self._fix, work.fixes)], chosen=work.chosen)

    def _fix(self, fix: Fix) -> Fix:
        size = int(np.searchsorted(self.rows, fix.size))
        return replace(fix, rows=self._places(fix.rows), peers=self._places(fix.peers), size=size)

    def _places(self, rows: Ints) -> Ints:
        return self._place[rows]

    @cached_property
    def _place(self) -> Ints:
        place = np.zeros(self.total, np.int32)
        place[self.rows] = np.arange(len(self.rows))
        return place


@while_array_lives
def listed_rows(neighbours: Ints) -> Ints:
    return np.flatnonzero(np.bincount(neighbours.ravel()))
