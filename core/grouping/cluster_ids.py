"""Keeps cluster ids, and so colours, steady from one version to the next."""

from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..records import Clustering, Ints

_LEAST_SHARED = 0.1


def steady_ids(clusters: Ints, count: int, before: Ints | None) -> Ints:
    """An id for each of `count` clusters: that of the earlier one that shares most of its rows.

    Clusters with no such match take new ids, the largest cluster first.
    """
    ids, old_ids = np.full(count, -1), np.empty(0, int)
    if before is not None:
        known = before >= 0
        old_ids = np.flatnonzero(np.bincount(before[known]))
        cells = clusters[known] * len(old_ids) + np.searchsorted(old_ids, before[known])
        shared = np.bincount(cells, minlength=count * len(old_ids)).reshape(count, len(old_ids))
        matched, match = linear_sum_assignment(shared, maximize=True)
        # The matching also pairs off strangers, and a name must not pass between those.
        smaller = np.minimum(shared.sum(1)[matched], shared.sum(0)[match])
        related = shared[matched, match] >= _LEAST_SHARED * smaller
        ids[matched[related]] = old_ids[match[related]]
    by_size = np.argsort(-np.bincount(clusters, minlength=count), kind="stable")
    unmatched = by_size[ids[by_size] < 0]
    ids[unmatched] = old_ids.max(initial=-1) + 1 + np.arange(len(unmatched))
    return ids


def with_steady_ids(clustering: Clustering, before: Ints) -> Clustering:
    """The same clusters, under the ids of their likes in `before`."""
    own, labels = clustering.network["ids"], clustering.labels
    place = np.zeros(own.max() + 1, int)
    place[own] = np.arange(len(own))
    ids = steady_ids(place[labels[labels >= 0]], len(own), before[labels >= 0])
    renamed = np.where(labels >= 0, ids[place[labels]], -1)
    return replace(clustering, labels=renamed, network={**clustering.network, "ids": ids})
