"""Looks for groups among new rows that the earlier rows do not have."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..records import Bools, Floats, Ints

_LEAST_ROWS = 5


def new_groups(points: Floats, neighbours: Ints, is_new: Bools) -> list[Ints]:
    """The largest first, and in each the most typical row first."""
    near = neighbours[:, :6]
    rows = np.flatnonzero(is_new & (is_new[near].mean(1) > max(0.6, is_new.mean())))
    ends = np.repeat(np.arange(len(near)), near.shape[1]), near.ravel()
    graph = sparse.csr_array((np.ones(near.size), ends), (len(near), len(near)))
    count, part = connected_components(graph[rows][:, rows], directed=False)
    found = sorted((rows[part == each] for each in range(count)), key=len, reverse=True)
    return [
        each[np.argsort(np.square(points[each] - points[each].mean(0)).sum(1))]
        for each in found
        if len(each) >= _LEAST_ROWS
    ]
