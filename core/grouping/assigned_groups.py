"""Each row's chance of each group, from the rows that were assigned.

Three things add up. Assignments spread over the neighbour graph. Each cluster leans, evenly over
its rows, to the groups that were named in it, so one answer speaks for a whole cluster. And a
linear model of the groups has its say where the assignments themselves show that it knows better.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import softmax

from ..evidence.assignments import AssignedRows, belief_and_error_rates, novelty, unconfirmed
from ..records import ASIDE, Bools, Floats, Ints
from .diffusion import Space
from .linear_groups import centre_log_odds, logistic_chances
from .outset import Outset
from .selections import selection_weights

# What a whole cluster's leaning weighs, counted in assignments: once something was assigned in it,
# before that, if the user has named or fixed it, and while what was said of it awaits a check.
_TOUCHED, _UNTOUCHED, _VOUCHED, _WAITING = 0.2, 0.5, 2.0, 3.0
# Where rows are labelled densely, as by a column, a cluster with no labels is a group of its own.
# It weighs this share of the labels that it would hold, and so few as that are only strays.
_MISSING_LABELS, _STRAY_LABELS = 0.3, 0.08
_FOLDS = 16
_DOUBTED = 0.5


@dataclass(frozen=True)
class AssignedGroups:
    ids: Ints
    chances: Floats  # (rows, ids)
    heard: Floats  # how much of all assignments reaches each row
    belief: Floats  # the chance that each line of `AssignedRows` is right
    error_rates: dict[int, float]  # by `person_code`

    @classmethod
    def infer(cls, space: Space, parts: Ints, outset: Outset, is_count_fixed: bool) -> Self:
        """`parts` are the clusters that the assignments build on."""
        lines = AssignedRows.of(outset.fixes)
        ids = np.union1d(parts[parts != ASIDE], lines.groups[lines.in_force])
        rows, groups = (
            lines.rows[lines.in_force],
            np.searchsorted(ids, lines.groups[lines.in_force]),
        )
        leanings = _Leanings(parts, ids, outset, is_count_fixed)
        weights = selection_weights(space.points, parts, lines)[lines.in_force]
        is_confirmed = ~unconfirmed(parts[rows], ids[groups], parts, space.graph[rows][:, rows])
        is_confirmed &= weights == 1
        heard = np.zeros((len(parts), len(ids)), np.float32)
        _hear(heard, space, rows, groups, weights, np.unique(groups))

        # Each assignment is judged by what the others say of its row.
        others = heard[lines.rows] + leanings.without_own(lines, rows, groups)
        own = np.flatnonzero(lines.in_force), groups
        others[own] = (others[own] - _own_echo(space, rows, parts, weights)).clip(min=0)
        belief, error_rates = belief_and_error_rates(lines, others, ids)
        if (is_doubted := belief[lines.in_force] < _DOUBTED).any():
            weights[is_doubted] *= belief[lines.in_force][is_doubted]
            _hear(heard, space, rows, groups, weights, np.unique(groups[is_doubted]))

        shares = heard + leanings.of_rows(rows, groups, weights, is_confirmed) + 1e-12
        shares /= shares.sum(1, keepdims=True)
        chances = softmax(np.log(shares + 1e-4) + centre_log_odds(space.points, shares), axis=1)
        foreseen = (others[own] + 1e-9) / (others[own[0]].sum(1) + 1e-9 * len(ids))
        chances = logistic_chances(space.points, rows, groups, foreseen, chances)
        return cls(ids, chances, heard.sum(1), belief, error_rates)


def _hear(
    heard: Floats, space: Space, rows: Ints, groups: Ints, weights: Floats, columns: Ints
) -> None:
    sources = sparse.csc_array((weights, (rows, groups)), heard.shape, np.float32)
    heard[:, columns] = space.spread(sources[:, columns].toarray(order="C"))


def _own_echo(space: Space, rows: Ints, parts: Ints, weights: Floats) -> Floats:
    """What each of these rows hears of itself. Rows of one cluster go in different folds."""
    folds, sources = np.empty(len(rows), int), np.zeros((len(parts), _FOLDS))
    folds[np.argsort(parts[rows], kind="stable")] = np.arange(len(rows)) % _FOLDS
    sources[rows, folds] = weights
    return np.asarray(space.spread(sources)[rows, folds])


class _Leanings:
    """Of each cluster to each group. The clusters are among the groups, under the same numbers."""

    def __init__(self, parts: Ints, ids: Ints, outset: Outset, is_count_fixed: bool) -> None:
        self._count, self._is_count_fixed = len(ids), is_count_fixed
        self._part = np.where(parts == ASIDE, len(ids), np.searchsorted(ids, parts))
        self._sizes = np.bincount(self._part, minlength=len(ids) + 1)[:-1].clip(min=1)
        self._held, self._vouched = (np.isin(ids, [*g]) for g in (outset.held, outset.vouched))

    def of_rows(self, rows: Ints, groups: Ints, weights: Floats, is_confirmed: Bools) -> Floats:
        votes = self._votes(rows, groups, weights)
        own, weight = self._own_votes_and_weight(votes)
        parts = self._part[rows]
        waiting = np.setdiff1d(parts, [*parts[is_confirmed | (parts == groups)], self._count])
        votes[waiting], own[waiting], weight[waiting] = 0, 1, _WAITING
        votes += np.diag(own)
        leanings = votes * (weight / self._sizes / votes.sum(1).clip(min=1e-9))[:, None]
        return np.asarray(np.pad(leanings, ((0, 1), (0, 0))).astype(np.float32)[self._part])

    def without_own(self, lines: AssignedRows, rows: Ints, groups: Ints) -> Floats:
        """`(lines, groups)`: the leaning of each line's cluster, were that line not there."""
        votes = self._votes(rows, groups, np.ones(len(rows)))
        votes += np.diag(self._vouched * votes.sum(1).clip(min=1))
        left = votes[part := self._part[lines.rows].clip(max=self._count - 1)]
        left[lines.in_force, groups] -= 1
        weight = np.where(self._vouched, _VOUCHED, _TOUCHED) / self._sizes
        return np.asarray(left.clip(min=0) * (weight[part] / left.sum(1).clip(min=1))[:, None])

    def _votes(self, rows: Ints, groups: Ints, weights: Floats) -> Floats:
        votes = np.zeros((self._count + 1, self._count))
        np.add.at(votes, (self._part[rows], groups), weights)
        return votes[:-1]

    def _own_votes_and_weight(self, votes: Floats) -> tuple[Floats, Floats]:
        """How far each cluster is a group of its own, and what its leaning weighs in all."""
        density = (votes / self._sizes[:, None]).max(0)
        leader, most = votes.argmax(1), votes.max(1)
        own = _STRAY_LABELS * self._sizes * density[leader] * (most > 0)
        # Whoever assigns rows to a cluster from elsewhere takes that cluster for the group.
        own = np.maximum(own, (most == 0) | (self._held & (votes.diagonal() == 0)))
        is_touched = most > own
        is_new = 1.0 if self._is_count_fixed else novelty(leader[is_touched])
        usual = votes[is_touched].sum() / self._sizes[is_touched].sum().clip(min=1)
        alone = np.maximum(_UNTOUCHED, _MISSING_LABELS * usual * self._sizes)
        weight = np.where(is_touched, _TOUCHED, alone * np.where(self._held, 1, is_new**2))
        own = np.where(self._vouched, np.maximum(own, _VOUCHED), own)
        return own, np.where(self._vouched, np.maximum(weight, _VOUCHED), weight)
