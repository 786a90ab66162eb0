"""Cuts the data into a few hundred regions, so that one answer can speak for many rows."""

from dataclasses import dataclass, field, fields, replace
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..records import Arrays, Bools, Floats, Ints
from .graph import neighbour_graph, squared_lengths
from .prior import Branches, order_regions

_FITTED_ROWS = 20_000
_SEEDING_ROWS_A_REGION = 12
_TYPICAL_ROWS = 8
_LEAST_SHARE = 1e-9
# An edge spans a gap if it is this many times as long as both its rows' third shortest.
_GAP, _NEAR = 2.0, 3


@dataclass(frozen=True)
class Regions:
    """Numbered from coarse to fine: the first few stand for the most distinct parts of the data."""

    of_row: Ints  # each row's region
    share: Floats  # of all rows, in each region
    typical: Ints  # each region's most central rows, repeated to one length
    centres: Floats  # in the pretrained embedding
    spread: Floats  # the mean squared distance of each region's rows from its centre
    leaders: Ints  # `leaders[i, :i]` are the earlier regions, from the likeliest to share a group
    leader_odds: Floats  # the prior's odds of that, in the same order
    # One value: whether even the best clusters run into each other, so that a row is often not of
    # its region's group.
    is_blurred: Bools = field(default_factory=lambda: np.zeros(1, bool))
    # For a region that leads an island, what that has in size beyond its share: see `prior`.
    extra_size: Floats = field(default_factory=lambda: np.zeros(1))

    def __len__(self) -> int:
        return len(self.share)

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(**{each.name: arrays[each.name] for each in fields(cls)})

    def arrays(self) -> Arrays:
        return vars(self)

    def without(self, aside: Bools) -> Self:
        """Rows that are set aside take up no room, or they would hold on to a cluster."""
        if not aside.any():
            return self
        sizes = np.bincount(self.of_row[~aside], minlength=len(self))
        share = np.maximum(sizes / sizes.sum(), _LEAST_SHARE)
        return replace(self, share=share, extra_size=self.extra_size * (sizes > 0))

    def branches(self, count: int) -> Ints:
        """The data's own best guess at `count` groups: each later region follows its leader."""
        group = np.arange(len(self))
        for region in range(count, len(self)):
            group[region] = group[self.leaders[region, 0]]
        return group


def cut_regions(
    x: Floats, z: Floats, neighbours: Ints, distinct: Ints, count: int, rng: np.random.Generator
) -> Regions:
    """At most `count` regions of the embedding `z`. `distinct` lists the rows but for copies."""
    # Late, because the app asks questions but never cuts regions, and this import is slow.
    from sklearn.cluster import KMeans, kmeans_plusplus
    from sklearn.metrics import pairwise_distances_argmin

    if len(distinct) <= count:
        nearest = pairwise_distances_argmin(x.astype(float), x[distinct].astype(float))
    else:
        fitted = z[rng.permutation(distinct)[:_FITTED_ROWS]]
        # On all those rows, choosing the first centres would take longer than all the rest.
        few = fitted[: _SEEDING_ROWS_A_REGION * count].astype(float)
        first = kmeans_plusplus(few, count, random_state=int(rng.integers(2**31)))[0]
        nearest = KMeans(count, init=first, max_iter=15).fit(fitted).predict(z)
    _, of_row, sizes = np.unique(nearest, return_inverse=True, return_counts=True)
    branches, x_centres, z_centres = region_branches(of_row, x, z, neighbours)
    order, odds = order_regions(branches)

    is_copy = ~np.isin(np.arange(len(x)), distinct)
    by_centrality = np.lexsort((np.square(x - x_centres[of_row]).sum(1), is_copy, of_row))
    usable = np.maximum(np.bincount(of_row, ~is_copy).astype(int) // 2, 1)
    typical = by_centrality[
        (np.cumsum(sizes) - sizes)[:, None] + np.arange(_TYPICAL_ROWS) % usable[:, None]
    ]
    leaders = np.argsort(-odds, axis=1, kind="stable")
    return Regions(
        of_row=np.argsort(order)[of_row].astype(np.int32),
        share=sizes[order] / len(x),
        typical=typical[order],
        centres=z_centres[order].astype(np.float32),
        spread=(np.bincount(of_row, np.square(z - z_centres[of_row]).sum(1)) / sizes)[order],
        leaders=leaders.astype(np.int16),
        leader_odds=np.take_along_axis(odds, leaders, 1).astype(np.float32),
        extra_size=branches.extra_size[order],
    )


def region_branches(
    of_row: Ints, x: Floats, z: Floats, neighbours: Ints
) -> tuple[Branches, Floats, Floats]:
    """The regions as the prior sees them, and their centres in `x` and in `z`."""
    sizes = np.bincount(of_row)
    members = sparse.csr_array((np.ones(len(x)), (of_row, np.arange(len(x)))))
    centres = members @ x / sizes[:, None], members @ z / sizes[:, None]
    edges = (members @ _graph_within_islands(x, neighbours) @ members.T).toarray()
    return Branches(sizes / len(x), *centres, edges), *centres


def _graph_within_islands(x: Floats, neighbours: Ints) -> sparse.csr_array:
    """The neighbour graph, without the edges between parts that only gaps connect.

    A class with fewer rows than a list has places must list other classes, however far they are.
    """
    lengths = np.sqrt(squared_lengths(x, neighbours))
    in_order = np.sort(lengths)
    # Copies count once, or any step away from them would be a gap.
    rank = np.cumsum(np.diff(in_order, prepend=0) > 0, axis=1)
    near = np.where(rank <= _NEAR, in_order, 0).max(1)
    rows, places = np.nonzero(lengths <= _GAP * np.maximum(near[:, None], near[neighbours]))
    short = sparse.csr_array((np.ones(len(rows)), (rows, neighbours[rows, places])), (len(x),) * 2)
    island = connected_components(short, directed=False)[1]
    graph = neighbour_graph(neighbours).tocoo()
    weights = graph.data * (island[graph.row] == island[graph.col])
    return sparse.csr_array((weights, (graph.row, graph.col)), graph.shape)
