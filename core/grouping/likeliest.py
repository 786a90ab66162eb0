"""What a version keeps of the assignments' spread, so that questions need not repeat it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..records import Arrays, Floats, Ints
from .assigned_groups import AssignedGroups

OFFERED = 5


@dataclass(frozen=True)
class LikeliestGroups:
    rows: Ints  # in order: all, or the training sample of large data
    clusters: Ints  # (rows, up to `OFFERED`): places among the version's ids, the likeliest first
    chances: Floats  # of those
    heard: Floats  # how much of all assignments reaches each row

    @classmethod
    def of(cls, assigned: AssignedGroups, ids: Ints, rows: Ints) -> Self:
        _, columns, places = np.intersect1d(assigned.ids, ids, return_indices=True)
        chances = assigned.chances[:, columns]
        count = min(OFFERED, len(columns))
        best = np.argpartition(-chances, count - 1, axis=1)[:, :count]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(chances, best, 1)), 1)
        chances = np.take_along_axis(chances, best, 1).astype(np.float16)
        return cls(rows.astype(np.int32), places[best].astype(np.int32), chances, assigned.heard)

    def arrays(self) -> Arrays:
        return vars(self)
