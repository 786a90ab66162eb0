"""The order in which a spot check takes the rows.

Each row has a random priority, and the sample is the rows with the lowest. Rows that are appended
get theirs in the same way, so those that belong in the sample so far come first.
"""

import numpy as np

from ..records import Bools, Floats, Ints


def priorities(seed: int, rows: int) -> Floats:
    """From 0 to 1. More rows leave the earlier ones' as they are, in every release of NumPy."""
    return np.asarray(np.random.PCG64(seed).random_raw(rows) / 2**64)


def passed_over(priority: Floats, is_judged: Bools, batches: Ints) -> Bools:
    """The rows that the sample lacks, since it has gone less far in their batch than in others."""
    reached = np.full(batches.max() + 1, -1.0)
    np.maximum.at(reached, batches[is_judged], priority[is_judged])
    return np.asarray((reached[batches] < priority) & (priority < reached.max()))
