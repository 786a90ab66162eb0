"""Exact nearest neighbours among a few thousand points, without PyTorch or scikit-learn."""

from functools import lru_cache

import numpy as np

from ..records import Bools, Floats, Ints

_CHUNK_ROWS = 1024


def nearest(asked: Floats, among: Floats, count: int) -> Ints:
    """`(asked, count)`: the places of each point's nearest ones, in order."""
    norms, places = np.square(among).sum(1), np.empty((len(asked), count), np.int64)
    doubled = -2 * among.T
    for start in range(0, len(asked), _CHUNK_ROWS):
        distances = asked[chunk := slice(start, start + _CHUNK_ROWS)] @ doubled
        distances += norms
        places[chunk] = smallest(distances, count)
    return places


def smallest(values: Floats, count: int) -> Ints:
    """The places of each row's smallest values, in order."""
    if count == 1:  # many times quicker
        return np.asarray(values.argmin(1, keepdims=True))
    places = np.argpartition(values, count - 1, axis=1)[:, :count]
    order = np.argsort(np.take_along_axis(values, places, 1), axis=1, kind="stable")
    return np.take_along_axis(places, order, 1)


def sampled(is_wanted: Bools, most: int) -> Ints:
    """Some of the wanted rows, in order. A change to a few of them leaves the rest as they are."""
    order = shuffled_rows(len(is_wanted))
    return np.sort(order[is_wanted[order]][:most])


@lru_cache(2)
def shuffled_rows(count: int) -> Ints:
    """The same order every time. It is shared, and must not be changed."""
    return np.random.default_rng(0).permutation(count)
