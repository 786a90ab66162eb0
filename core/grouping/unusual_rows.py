"""Tells which rows of a batch are unlike the known ones, one by one."""

import numpy as np

from ..records import ASIDE, Bools, Floats, Ints
from .nearest import sampled

_USUAL_SHARE = 0.98
_MOST_KNOWN = 5000
_NEAREST = 3
_DISTANCE_WEIGHT = 2.0


def are_unusual(points: Floats, neighbours: Ints, labels: Ints, first: int) -> Bools:
    """For each row from `first` on, whether it stands out more than 98% of the earlier rows do.

    A row stands out by its distance to the nearest earlier rows, and by its share of new
    neighbours beyond the share that is usual in its group, which may have grown.
    """
    known = sampled(labels[:first] != ASIDE, _MOST_KNOWN)
    rows = np.r_[known, first : len(labels)]
    if not len(known) or len(rows) == len(known):
        return np.zeros(len(labels) - first, bool)
    listed = neighbours[rows]
    is_new, weights = listed >= first, np.arange(1, listed.shape[1] + 1) ** -0.5
    share = is_new @ weights / weights.sum()
    places = np.argsort(is_new, axis=1, kind="stable")[:, :_NEAREST]
    earlier = np.take_along_axis(listed, places, 1)
    earlier = np.where(earlier < first, earlier, listed[:, -1:])  # they are at least that far

    usual = np.full(labels.max() + 2, np.median(share[: len(known)]))
    for group in np.unique(labels[known]):
        usual[group] = np.median(share[: len(known)][labels[known] == group])
    share -= usual[np.where(earlier[:, 0] < first, labels[earlier[:, 0]], ASIDE)]
    own = points[rows]
    distance = np.mean([np.square(own - points[each]).sum(1) for each in earlier.T], axis=0)
    distance = np.log(distance + 0.1 * distance[: len(known)].mean() + 1e-6)

    score = _DISTANCE_WEIGHT * distance / max(distance[: len(known)].std(), 0.1)
    score += share / max(share[: len(known)].std(), 0.1)
    usual_score = np.quantile(score[: len(known)], _USUAL_SHARE, method="higher")
    return np.asarray(score[len(known) :] > usual_score + 1e-3)
