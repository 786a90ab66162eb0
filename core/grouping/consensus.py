"""One grouping out of many drawn: that which expects to place the most rows rightly."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..records import Floats, Ints

_WEIGHED_PLACES = 20_000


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
    aligned = _matched(numbered, share, groups)
    cells = np.arange(size) * (count + 1) + aligned + 1
    membership = np.bincount(cells.ravel(), minlength=size * (count + 1)).reshape(size, -1)[:, 1:]
    membership = membership / draws
    voted = membership.argmax(1)
    if len(np.unique(voted)) < count:
        regret = membership.max(1, keepdims=True) - membership + (membership == 0)
        keepers, kept = linear_sum_assignment(regret)
        voted[keepers] = kept
    return Consensus(voted, membership, aligned, float(share @ membership[np.arange(size), voted]))


def _matched(numbered: Ints, share: Floats, groups: Ints) -> Ints:
    """Each draw in the numbers of the `groups`, and -1 for a group that is left over."""
    draws, width, count = len(numbered), int(numbered.max()) + 1, int(groups.max()) + 1
    own, shares = numbered + width * np.arange(draws)[:, None], np.tile(share, draws)
    cells, place = np.unique((own * count + groups).ravel(), return_inverse=True)
    (drawn, wanted), shared = np.divmod(cells, count), np.bincount(place, shares)
    sizes = np.bincount(own.ravel(), shares, draws * width)
    # Two that share more than both have elsewhere are matched in any case, and most groups do.
    is_sure = 3 * shared > sizes[drawn] + np.bincount(groups, share)[wanted]
    names, is_free = np.full(draws * width, -1), np.ones((draws, count), bool)
    names[drawn[is_sure]] = wanted[is_sure]
    is_free[drawn[is_sure] // width, wanted[is_sure]] = False
    is_open = ((names < 0) & (sizes > 0)).reshape(draws, width)
    left = np.flatnonzero((names[drawn] < 0) & is_free[drawn // width, wanted])
    rows = (is_open.cumsum(1) - 1).ravel()[drawn[left]]
    columns = (is_free.cumsum(1) - 1)[drawn[left] // width, wanted[left]]
    starts = np.searchsorted(drawn[left], width * np.arange(draws + 1))
    for draw in np.flatnonzero(is_open.any(1) & is_free.any(1)):
        open_groups, free = np.flatnonzero(is_open[draw]), np.flatnonzero(is_free[draw])
        table, part = np.zeros((len(open_groups), len(free))), slice(*starts[draw : draw + 2])
        table[rows[part], columns[part]] = shared[left[part]]
        matched, match = linear_sum_assignment(table, maximize=True)
        names[draw * width + open_groups[matched]] = free[match]
    return np.asarray(names[own])


def best_consensus(groupings: Ints, share: Floats, guesses: list[Ints]) -> Consensus:
    """Improve each guess by voting on a few of the groupings, and the best on all of them."""
    # With more regions, each grouping says more about a guess.
    few = groupings[:: max(groupings.size // _WEIGHED_PLACES, 1)]
    tried = [align(few, share, align(few, share, guess).groups) for guess in guesses]
    best = max(tried, key=lambda consensus: consensus.expected_accuracy)
    return align(groupings, share, best.groups)
