"""One grouping out of many drawn: that which expects to place the most rows rightly."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..records import Floats, Ints


@dataclass(frozen=True)
class Consensus:
    groups: Ints  # of each region
    membership: Floats  # regions by groups; a row falls short of 1 by the chance of another group
    aligned: Ints  # the drawn groupings in these groups' numbers, and -1 for any other group
    expected_accuracy: float


def align(groupings: Ints, share: Floats, groups: Ints) -> Consensus:
    """Match the groups of each of the `(draws, regions)` groupings to `groups`, and take a vote.

    A draw's group numbers mean nothing beside another's, so each is first matched one to one by
    the `share` of rows in common. No group ends empty.
    """
    draws, size = groupings.shape
    count = int(groups.max()) + 1
    founders = np.cumsum(groupings == np.arange(size), axis=1) - 1
    numbered = np.take_along_axis(founders, groupings, axis=1)
    aligned = np.empty_like(numbered)
    for draw, grouping in enumerate(numbered):
        drawn = founders[draw, -1] + 1
        shared = np.bincount(grouping * count + groups, share, drawn * count)
        matched, match = linear_sum_assignment(shared.reshape(drawn, count), maximize=True)
        names = np.full(drawn, -1)
        names[matched] = match
        aligned[draw] = names[grouping]
    cells = np.arange(size) * (count + 1) + aligned + 1
    membership = np.bincount(cells.ravel(), minlength=size * (count + 1)).reshape(size, -1)[:, 1:]
    membership = membership / draws
    voted = membership.argmax(1)
    if len(np.unique(voted)) < count:
        regret = membership.max(1, keepdims=True) - membership + (membership == 0)
        keepers, kept = linear_sum_assignment(regret)
        voted[keepers] = kept
    return Consensus(voted, membership, aligned, float(share @ membership[np.arange(size), voted]))


def best_consensus(groupings: Ints, share: Floats, guesses: list[Ints]) -> Consensus:
    """Improve each guess by voting on a few of the groupings, and the best on all of them."""
    few = groupings[:: max(len(groupings) // 96, 1)]
    tried = [align(few, share, align(few, share, guess).groups) for guess in guesses]
    best = max(tried, key=lambda consensus: consensus.expected_accuracy)
    return align(groupings, share, best.groups)
