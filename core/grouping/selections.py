"""Tells a selection on the map from a fair sample, where many rows were assigned at once.

Rows from all over a cluster speak for the whole of it. Rows from one corner were picked for being
unlike the rest, and together say no more of it than one row does.
"""

import numpy as np
from scipy import sparse

from ..evidence.assignments import AssignedRows
from ..records import Floats, Ints

# The squared distance from the rows' mean to their cluster's, as a share of the cluster's variance.
# For a fair sample it is about one over the number of rows.
_LEAST_OFFSET, _BEYOND_CHANCE = 0.04, 3.0


def selection_weights(points: Floats, parts: Ints, lines: AssignedRows) -> Floats:
    """For each line: 1, or for a selection 1 shared among its rows in that cluster."""
    _, part, sizes = np.unique(parts, return_inverse=True, return_counts=True)
    cells = np.c_[lines.events, part[lines.rows]]
    cells, cell, count = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
    if count.max() == 1:
        return np.ones(len(lines))
    centres, own = _means(points, part), cells[:, 1]
    variance = _means(np.square(points).sum(1), part) - np.square(centres).sum(1)
    offset = np.square(_means(points[lines.rows], cell) - centres[own]).sum(1)
    is_corner = offset > variance[own] * np.maximum(_LEAST_OFFSET, _BEYOND_CHANCE / count) + 1e-6
    is_corner &= 2 * count < sizes[own]
    return np.where(is_corner[cell] & ~lines.by_column, 1 / count[cell], 1)


def _means(values: Floats, groups: Ints) -> Floats:
    weights = 1 / np.bincount(groups)[groups]
    return np.asarray(sparse.csr_array((weights, (groups, np.arange(len(groups))))) @ values)
