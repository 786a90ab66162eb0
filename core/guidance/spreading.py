"""From regions back to rows."""

import numpy as np

from ..records import Floats, Ints
from .consensus import Consensus
from .regions import Regions, neighbour_graph

ROUNDS = 4


def row_membership(regions: Regions, consensus: Consensus, neighbours: Ints) -> Floats:
    """Each region's membership, spread over the graph, which knows the borders better."""
    count = consensus.membership.shape[1]
    decided = 0.9 * consensus.membership + 0.1 * np.eye(count)[consensus.groups]
    membership = decided.astype(np.float32)[regions.of_row]
    # Where regions are single rows there is no border to mend, and spreading would only blur.
    if len(regions.of_row) > 2 * len(regions):
        graph = neighbour_graph(neighbours)
        for _ in range(ROUNDS):
            membership = graph @ membership
            membership /= membership.sum(1, keepdims=True)
    return np.asarray(membership / membership.sum(1, keepdims=True))
