"""The nearest-neighbour graph."""

import sys
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from ..caching import while_array_lives
from ..grouping.graph import neighbour_graph
from ..grouping.nearest import exact_search
from ..records import Ints, Progress
from .copies import Copies
from .devices import chunk_rows
from .networks import to_array, to_tensor

_MOST_NEIGHBOURS = 15
_MOST_EXACT_ROWS = 20_000
_PROBED_CELLS = 12
# On macOS and Windows, Faiss's and PyTorch's wheels each bring an OpenMP, and the two clash.
_HAS_FAISS = sys.platform == "linux"

# Takes some rows, and gives the numbers of each one's nearest candidates.
_Search = Callable[[Tensor], Tensor]


def neighbour_lists(x: Tensor, sample: Ints, progress: Progress, kept: Ints | None = None) -> Ints:
    """Each row's neighbours among the rows of the `sample`, where copies share the places.

    The first rows may have `kept` lists. Later rows join the graph by their own.
    """
    sampled = x[to_tensor(sample, x.device)]
    copies = Copies.among(sampled)
    originals = sample[copies.originals]
    if kept is None or kept.shape[1] < _MOST_NEIGHBOURS:
        kept, lists = None, nearest_neighbours(x, originals, progress)
    else:
        asked = np.union1d(np.arange(len(kept), len(x)), originals[copies.sizes > 1])
        lists = np.resize(kept, (len(x), kept.shape[1]))
        lists[asked] = nearest_neighbours(x, originals, progress, asked)
    if 1 < len(originals) < len(sample):
        nearest = np.searchsorted(sample, lists[originals])
        lists[sample] = sample[copies.neighbours(to_array(sampled), nearest)]
    if kept is not None:
        lists[: len(kept)] = kept
    return lists


def nearest_neighbours(
    x: Tensor, searched: Ints, progress: Progress, asked: Ints | None = None
) -> Ints:
    """The neighbours of each row, or of those `asked`, among the `searched`, nearest first."""
    if len(searched) == 1:
        return np.full((len(x), 1), searched[0], np.int32)
    # A small data set has small clusters, and long lists would reach across them.
    count = min(_MOST_NEIGHBOURS, max(2, int(len(searched) ** 0.5) - 1), len(searched) - 1)
    candidates = x[to_tensor(searched, x.device)]
    if _HAS_FAISS and x.device.type == "cpu" and len(searched) > _MOST_EXACT_ROWS:
        search, rows = _approximate(candidates, count + 1), 8192
    else:
        search, rows = _exact(candidates, count + 1), chunk_rows(256, 4096, x.device)
    asked = np.arange(len(x)) if asked is None else asked
    lists = np.empty((len(asked), count), np.int32)
    for start in range(0, len(asked), rows):
        progress("Finding neighbours", start / len(asked))
        chunk = asked[start : start + rows]
        found = searched[to_array(search(x[to_tensor(chunk, x.device)]))]
        lists[start : start + rows] = _without_themselves(found, chunk)
    return lists


def _without_themselves(found: Ints, rows: Ints) -> Ints:
    """Each row's list without that row. One that is not in its own list loses the furthest."""
    is_dropped = found == rows[:, None]
    is_dropped[:, -1] |= ~is_dropped.any(1)
    return np.asarray(found[~is_dropped].reshape(len(rows), -1))


def _exact(candidates: Tensor, count: int) -> _Search:
    return exact_search(candidates, count, lambda values, k: values.topk(k, largest=False).indices)


def _approximate(candidates: Tensor, count: int) -> _Search:
    """Searches only the nearest few of some hundred k-means cells."""
    import faiss

    points, exact = to_array(candidates), _exact(candidates, count)
    index = faiss.index_factory(points.shape[1], f"IVF{len(points) // 140},Flat")
    index.cp.niter, index.cp.max_points_per_centroid, index.nprobe = 8, 40, _PROBED_CELLS
    index.train(points)
    index.add(points)

    def search(rows: Tensor) -> Tensor:
        found = torch.from_numpy(index.search(to_array(rows), count)[1])
        # The cells near these rows hold too few.
        for lonely in torch.split((found < 0).any(1).nonzero()[:, 0], 256):
            found[lonely] = exact(rows[lonely])
        return found

    return search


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

    def draw(self, steps: int, count: int, rng: np.random.Generator, first_new: int = 0) -> Ints:
        """For each step, `count` rows and then their neighbours.

        One draw in four is kept for the rows from `first_new` on.
        """
        lowest = np.where(np.arange(count) % 4, 0, first_new)
        rows = rng.integers(lowest, self._rows, size=(steps, count))
        entries = np.searchsorted(self._cumulative, rows + rng.random(rows.shape))
        partners = self._partners[entries.clip(self._first[rows], self._last[rows])]
        return np.concatenate([rows, partners], axis=1)


@while_array_lives
def edge_sampler(neighbours: Ints) -> EdgeSampler:
    return EdgeSampler(neighbours)
