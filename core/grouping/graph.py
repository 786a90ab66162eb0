"""Lengths and weights for the nearest-neighbour graph."""

import numpy as np
from scipy import sparse

from ..caching import while_array_lives
from ..processor import in_threads
from ..records import Floats, Ints

# Two rows that list each other are of one class far more often than other neighbours are.
MUTUAL_WEIGHT = 3.0
_BLOCK_ROWS = 256  # so that their neighbours stay in the cache


@while_array_lives
def neighbour_graph(neighbours: Ints) -> sparse.csr_array:
    """Symmetric. A neighbour weighs one over its rank, and more if it returns the favour."""
    rows, count = neighbours.shape
    weights = np.tile(1 / np.arange(1, count + 1, dtype=np.float32), rows)
    ends = np.repeat(np.arange(rows, dtype=neighbours.dtype), count), neighbours.ravel()
    listed = sparse.csr_array((weights, ends), (rows, rows))
    graph = listed + listed.T + MUTUAL_WEIGHT * listed.multiply(listed.T).sqrt()
    graph.sum_duplicates()  # now, or SciPy would do it in place while the graph is shared
    return graph


def squared_lengths(points: Floats, neighbours: Ints) -> Floats:
    """From each point to each of its neighbours."""

    def of_block(start: int) -> Floats:
        block = slice(start, start + _BLOCK_ROWS)
        steps = points.take(neighbours[block], axis=0)
        steps -= points[block, None]
        return np.asarray(np.einsum("ijk,ijk->ij", steps, steps))

    return np.concatenate(in_threads(of_block, range(0, len(points), _BLOCK_ROWS)))
