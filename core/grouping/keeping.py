"""While only fixes come in, the clusters that they do not touch stay as they are.

The groupings are drawn afresh each time. Where they are in doubt, that alone would move rows.
"""

from collections.abc import Sequence

import numpy as np

from ..evidence.fixes import labels_after, remaining_clusters
from ..records import ASIDE, Clustering, Fix, Floats, Ints

_LEAST_HOLD = 0.6
_SURE_TO_JOIN = 0.8


def keep_clusters(membership: Floats, last: Clustering, new_fixes: Sequence[Fix]) -> Floats:
    """The last clusters as the fixes leave them. `membership` decides who follows a selection."""
    if any(fix.kind == "back" and fix.change for fix in new_fixes):
        return membership  # a whole cluster has come back, and must be found again
    labels, drawn = last.labels, membership.argmax(1)
    for fix in new_fixes:
        before, labels = labels, labels_after(labels, [fix])
        if fix.kind in ("group", "move", "new"):
            home = np.bincount(drawn[fix.rows]).argmax()
            sources = np.setdiff1d(before[fix.rows], [fix.cluster, ASIDE])
            sure = membership[:, home] > _SURE_TO_JOIN
            for rest in (labels == source for source in sources):
                # If so many would come along, the selection was the exception.
                if np.sum(sure & rest) < min(np.sum(rest) / 2, len(fix.rows)):
                    labels[sure & rest] = fix.cluster
        if fix.change < (fix.kind == "new"):
            labels[~np.isin(labels, [*remaining_clusters(before, fix.rows), fix.cluster])] = ASIDE
    return _blend(membership, labels, last.confidence.clip(_LEAST_HOLD, 1))


def _blend(membership: Floats, labels: Ints, hold: Floats) -> Floats:
    """Rows without a label go by `membership` alone, through the overlap of the two groupings."""
    rows = np.flatnonzero(labels != ASIDE)
    clusters, own = np.unique(labels[rows], return_inverse=True)
    overlap = np.full((len(clusters), membership.shape[1]), 1e-6)
    np.add.at(overlap, own, membership[rows])
    kept = membership @ (overlap / overlap.sum(0)).T
    kept[rows] *= 1 - hold[rows, None]
    kept[rows, own] += hold[rows]
    return np.asarray(kept, np.float32)
