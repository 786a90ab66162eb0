"""Which groups are related, and so might share a parent."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

from ..records import Floats, Ints

_GROUPS_A_PARENT = 3  # at least, on average
_GOOD_ENOUGH = 0.95  # of the best silhouette, which is flat: fewer parents are easier to read
_MOST_CUTS = 40


def related_groups(means: Floats) -> Ints:
    """A number for each group, which its relatives share.

    It is average linkage on the angles between the means, as seen from their own mean. What all
    groups have in common would otherwise hide what some of them have.
    """
    from sklearn.metrics import silhouette_score

    if len(means) < 4:
        return np.arange(len(means))
    distances = np.nan_to_num(pdist(means - means.mean(0), "cosine"), nan=1).clip(min=0)
    merges, square = linkage(distances, "average"), squareform(distances)
    most = max(len(means) // _GROUPS_A_PARENT, 2)
    counts = np.unique(np.linspace(2, most, _MOST_CUTS, dtype=int))
    cuts = [cut for each in counts if (cut := fcluster(merges, each, "maxclust")).max() > 1]
    scores = np.array([silhouette_score(square, cut, metric="precomputed") for cut in cuts])
    if scores.max(initial=0) <= 0:
        return np.arange(len(means))
    return np.asarray(cuts[np.argmax(scores >= _GOOD_ENOUGH * scores.max())], np.int64)
