"""A first guess at the number of clusters, before any answer."""

import numpy as np
from scipy.spatial.distance import cdist

from ..records import Floats, Ints
from .regions import Regions


def propose_count(regions: Regions) -> int:
    """The cut of the regions' tree with the best silhouette in the embedding."""
    most = min(int(len(regions.of_row) ** 0.5), len(regions) // 4)
    if most < 2:
        return min(2, len(regions))
    distances = cdist(regions.centres, regions.centres)
    return max(
        range(2, most + 1),
        key=lambda count: _silhouette(distances, regions.share, regions.branches(count)),
    )


def _silhouette(distances: Floats, share: Floats, groups: Ints) -> float:
    """scikit-learn's takes no weights, and regions differ in size."""
    own = groups[:, None] == np.arange(groups.max() + 1)
    weights = own * share[:, None]
    mean_distance = distances @ (weights / weights.sum(0))
    inside, outside = mean_distance[own], np.where(own, np.inf, mean_distance).min(1)
    return float(share @ ((outside - inside) / np.maximum(inside, outside).clip(1e-12)))
