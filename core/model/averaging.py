"""Averages values over each row's neighbours, on the device."""

from typing import Literal

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from ..caching import while_array_lives
from ..grouping.consensus import Consensus
from ..grouping.graph import neighbour_graph
from ..grouping.regions import Regions
from ..records import Floats, Ints
from .networks import to_array, to_tensor

ROUNDS = 8
# Each round, a row gets back this much of its region's verdict, or small groups would wash out.
RESTART = 0.04


def row_membership(
    regions: Regions, consensus: Consensus, neighbours: Ints, device: torch.device
) -> Floats:
    """Each region's membership, spread over the graph, which knows the borders better."""
    count = consensus.membership.shape[1]
    decided = 0.9 * consensus.membership + 0.1 * np.eye(count)[consensus.groups]
    graph = _graph(neighbours, "columns", device)
    membership = to_tensor(decided, graph.device)[to_tensor(regions.of_row, graph.device)]
    # Where regions are single rows there is no border to mend, and spreading would only blur.
    if len(regions.of_row) > 2 * len(regions):
        restart = RESTART * membership
        for _ in range(ROUNDS):
            heard = graph.times(membership)
            membership = heard.mul_((1 - RESTART) / heard.sum(1, keepdim=True)).add_(restart)
    return to_array(membership / membership.sum(1, keepdim=True))


def smoothed(points: Floats, neighbours: Ints, rounds: int, device: torch.device) -> Floats:
    """In each round, every row goes to the weighted mean of its neighbours."""
    graph = _graph(neighbours, "rows", device)
    moved = to_tensor(points, graph.device)
    for _ in range(rounds):
        moved = graph.times(moved)
    return to_array(moved)


class _SparseMatrix:
    """As bags of embeddings, which are several times as quick as SciPy's product."""

    def __init__(self, matrix: sparse.csr_array, device: torch.device) -> None:
        # Older versions of PyTorch have no such bags on Apple's GPU.
        self.device = torch.device("cpu") if device.type == "mps" else device
        self._columns = torch.tensor(matrix.indices, device=self.device)
        self._starts = torch.tensor(matrix.indptr[:-1], device=self.device)
        self._weights = to_tensor(matrix.data, self.device)

    def times(self, values: Tensor) -> Tensor:
        return embedding_bag(
            self._columns, values, self._starts, mode="sum", per_sample_weights=self._weights
        )


@while_array_lives
def _graph(
    neighbours: Ints, adding_to_one: Literal["rows", "columns"], device: torch.device
) -> _SparseMatrix:
    """By columns, a row that many others list speaks less to each."""
    graph = neighbour_graph(neighbours)
    totals = graph.sum(0)
    graph = graph / (totals[:, None] if adding_to_one == "rows" else totals)
    return _SparseMatrix(sparse.csr_array(graph), device)
