"""Exact nearest neighbours, for the grouping, the map and the model's neighbour graph."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from ..processor import in_threads
from ..records import Bools, Floats, Ints

_CHUNK_VALUES, _LEAST_CHUNK_ROWS = 2**19, 128  # so that a chunk's distances stay in the cache


def nearest(asked: Floats, among: Floats, count: int) -> Ints:
    """`(asked, count)`: the places of each point's nearest ones, in order."""
    rows = max(_CHUNK_VALUES // len(among), _LEAST_CHUNK_ROWS)
    chunks = np.split(asked, range(rows, len(asked), rows))
    return np.concatenate(in_threads(exact_search(among, count, _quickly_smallest), chunks))


def exact_search(among: Any, count: int, select: Callable[[Any, int], Any]) -> Callable[[Any], Any]:
    """Gives `nearest` for one chunk of points at a time, as NumPy arrays or as PyTorch tensors.

    `select` does for that kind of array what `smallest` does.
    """
    norms, doubled = (among * among).sum(1), -2 * among.T

    def search(asked: Any) -> Any:
        distances = asked @ doubled  # squared, and without the asked point's own norm
        distances += norms
        return select(distances, count)

    return search


def smallest(values: Floats, count: int) -> Ints:
    """The places of each row's smallest values, in order."""
    if count == 1:  # many times quicker
        return np.asarray(values.argmin(1, keepdims=True))
    places = np.argpartition(values, count - 1, axis=1)[:, :count]
    order = np.argsort(np.take_along_axis(values, places, 1), axis=1, kind="stable")
    return np.take_along_axis(places, order, 1)


def _quickly_smallest(values: Floats, count: int) -> Ints:
    """As `smallest`, but quicker on long rows, and with ties in any order.

    It deals the columns into piles. The smallest values lie in the `count` piles with the smallest
    minima, or in the few columns that are left over.
    """
    rows, columns = values.shape
    depth = int((columns / count) ** 0.5 / 1.5)
    if count == 1 or depth < 3:
        return smallest(values, count)
    piles = columns // depth
    minima = values[:, : depth * piles].reshape(rows, depth, piles).min(1)
    best = np.argpartition(minima, count - 1, axis=1)[:, :count]
    in_best = (best[:, None] + piles * np.arange(depth)[:, None]).reshape(rows, depth * count)
    places = np.c_[in_best, np.tile(np.arange(depth * piles, columns), (rows, 1))]
    return np.take_along_axis(places, smallest(np.take_along_axis(values, places, 1), count), 1)


def sampled(is_wanted: Bools, most: int) -> Ints:
    """Some of the wanted rows, in order. A change to a few of them leaves the rest as they are."""
    order = shuffled_rows(len(is_wanted))
    return np.sort(order[is_wanted[order]][:most])


@lru_cache(2)
def shuffled_rows(count: int) -> Ints:
    """The same order every time. It is shared, and must not be changed."""
    return np.random.default_rng(0).permutation(count)
