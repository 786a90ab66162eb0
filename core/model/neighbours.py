"""The nearest-neighbour graph."""

import numpy as np
import torch
from torch import Tensor

from ..guidance.graph import neighbour_graph
from ..records import Ints, Progress
from .networks import to_array, to_tensor

_MOST_NEIGHBOURS = 15
# Beyond this many rows, neighbours come from a sample, so that time grows linearly.
_SEARCHED_ROWS = 100_000
_CHUNK_ROWS = 256


def distinct_rows(x: Tensor) -> Ints:
    """The first of each set of rows that are equal but for rounding."""
    return np.sort(np.unique(to_array(x).round(4), axis=0, return_index=True)[1])


def nearest_neighbours(x: Tensor, rng: np.random.Generator, progress: Progress) -> Ints:
    """Each row's neighbours, nearest first. Copies count once, or they would fill the list."""
    searched = np.sort(rng.permutation(distinct_rows(x))[:_SEARCHED_ROWS])
    if len(searched) == 1:
        return np.full((len(x), 1), searched[0], np.int32)
    # A small data set has small clusters, and long lists would reach across them.
    count = min(_MOST_NEIGHBOURS, max(2, int(len(searched) ** 0.5) - 1), len(searched) - 1)
    candidates = x[to_tensor(searched, x.device)]
    norms = candidates.square().sum(1)
    found = []
    for done, chunk in enumerate(torch.split(x, _CHUNK_ROWS)):
        progress("Finding neighbours", done * _CHUNK_ROWS / len(x))
        distances = torch.addmm(norms, chunk, candidates.T, alpha=-2)
        found.append(distances.topk(count + 1, largest=False).indices[:, 1:])
    return np.asarray(searched[to_array(torch.cat(found))], np.int32)


class EdgeSampler:
    """Draws rows evenly, each with one neighbour drawn by its weight in the graph."""

    def __init__(self, neighbours: Ints) -> None:
        graph = neighbour_graph(neighbours)
        self._rows, self._partners = len(neighbours), graph.indices
        self._cumulative = np.cumsum(
            graph.data / np.repeat(graph.sum(1), np.diff(graph.indptr)), dtype=float
        )
        self._last = graph.indptr[1:] - 1
        self._first = graph.indptr[:-1]

    def draw(self, count: int, rng: np.random.Generator) -> Ints:
        """`count` rows, then their neighbours."""
        rows = rng.integers(self._rows, size=count)
        entries = np.searchsorted(self._cumulative, rows + rng.random(count))
        partners = self._partners[entries.clip(self._first[rows], self._last[rows])]
        return np.concatenate([rows, partners])
