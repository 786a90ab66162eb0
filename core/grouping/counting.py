"""A first guess at the number of groups, from the regions' tree alone."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import entr

from ..records import Floats, Ints
from .regions import Regions

# The prior's log odds that two branches are one group. Below the first they are surely apart, and
# above the second they are surely not.
_APART, _TOGETHER = -4.5, 0.9
# Those odds go by shares of the rows, so they rise when data gains further groups of like size.
_USUAL_ROWS, _ODDS_A_LOG_ROW = 12_000, 2.0
# Where classes run into each other, all cuts score alike. This much a log count breaks such a tie.
_COST_OF_MORE = 0.01
# Up to twice that count, too many clusters cost the user less than too few. Each is worth this.
_WORTH_OF_A_CLUSTER = 0.0014
# The share of the neighbour lists that crosses between clusters, for each nat of their entropy.
# Separate classes have under 0.03. Where one cluster has most rows, the others are its fringes, and
# less crossing will do.
_LARGEST_SHARES, _BLURRED_AT_SHARES = (0.4, 0.8), (0.045, 0.01)
# Such data has no number of clusters of its own, and one or two would show the user nothing.
_LEAST_BLURRED_CLUSTERS = 12
_LEAST_ROWS_A_REGION = 3


def is_blurred(regions: Regions, neighbours: Ints) -> bool:
    """Whether the proposed clusters run into each other. With few rows, all lists cross."""
    if len(neighbours) < _LEAST_ROWS_A_REGION * len(regions):
        return False
    clusters = regions.branches(propose_count(regions))[regions.of_row]
    shares = np.bincount(clusters) / len(clusters)
    crossing = np.mean(clusters[neighbours] != clusters[:, None])
    most = np.interp(shares.max(), _LARGEST_SHARES, _BLURRED_AT_SHARES)
    return bool(crossing > most * entr(shares).sum())


def propose_count(regions: Regions) -> int:
    """The cut of the tree with about the best silhouette, among those that the prior allows.

    The silhouette alone would take two far families of many groups for two groups.
    """
    if len(regions) < 6:
        return min(2, len(regions))
    log_odds = np.log(regions.leader_odds[1:, 0].clip(min=1e-30))
    together = _TOGETHER + _ODDS_A_LOG_ROW * np.log(max(len(regions.of_row) / _USUAL_ROWS, 1))
    most = int(np.clip(1 + np.sum(log_odds < together), 2, len(regions) // 2))
    least = int(np.clip(1 + np.sum(log_odds < _APART), 2, most))
    counts, silhouettes = np.arange(least, most + 1), _silhouettes(regions, least, most)
    best = counts[(silhouettes - _COST_OF_MORE * np.log(counts)).argmax()]
    is_near = (best <= counts) & (counts <= 2 * best)
    count = counts[is_near][(silhouettes + _WORTH_OF_A_CLUSTER * counts)[is_near].argmax()]
    return int(max(count, _LEAST_BLURRED_CLUSTERS * regions.is_blurred.item()))


def needs_finer_regions(regions: Regions) -> bool:
    """Whether the proposed count is near the most that so few regions can show."""
    return propose_count(regions) > 0.9 * (len(regions) // 2)


def _silhouettes(regions: Regions, least: int, most: int) -> Floats:
    """The rows' mean silhouette in the embedding, for each count from `least` to `most`."""
    share, spread, one_row = regions.share, regions.spread, 1 / len(regions.of_row)
    distances = cdist(regions.centres, regions.centres, "sqeuclidean") + spread + spread[:, None]
    group, own = regions.branches(most), np.arange(len(regions))
    members = (group[:, None] == np.arange(most)) * share[:, None]
    summed, size, found = np.sqrt(distances) @ members, members.sum(0), []
    for count in range(most, least - 1, -1):
        mean = summed[:, :count] / size[:count]
        others = size[group] - one_row
        inside = summed[own, group] / others.clip(min=one_row)
        mean[own, group] = np.inf
        outside = mean.min(1)
        each = (outside - inside) / np.maximum(inside, outside).clip(min=1e-12)
        found.append(share @ np.where(others > one_row / 2, each, 0))
        last, leader = count - 1, regions.leaders[count - 1, 0]
        summed[:, leader] += summed[:, last]
        size[leader] += size[last]
        group[group == last] = leader
    return np.array(found[::-1])
