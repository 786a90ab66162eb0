"""Tells a selection from a fair sample of a cluster, where many rows were assigned at once."""

import numpy as np

from ..records import Floats

# The squared distance from the rows' mean to their cluster's, as a share of the cluster's variance.
# For a fair sample it is about one over the number of rows.
_LEAST_OFFSET, _BEYOND_CHANCE = 0.02, 3.0


def stand_for_cluster(picked: Floats, cluster: Floats) -> bool:
    """Rows from one corner of it were picked for being unlike the rest. A single row was not."""
    if len(picked) == 1 or 2 * len(picked) >= len(cluster):
        return True
    offset = np.square(picked.mean(0) - cluster.mean(0)).sum()
    return bool(offset <= cluster.var(0).sum() * max(_LEAST_OFFSET, _BEYOND_CHANCE / len(picked)))
