"""UMAP's graph and its loss (McInnes, Healy and Melville, 2018), for a few thousand points.

umap-learn would compile for over a minute on a new install. So few points can all be moved at
once instead, by Adam, which NumPy does as quickly.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from ..records import Floats, Ints

_A, _B = 0.992, 1.112  # the curve for min_dist=0.3, which leaves room to click
_NEGATIVES_AN_EDGE = 5
_NEGATIVES_A_POINT = 24  # that are drawn in an epoch, and weighted to stand for all of them
_LARGEST_PUSH = 4.0
_MOMENTUM, _MEMORY = 0.5, 0.9
_BISECTIONS = 16


def fuzzy_graph(distances: Floats, neighbours: Ints) -> sparse.csr_array:
    """Symmetric. Each point comes first in its own list, and its weights add up to log₂ of that."""
    size, count = neighbours.shape
    beyond = distances[:, 1:] - distances[:, 1:2]
    beyond = beyond / (beyond[:, -1:] + 1e-12)
    log_width = np.zeros((size, 1))
    for step in 4 * 0.5 ** np.arange(_BISECTIONS):
        weights = np.exp(-beyond / np.exp(log_width))
        log_width += step * np.sign(np.log2(count) - weights.sum(1, keepdims=True))
    ends = np.repeat(np.arange(size), count - 1), neighbours[:, 1:].ravel()
    listed = sparse.csr_array((weights.ravel().clip(min=1e-6), ends), (size, size), np.float32)
    return sparse.csr_array(listed + listed.T - listed.multiply(listed.T))


def optimise(graph: sparse.csr_array, start: Floats, epochs: int, rate: Floats | float) -> Floats:
    """From the `(points, 2)` places `start`. The `rate`, which may differ by point, falls to 0."""
    rng, places = np.random.default_rng(0), np.array(start.T, np.float32, order="C")
    negatives = min(_NEGATIVES_A_POINT, len(start) - 1)
    push_weight = (_NEGATIVES_AN_EDGE * graph.sum(1) / negatives).astype(np.float32)
    mean, square = np.zeros((2, *places.shape), np.float32)
    for epoch in range(1, epochs + 1):
        force = _pull(graph, places) + push_weight * _push(places, negatives, rng)
        mean += (1 - _MOMENTUM) * (force - mean)
        square += (1 - _MEMORY) * (np.square(force).mean(0) - square)
        step = mean / (1 - _MOMENTUM**epoch) / np.sqrt(square / (1 - _MEMORY**epoch) + 1e-8)
        places += step * rate * (1 - (epoch - 1) / epochs)
    return np.ascontiguousarray(places.T)


def _pull(graph: sparse.csr_array, places: Floats) -> Floats:
    """Towards the neighbours. An edge pulls twice, once as each end's."""
    gaps = places.take(graph.indices, 1) - places.repeat(np.diff(graph.indptr), 1)
    squared, power = _squared_and_power(gaps)
    gaps *= graph.data * (4 * _B) * power / (squared * (1 + power))
    return np.add.reduceat(gaps, graph.indptr[:-1], 1)


def _push(places: Floats, negatives: int, rng: np.random.Generator) -> Floats:
    """Away from random others: those that follow a point in a shuffled circle."""
    order = rng.permutation(places.shape[1])
    circle = places.take(np.r_[order, order[:negatives]], 1)
    windows = sliding_window_view(circle, len(order), 1)
    gaps = windows[:, :1] - windows[:, 1:]
    squared, power = _squared_and_power(gaps)
    gaps *= 2 * _B / ((0.001 + squared) * (1 + power))
    pushes = np.empty_like(places)
    pushes[:, order] = gaps.clip(-_LARGEST_PUSH, _LARGEST_PUSH, out=gaps).sum(1)
    return pushes


def _squared_and_power(gaps: Floats) -> tuple[Floats, Floats]:
    """d², and a·d^2b. A logarithm and an exponential take less time than a power."""
    squared = np.square(gaps[0]) + np.square(gaps[1]) + 1e-9
    return squared, _A * np.exp(_B * np.log(squared))
