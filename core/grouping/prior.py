"""What the data alone says about which regions belong together.

Regions are merged into a tree. A branch of that tree is a set of regions, and goes by the number
of its largest part.

A small branch is usually a fragment of a larger group. A far island, which touches no other branch,
is not. So its size grows with its squared distance from the mean, as its weight in k-means does.
"""

from collections.abc import Iterator

import numpy as np

from ..records import Floats, Ints

# The odds that two branches share a group are the sum of two log-linear terms in their measures:
# one for branches that touch in the neighbour graph, and one for those that do not. These weights
# were fitted to the true classes of seven data sets: see benchmarks/fit_prior.py.
WEIGHTS = np.array([[-2.5, -1.7, -0.2, -0.15, 0.0, 2.1], [-11.5, -0.8, -0.65, -0.65, -1.1, 0.0]])
_LEAST_CONDUCTANCE = 0.003
_LEAST_DISTANCE = 1e-6
# In standard deviations from the mean. An island within it is often one form of a larger class.
_FAR = 2.0


class Branches:
    """Starts with one branch for each region.

    `share` is each region's share of the rows. `x` and `z` are `(regions, width)`: their centres
    in the inputs and in the embedding. `edges` is `(regions, regions)`: the weight of the neighbour
    graph between each two.
    """

    def __init__(self, share: Floats, x: Floats, z: Floats, edges: Floats) -> None:
        self._share, self._edges, self._volume = share.copy(), edges.copy(), edges.sum(1)
        self._x, self._z = _unit_spread(x, share), _unit_spread(z, share)
        self.alive = np.ones(len(share), bool)
        # What each branch's size has beyond its share of the rows.
        self.extra_size = np.array([self._extra_size(branch) for branch in range(len(share))])

    def measures(self, branch: int) -> Floats:
        """`(6, regions)`: what `WEIGHTS` multiply, for this branch beside each other.

        They are 1, and the logs of the smaller size, the larger size, the squared distance in the
        embedding, that in the inputs, and the conductance between the two.
        """
        size, volume = self._share + self.extra_size, self._volume
        measures = [
            np.full(len(size), np.e),
            np.minimum(size, size[branch]),
            np.maximum(size, size[branch]),
            _squared_distances(self._z, branch),
            _squared_distances(self._x, branch),
            self._edges[branch] * (1 / volume + 1 / volume[branch]) + _LEAST_CONDUCTANCE,
        ]
        return np.asarray(np.log(measures))

    def merges(self, weights: Floats = WEIGHTS) -> Iterator[tuple[int, int, Floats]]:
        """Merge the likeliest two branches until one is left.

        Before each merge it yields the smaller, the larger, and the smaller one's log odds of
        sharing a group with every branch.
        """
        share, count = self._share, len(self._share)

        def log_odds(branch: int) -> Floats:
            measures, others = self.measures(branch), self.alive & (np.arange(count) != branch)
            return np.where(others, np.logaddexp(*(term @ measures for term in weights)), -np.inf)

        current = np.array([log_odds(branch) for branch in range(count)])
        likeliest, own = current.argmax(1), np.arange(count)
        for _ in range(count - 1):
            first = int(current[own, likeliest].argmax())
            small, large = sorted((first, int(likeliest[first])), key=lambda at: share[at])
            yield small, large, current[small]
            for centres in (self._x, self._z):
                centres[large] = np.average(centres[[small, large]], 0, share[[small, large]])
            for totals in (share, self._volume, self._edges, self._edges.T):
                totals[large] += totals[small]
            self.alive[small] = False
            self.extra_size[large] = self._extra_size(large)
            current[small] = current[:, small] = -np.inf
            current[large] = current[:, large] = log_odds(large)
            # Searching all of `current` for each merge would take the cube of the regions.
            is_stale = self.alive & (np.isin(likeliest, [small, large]) | (own == large))
            likeliest[current[large] > current[own, likeliest]] = large
            likeliest[is_stale] = current[is_stale].argmax(1)

    def _extra_size(self, branch: int) -> float:
        is_touched = self.alive & (self._edges[branch] > 0)
        is_touched[branch] = False
        if is_touched.any():
            return 0.0
        return float(self._share[branch] * max(np.square(self._x[branch]).sum() - _FAR**2, 0))


def order_regions(branches: Branches) -> tuple[Ints, Floats]:
    """The regions from last merged to first, and in that numbering a `(regions, regions)` array
    of the odds that each shares the group of each earlier one.
    """
    noted, merged = np.full((len(branches.alive),) * 2, -np.inf), []
    for small, _, log_odds in branches.merges():
        noted[small] = log_odds
        merged.append(small)
    order = np.array([branches.alive.argmax(), *merged[::-1]])
    return order, np.exp(noted[np.ix_(order, order)])


def _squared_distances(centres: Floats, branch: int) -> Floats:
    gaps = centres - centres[branch]
    return np.asarray(np.einsum("ij,ij->i", gaps, gaps) + _LEAST_DISTANCE)


def _unit_spread(centres: Floats, share: Floats) -> Floats:
    centred = centres - share @ centres
    return np.asarray(centred / (np.sqrt(share @ np.square(centred).sum(1)) or 1))
