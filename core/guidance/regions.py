"""Cuts the data into a few hundred regions, so that one answer can speak for many rows."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy import sparse

from ..records import Arrays, Floats, Ints
from .graph import neighbour_graph
from .prior import order_regions

_FITTED_ROWS = 20_000
_TYPICAL_ROWS = 8


@dataclass(frozen=True)
class Regions:
    """Numbered from coarse to fine: the first few stand for the most distinct parts of the data."""

    of_row: Ints
    share: Floats  # of all rows
    typical: Ints  # each region's most central rows, repeated to one length
    centres: Floats  # in the starting embedding
    leaders: Ints  # `leaders[i, :i]` are the earlier regions, from the likeliest to share a group
    leader_odds: Floats

    def __len__(self) -> int:
        return len(self.share)

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(**{field.name: arrays[field.name] for field in fields(cls)})

    def arrays(self) -> Arrays:
        return vars(self)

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
    from sklearn.cluster import KMeans
    from sklearn.metrics import pairwise_distances_argmin

    if len(distinct) <= count:
        nearest = pairwise_distances_argmin(x.astype(float), x[distinct].astype(float))
    else:
        kmeans = KMeans(count, n_init=1, max_iter=15, random_state=int(rng.integers(2**31)))
        nearest = kmeans.fit(z[rng.permutation(distinct)[:_FITTED_ROWS]]).predict(z)
    _, of_row, sizes = np.unique(nearest, return_inverse=True, return_counts=True)
    members = sparse.csr_array((np.ones(len(x)), (of_row, np.arange(len(x)))))
    x_centres, z_centres = members @ x / sizes[:, None], members @ z / sizes[:, None]
    edges = (members @ neighbour_graph(neighbours) @ members.T).toarray()
    order, odds = order_regions(sizes / len(x), x_centres, z_centres, edges)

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
        leaders=leaders.astype(np.int16),
        leader_odds=np.take_along_axis(odds, leaders, 1).astype(np.float32),
    )
