"""Which groups are related, and so might share a parent."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

from ..records import Floats, Ints

_GROUPS_A_PARENT = 3  # at least, on average
_GOOD_ENOUGH = 0.95  # of the best silhouette, which is flat: fewer parents are easier to read
_MOST_CUTS = 40
_NEAREST = 5


def related_groups(means: Floats) -> Ints:
    """A number for each group, which its relatives share.

    It is average linkage, cut where the silhouette is about at its best.
    """
    from sklearn.metrics import silhouette_score

    if len(means) < 4:
        return np.arange(len(means))
    # As seen from the middle, or what all groups share would hide what some of them do.
    angles = squareform(np.nan_to_num(pdist(means - means.mean(0), "cosine"), nan=1).clip(min=0))
    # Relative to each group's nearest others, since some subjects are divided more finely.
    reach = np.sort(angles)[:, 1 : _NEAREST + 1].mean(1) + 1e-9
    merges = linkage(squareform(angles / np.sqrt(np.outer(reach, reach))), "average")
    most = max(len(means) // _GROUPS_A_PARENT, 2)
    counts = np.unique(np.linspace(2, most, _MOST_CUTS, dtype=int))
    cuts = [cut for each in counts if (cut := fcluster(merges, each, "maxclust")).max() > 1]
    scores = np.array([silhouette_score(angles, cut, metric="precomputed") for cut in cuts])
    if scores.max(initial=0) <= 0:
        return np.arange(len(means))
    return np.asarray(cuts[np.argmax(scores >= _GOOD_ENOUGH * scores.max())], np.int64)
