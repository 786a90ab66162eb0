"""The borders that may be wrong: between two close groups, or missing through one group."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..errors import LinkwiseError
from ..records import Floats, Ints
from .geometry import ClusterGeometry
from .regions import Regions
from .splitting import split_off

# The log odds that two sides are of one class are these times `Border.measures`. They were fitted
# to the true classes of seven data sets: see benchmarks/whole_groups.py.
WEIGHTS = np.array([6.55, 1.48, 0.39, -1.87, -0.72])
_LEAST_CONDUCTANCE = 0.01
_CLOSEST = 2  # of the other groups
_LEAST_SIDE = 3  # rows, for a split
_MANY_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Border:
    groups: frozenset[int]  # the two that it parts, or the one that it would split
    smaller: int  # the rows on that side
    sides: tuple[Ints, Ints]  # of a large group, only the rows that are some row's neighbour
    # 1, and the logs of: the conductance between the sides, the rows of the smaller side and of
    # both sides beside those of a mean group, and the number of groups.
    measures: Floats

    @property
    def log_odds(self) -> float:
        """That the sides are one group, by the data alone."""
        return float(WEIGHTS @ self.measures)


class Borders:
    """Those of one version."""

    def __init__(self, geometry: ClusterGeometry, regions: Regions) -> None:
        self._geometry, self._regions = geometry, regions
        self._sizes = dict(zip(geometry.clusters.tolist(), geometry.sizes.tolist(), strict=True))
        is_listed = np.bincount(geometry.neighbours.ravel(), minlength=len(geometry.labels)) > 0
        self._members: dict[int, Ints] = {}
        for cluster, size in self._sizes.items():
            rows = np.flatnonzero(geometry.labels == cluster)
            # `split_off` refuses many rows of one region, and would take a thinned few of them.
            is_thinned = (
                size > _MANY_ROWS and is_listed[rows].any() and np.ptp(regions.of_row[rows])
            )
            self._members[cluster] = rows[is_listed[rows]] if is_thinned else rows
        self.likely = {each.groups: each for each in [*self._between_closest(), *self._within()]}

    def between(self, groups: frozenset[int]) -> Border:
        one, other = sorted(groups)
        sides = self._members[one], self._members[other]
        return self._measured(groups, sides, np.array([self._sizes[one], self._sizes[other]]))

    def _between_closest(self) -> Iterator[Border]:
        closest = self._geometry.others_by_closeness
        pairs = {frozenset([id, int(e)]) for id in self._sizes for e in closest(id)[:_CLOSEST]}
        return map(self.between, sorted(pairs, key=sorted))

    def _within(self) -> Iterator[Border]:
        for cluster, rows in self._members.items():
            with suppress(LinkwiseError):  # it cannot be split
                leaving = split_off(rows, self._regions, self._geometry.neighbours)
                sides = np.setdiff1d(rows, leaving), leaving
                sizes = np.array([*map(len, sides)]) * self._sizes[cluster] // len(rows)
                if sizes.min() >= _LEAST_SIDE:
                    yield self._measured(frozenset([cluster]), sides, sizes)

    def _measured(self, groups: frozenset[int], sides: tuple[Ints, Ints], sizes: Ints) -> Border:
        neighbours, count = self._geometry.neighbours, len(self._sizes)
        weights = 1 / np.arange(1, neighbours.shape[1] + 1)
        conductance = sum(
            np.average(np.isin(neighbours[own], other).mean(0), weights=weights)
            for own, other in (sides, sides[::-1])
        )
        relative = sizes / self._geometry.sizes.mean()
        measures = [np.e, conductance + _LEAST_CONDUCTANCE, relative.min(), relative.sum(), count]
        return Border(groups, int(sizes.min()), sides, np.log(measures))
