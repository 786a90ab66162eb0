"""Keeps cluster ids, and so names and colours, with their rows from one version to the next."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..records import ASIDE, Clustering, Ints

_LEAST_SHARED = 0.1


def matching_ids(
    clusters: Ints,
    count: int,
    before: Ints,
    held: Collection[int] = (),
    growing: Collection[int] = (),
) -> Ints:
    """For each of `count` clusters, the id of the earlier one that shares most rows, or `ASIDE`.

    A `held` id goes only to a cluster that is mostly its own rows, so that a name never passes to
    strangers. One that is also `growing` goes wherever most of its rows do.
    """
    known = before != ASIDE
    old_ids, own = np.unique(before[known], return_inverse=True)
    cells = clusters[known] * len(old_ids) + own
    shared = np.bincount(cells, minlength=count * len(old_ids)).reshape(count, len(old_ids))
    new_sizes, old_sizes = shared.sum(1, keepdims=True), shared.sum(0)
    is_held = np.isin(old_ids, [*held])
    takes_over = is_held & np.isin(old_ids, [*growing]) & (2 * shared > old_sizes)
    allowed = shared >= np.maximum(_LEAST_SHARED * np.minimum(new_sizes, old_sizes), 1)
    allowed &= ~is_held | (2 * shared > new_sizes) | takes_over
    worth = allowed * (shared + takes_over * len(before))
    matched, match = linear_sum_assignment(worth, maximize=True)
    ids = np.full(count, ASIDE)
    ids[matched] = np.where(allowed[matched, match], old_ids[match], ASIDE)
    return ids


def with_new_ids(ids: Ints, sizes: Ints, unused_id: int) -> Ints:
    """A copy, in which the clusters without an id have new ones, the largest first."""
    ids, by_size = ids.copy(), np.argsort(-sizes, kind="stable")
    unmatched = by_size[ids[by_size] == ASIDE]
    ids[unmatched] = unused_id + np.arange(len(unmatched))
    return ids


def are_kept(before: Ints, after: Ints, groups: Collection[int]) -> bool:
    """Whether each of `groups` still has most of the rows that it had. Rows may have been added."""
    sizes, kept = (
        np.bincount(before - ASIDE, each) for each in (None, after[: len(before)] == before)
    )
    places = [each - ASIDE for each in groups if each - ASIDE < len(sizes)]
    return bool(np.all((2 * kept[places] > sizes[places]) | (sizes[places] == 0)))


def with_steady_ids(clustering: Clustering, before: Ints, unused_id: int) -> Clustering:
    """The same clusters, under the ids of their likes in `before`."""
    own, labels = clustering.network["ids"], clustering.labels
    place = np.zeros(own.max() + 1, int)
    place[own] = np.arange(len(own))
    clusters = place[labels[labels != ASIDE]]
    ids = matching_ids(clusters, len(own), before[labels != ASIDE])
    ids = with_new_ids(ids, np.bincount(clusters, minlength=len(own)), unused_id)
    renamed = np.where(labels != ASIDE, ids[place[labels]], ASIDE)
    return replace(clustering, labels=renamed, network={**clustering.network, "ids": ids})


def new_id_count(clustering: Clustering, first_new: int) -> int:
    """How many ids it has taken, from `first_new` on."""
    suggested = (clustering.grouping or {}).get("suggested", clustering.labels)
    return max(int(max(suggested.max(), clustering.network["ids"].max())) + 1 - first_new, 0)


def with_new_ids_moved(clustering: Clustering, first_new: int, to: int) -> Clustering:
    """For when someone has founded a group under those ids while it was being trained."""

    def moved(ids: Ints) -> Ints:
        return np.where(ids >= first_new, ids + (to - first_new), ids)

    grouping = clustering.grouping
    with_ids = ("suggested", "sources.ids")
    return replace(
        clustering,
        labels=moved(clustering.labels),
        network={**clustering.network, "ids": moved(clustering.network["ids"])},
        grouping=grouping and {k: moved(v) if k in with_ids else v for k, v in grouping.items()},
    )
