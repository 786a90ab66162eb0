"""Tells which new rows are unlike the known ones, for the inbox and for a saved model alike."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..records import Bools, Floats, Ints
from .members import means_of, member_matrix
from .nearest import nearest, shuffled_rows

_USUAL_SHARE = 0.98
_MOST_ROWS, _MOST_VALUES = 8000, 20_000_000
_MOST_CENTRES, _ROWS_A_CENTRE = 512, 4
_ROUNDS = 4


@dataclass(frozen=True)
class UsualRows:
    """Where the known rows lie. It holds means of them, and not the rows."""

    centres: Floats
    reach: Floats  # one value: how far from the nearest centre a row may be

    @classmethod
    def fit(cls, points: Floats) -> Self:
        """Half of the points place the centres. The rest, new to them, show how far is usual.

        The points must be in a random order, as `known_sample` gives them.
        """
        placing, measuring = points[::2], points[1::2]
        # From set points, unlike k-means++, so that the slightly different features after an append
        # give much the same centres.
        centres = placing[: min(len(placing) // _ROWS_A_CENTRE + 1, _MOST_CENTRES)]
        for _ in range(_ROUNDS):
            cells = np.unique(nearest(placing, centres, 1)[:, 0], return_inverse=True)[1]
            centres = means_of(member_matrix(cells, np.unique(cells)), placing).astype(np.float32)
        sizes = np.bincount(cells)
        centres = centres[sizes >= min(2, sizes.max())]  # the mean of one row would give it away
        distances = _distances(measuring if len(measuring) else placing, centres)
        # This kind of quantile is exceeded as often as it says, even if the rows are few.
        reach = np.quantile(distances, [_USUAL_SHARE], method="weibull")
        # The margin keeps rounding from marking copies of the row that set the reach.
        return cls(centres, 1.001 * reach + 1e-4)

    def are_unusual(self, points: Floats) -> Bools:
        """A row with no feature at all, such as an empty text, is unusual too."""
        return np.asarray((_distances(points, self.centres) > self.reach) | ~points.any(axis=1))


def known_sample(is_known: Bools, width: int) -> Ints:
    """The rows to fit on, of `width` values each. They are the same before an append and after."""
    order = shuffled_rows(len(is_known))
    return order[is_known[order]][: min(_MOST_ROWS, max(_MOST_VALUES // width, 100))]


def _distances(points: Floats, centres: Floats) -> Floats:
    """To the nearest centre, in chunks, since a batch may be larger than the memory."""
    chunks = np.array_split(points, points.size // _MOST_VALUES + 1)
    gaps = (each - centres[nearest(each, centres, 1)[:, 0]] for each in chunks)
    return np.concatenate([np.linalg.norm(each, axis=1) for each in gaps])
