"""Which clusters lie close together, and which rows stand out, in the reduced features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from ..records import ASIDE, Floats, Ints, ids_in
from .members import means_of, member_matrix

_MOST_WEIGHED = 500


@dataclass(frozen=True)
class ClusterGeometry:
    labels: Ints
    points: Floats
    neighbours: Ints

    @cached_property
    def clusters(self) -> Ints:
        return ids_in(self.labels)

    @cached_property
    def sizes(self) -> Ints:
        return np.asarray(self._members.sum(1), np.int64)

    @cached_property
    def centres(self) -> Floats:
        # In the points' own type, or SciPy would first copy them all into a wider one.
        return means_of(self._members.astype(self.points.dtype), self.points)

    @cached_property
    def closeness(self) -> Floats:
        """For each two clusters, their links for each pair of rows. Distance breaks ties."""
        count = len(self.clusters) + 1  # the last is for rows set aside
        own = np.where(self.labels == ASIDE, count - 1, np.searchsorted(self.clusters, self.labels))
        listed = np.zeros(count**2)
        for rank, column in enumerate(self.neighbours.T, 1):
            listed += np.bincount(own * count + own[column], minlength=count**2) / rank
        links = listed.reshape(count, count)[:-1, :-1]
        links = links + links.T
        distances = cdist(self.centres, self.centres)
        closeness = links / np.outer(self.sizes, self.sizes)
        closeness = np.where(links > 0, closeness, -distances)
        np.fill_diagonal(closeness, -np.inf)
        return np.asarray(closeness)

    def others_by_closeness(self, cluster: int) -> Ints:
        return np.asarray(self.clusters[np.argsort(-self.closeness[self._place(cluster)])[:-1]])

    def most_central(self, cluster: int, rows: Ints) -> Ints:
        return rows[np.argsort(self._distances(rows, self.centres[self._place(cluster)]))]

    def examples(self, rows: Ints, count: int) -> list[int]:
        return typical_rows(self.points, rows, count)

    def nearest_rows(self, row: int) -> Ints:
        """Every other row, the nearest first."""
        order = np.argsort(self._distances(slice(None), self.points[row]), kind="stable")
        return np.delete(order, order == row)

    @cached_property
    def isolation(self) -> Floats:
        """Each row's mean distance to its neighbours."""
        gaps = (self._distances(column, self.points) for column in self.neighbours.T)
        return np.asarray(sum(gaps) / self.neighbours.shape[1])

    @cached_property
    def _members(self) -> sparse.csr_array:
        return member_matrix(self.labels, self.clusters)

    def _place(self, cluster: int) -> int:
        return int(np.searchsorted(self.clusters, cluster))

    def _distances(self, rows: Ints | slice, to: Floats) -> Floats:
        return np.asarray(np.linalg.norm(self.points[rows] - to, axis=1))


def typical_rows(points: Floats, rows: Ints, count: int) -> list[int]:
    """Distinct ones from the centre of these rows outwards, without the furthest fifth.

    The most central alone would be much alike, and would hide what else is there.
    """
    rows = rows[:: len(rows) // _MOST_WEIGHED + 1]
    centre = points[rows].mean(0)
    rows = rows[np.unique(points[rows], axis=0, return_index=True)[1]]
    rows = rows[np.argsort(np.linalg.norm(points[rows] - centre, axis=1))]
    rows = rows[: max(4 * len(rows) // 5, count)]
    return [*rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(int)].tolist()]
