"""What a version keeps of its chances, so that questions need not work them out again."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..records import Arrays, Floats, Ints
from .chances import Chances
from .nearest import smallest

OFFERED = 5


@dataclass(frozen=True)
class LikeliestGroups:
    rows: Ints  # in order: all, or the training sample of large data
    clusters: Ints  # (rows, up to `OFFERED`): places among the version's ids, the likeliest first
    chances: Floats  # of those, without what was said of that very row
    heard: Floats  # how much of all examples reaches each row
    need: Floats  # how much each row is worth asking about

    @classmethod
    def of(cls, chances: Chances, ids: Ints, rows: Ints) -> Self:
        _, columns, places = np.intersect1d(chances.ids, ids, return_indices=True)
        table, examples = chances.table.copy(), chances.examples
        of_examples = np.ix_(examples.rows, chances.ids.searchsorted(examples.ids))
        table[of_examples] = chances.foreseen[:, :-1]
        table = table[:, columns]
        best = smallest(-table, min(OFFERED, len(columns)))
        kept = places[best].astype(np.int32), np.take_along_axis(table, best, 1).astype(np.float16)
        return cls(rows.astype(np.int32), *kept, chances.heard, chances.need().astype(np.float32))

    def arrays(self) -> Arrays:
        return vars(self)
