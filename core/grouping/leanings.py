"""Each cluster leans, evenly over its rows, to the groups that were named in it.

So one answer speaks for a whole cluster, and a cluster that no answer has reached stays as it is.
"""

import numpy as np
from scipy import ndimage

from ..evidence.assignments import novelty
from ..records import ASIDE, Bools, Floats, Ints
from .outset import Outset

# What a whole cluster's leaning weighs, counted in assignments: once something was assigned in it,
# before that, if the user has named or fixed it, and while what was said of it awaits a check.
_TOUCHED, _UNTOUCHED, _VOUCHED, _WAITING = 0.2, 0.5, 2.0, 3.0
_LEAST_REMAINDER = 0.25  # of a cluster, for its unlabelled rows to stay a cluster
_ONLY_STRAYS = 0.2
_SMALL_CLUSTER = 20  # rows. So few say little of a density.
_LEEWAY = 1.0  # in standard deviations of a cluster's count of labels


class Leanings:
    """The clusters are among the groups, and both go by their places in `ids`.

    `rows` are the assigned ones, each with its entry in `groups`.
    """

    def __init__(self, parts: Ints, ids: Ints, outset: Outset, rows: Ints, groups: Ints) -> None:
        self._count, self._groups = len(ids), groups
        self._part = np.where(parts == ASIDE, len(ids), np.searchsorted(ids, parts))
        self._assigned_in = self._part[rows]
        self._sizes = np.bincount(self._part, minlength=len(ids) + 1).clip(min=1)
        self._held, self._vouched = (
            np.append(np.isin(ids, [*each]), False) for each in (outset.held, outset.vouched)
        )

    def of_rows(
        self, weights: Floats, is_confirmed: Bools, trust: float, is_count_fixed: bool
    ) -> Floats:
        """`(rows, groups)`. With `trust`, each assignment adds so much to its cluster's weight."""
        votes, parts = self._votes(weights), self._assigned_in
        is_touched = votes.any(1)
        is_new = 1.0 if is_count_fixed else novelty(votes.argmax(1)[is_touched])
        weight = np.where(is_touched, _TOUCHED, _UNTOUCHED * np.where(self._held, 1, is_new**2))
        weight += trust * votes.sum(1)
        # Whoever assigns rows to a cluster from elsewhere takes that cluster for the group.
        own = (~is_touched | (self._held & (np.append(votes.diagonal(), 0) == 0))).astype(float)
        own[self._vouched], weight[self._vouched] = _VOUCHED, weight[self._vouched] + _VOUCHED
        waiting = np.setdiff1d(parts, parts[is_confirmed | (parts == self._groups)])
        votes[waiting], own[waiting], weight[waiting] = 0, 1, _WAITING
        votes[:-1] += np.diag(own[:-1])
        leanings = votes * (weight / self._sizes / votes.sum(1).clip(min=1e-9))[:, None]
        return np.asarray(leanings.astype(np.float32)[self._part])

    def left_out(self, rows: Ints, in_force: Bools, trust: float) -> Floats:
        """`(rows, groups)`: the leaning at each, less its own assignment if that is in force."""
        votes = self._votes(np.ones(len(self._groups)))
        votes[:-1] += np.diag(_VOUCHED * self._vouched[:-1])
        left = votes[part := self._part[rows]]
        left[in_force, self._groups] -= 1
        weight = np.where(self._vouched, _VOUCHED, _TOUCHED)[part] + trust * left.sum(1)
        return np.asarray(left * (weight / self._sizes[part] / left.sum(1).clip(min=1))[:, None])

    def unlabelled_rows(self, heard: Floats, density: Floats, is_sampled: Bools) -> Ints:
        """The rows of classes that have no labels, where only some classes were labelled in bulk.

        An assigned row stands for one over its group's `density` of rows. What that leaves of a
        cluster is unlabelled, and is taken to be the rows that hear the least.
        """
        if not is_sampled.any():
            return np.empty(0, np.int64)
        groups, parts, sizes = self._groups, self._part, self._sizes
        densest = (self._votes(np.ones(len(groups))) / (sizes[:, None] + _SMALL_CLUSTER)).max(0)
        usual = np.fmax(ndimage.median(density, groups, np.arange(self._count)), densest)[groups]
        explained = np.bincount(self._assigned_in, 1 / usual, len(sizes))
        by_chance = np.sqrt(np.bincount(self._assigned_in, usual**-2.0, len(sizes)))
        is_short = explained + _LEEWAY * by_chance < (1 - _LEAST_REMAINDER) * sizes
        left = np.where(explained < _ONLY_STRAYS * sizes, sizes, is_short * (sizes - explained))
        order = np.lexsort((heard, parts))
        rank = np.arange(len(order)) - np.searchsorted(parts[order], parts[order])
        return np.asarray(order[(rank < left[parts[order]]) & (parts[order] < self._count)])

    def _votes(self, weights: Floats) -> Floats:
        """With a last row for the rows that are in no cluster."""
        votes = np.zeros((self._count + 1, self._count))
        np.add.at(votes, (self._assigned_in, self._groups), weights)
        return votes
