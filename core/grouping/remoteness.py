"""How far each row lies from its own group, which lowers its confidence.

A network's memberships add up to 1, so a row that is far from every group can still be sure of the
least distant one.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.metrics import euclidean_distances

from ..processor import in_threads
from ..records import ASIDE, Floats, Ints
from .members import means_of, member_matrix
from .nearest import sampled

BRANCHES = 48  # of the regions' tree. A group that lies in several has a centre in each.
_LEAST_ROWS_A_CENTRE = 15
_MOST_ROWS, _MOST_VALUES = 20_000, 10_000_000
_CHUNK_ROWS = 1024
_WIDE = 1.75  # a group that spreads more than so many times the usual is measured by itself
_FAR_SHARE, _LEAST_FAR, _MOST_BEYOND = 0.95, 1.3, 3.0
_STEEPNESS = 4


@dataclass(frozen=True)
class Extents:
    """Where the groups lie. Distances are squared, and in units of a usual row's."""

    centres: Floats
    owners: Ints  # each centre's group, as a place among the ids
    units: Floats  # by group
    halving: Floats  # one value: the distance at which confidence is halved

    @classmethod
    def fit(cls, points: Floats, groups: Ints, count: int, branches: Ints) -> Self:
        """Confidence halves where a row is as far from its group as most are from the mean of all.

        Where the groups overlap so much that this is near, it halves for the furthest twentieth.
        """
        most = min(_MOST_ROWS, max(_MOST_VALUES // points.shape[1], 100))
        rows = sampled(groups != ASIDE, most)
        missed = np.flatnonzero(~np.isin(groups, [ASIDE, *np.unique(groups[rows])]))
        rows = np.union1d(rows, missed[np.unique(groups[missed], return_index=True)[1]])
        points, groups, cells = points[rows], groups[rows], groups[rows] * BRANCHES + branches[rows]
        large = np.flatnonzero(np.bincount(cells) >= _LEAST_ROWS_A_CENTRE)
        members = member_matrix(groups, np.arange(count)), member_matrix(cells, large)
        centres = np.concatenate([means_of(each, points) for each in members], dtype=np.float32)
        owners = np.r_[np.arange(count), large // BRANCHES]

        distances, total = _distances(centres, owners, points, groups), points.var(0).sum()
        is_apart = distances > 1e-5 * total  # copies of a centre say nothing of the spread
        if not is_apart.any():
            return cls(centres, owners, np.full(count, (total or 1) / _WIDE), np.array([_WIDE]))
        distances, groups = distances[is_apart], groups[is_apart]
        usual = np.median(distances)
        own = [np.median(np.append(distances[groups == e], usual)) for e in range(count)]
        units = np.maximum(np.divide(own, _WIDE), usual)
        far = max(np.quantile(distances / units[groups], _FAR_SHARE), _LEAST_FAR)
        return cls(centres, owners, units, np.clip([total / usual], far, _MOST_BEYOND * far))

    def nearness(self, points: Floats, groups: Ints) -> Floats:
        """From 1 for a row that is as near its group as most are, to 0 for a very far one."""
        distances = _distances(self.centres, self.owners, points, groups) / self.units[groups]
        beyond = (distances - 1).clip(min=0) / (self.halving - 1)
        return np.asarray(1 / (1 + beyond**_STEEPNESS), np.float32)

    def distances_to_groups(self, points: Floats) -> Floats:
        """`(rows, groups)`, in the usual group's unit: in its own, a wide one would take all."""
        distances = np.full((len(self.units), len(points)), np.inf)
        to_centres = euclidean_distances(self.centres, points, squared=True)
        for owner, to_centre in zip(self.owners, to_centres, strict=True):
            np.minimum(distances[owner], to_centre, out=distances[owner])
        return np.asarray(distances.T / np.median(self.units))


def _distances(centres: Floats, owners: Ints, points: Floats, groups: Ints) -> Floats:
    """To the nearest centre of each row's group, or 0 for a row in none."""
    distances, members = np.zeros(len(groups)), member_matrix(groups, np.arange(owners.max() + 1))

    def measure(group: int) -> None:
        rows = members.indices[slice(*members.indptr[group : group + 2])]
        # From the group's mean, since the quick form rounds badly where the groups lie far apart.
        origin = centres[group]
        own = centres[owners == group] - origin
        for chunk in np.array_split(rows, len(rows) // _CHUNK_ROWS + 1):
            asked = points[chunk] - origin
            nearest = (np.square(own).sum(1, keepdims=True) - 2 * own @ asked.T).min(0)
            distances[chunk] = np.einsum("ij,ij->i", asked, asked) + nearest

    in_threads(measure, range(members.shape[0]))
    return distances.clip(min=0)
