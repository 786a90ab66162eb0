"""Made-up points that stand in for a project's rows, so that a saved model needs none of those."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..records import Floats, Ints
from .members import means_of, member_matrix
from .nearest import nearest, sampled
from .new_groups import MOST_KNOWN, Standard, new_groups, recurrence, thinned

_ROWS_A_CENTRE = 4
_ROUNDS = 4
# New rows are more like each other than like stand-ins, even those of their own group.
_STANDARD = Standard(beyond_chance=6.5, quantile=0.7, apart=1.3)


@dataclass(frozen=True)
class StandIns:
    """Small k-means cells of the rows."""

    centres: Floats
    sizes: Ints
    spreads: Floats  # each cell's standard deviation, as a multiple of the `scales`
    scales: Floats  # each axis's standard deviation within the cells
    recurring: Floats = field(default_factory=lambda: np.zeros(1))  # the rows' `recurrence`

    @classmethod
    def fit(cls, points: Floats) -> Self:
        points = points[thinned(points, MOST_KNOWN, recurring := recurrence(points))]
        centres = points[sampled(np.ones(len(points), bool), len(points) // _ROWS_A_CENTRE + 1)]
        for _ in range(_ROUNDS):
            cells = np.unique(nearest(points, centres, 1)[:, 0], return_inverse=True)[1]
            centres = means_of(member_matrix(cells, np.unique(cells)), points).astype(np.float32)
        sizes, squared = np.bincount(cells), np.square(points - centres[cells])
        spreads = np.sqrt(np.bincount(cells, squared.mean(1)) / sizes / (squared.mean() or 1))
        spreads = np.where(sizes > 1, spreads, np.median(spreads))
        return cls(centres, sizes, spreads, np.sqrt(squared.mean(0)), np.array([recurring]))

    def new_groups(self, new: Floats) -> list[Ints]:
        cells = np.repeat(np.arange(len(self.sizes)), self.sizes.clip(max=MOST_KNOWN))[:MOST_KNOWN]
        noise = np.random.default_rng(0).normal(size=(len(cells), self.centres.shape[1]))
        known = self.centres[cells] + self.spreads[cells, None] * self.scales * noise
        return new_groups(known, new, _STANDARD, self.recurring.item())
