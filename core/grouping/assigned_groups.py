"""Each row's chance of each group, from the rows that were assigned.

Three things add up: the assignments' spread over the neighbour graph, the clusters' leanings, and a
linear model of the groups. How far to trust the last two is learned from the assignments
themselves, by foreseeing each from the others.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import softmax

from ..evidence.assignments import AssignedRows, belief_and_error_rates, unconfirmed
from ..records import ASIDE, Floats, Ints
from .diffusion import Space
from .leanings import Leanings
from .linear_groups import centre_log_odds, fit, logistic_chances
from .outset import Outset
from .selections import selection_weights

_TRUSTS = (0.0, 0.3, 1.0, 3.0)
_LEAST_GAIN = 0.04  # in the fit of each assignment, for any trust at all
_DECISIVE = 100
_FOLDS = 16
_DOUBTED = 0.5  # an assignment that is believed less counts only as far as it is believed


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
        lines = AssignedRows.of(outset.placements)
        in_force, rows = lines.in_force, lines.rows[lines.in_force]
        ids = np.union1d(parts[parts != ASIDE], lines.groups[in_force])
        groups = np.searchsorted(ids, lines.groups[in_force])
        weights = selection_weights(space.points, parts, lines)[in_force]
        is_confirmed = ~unconfirmed(parts[rows], ids[groups], parts, space.graph[rows][:, rows])
        is_confirmed &= weights == 1
        heard = np.zeros((len(parts), len(ids)), np.float32)
        _hear(heard, space, rows, groups, weights, np.unique(groups))

        leanings, of_others = Leanings(parts, ids, outset, rows, groups), heard[lines.rows]
        own = np.flatnonzero(in_force), groups
        of_others[own] = (of_others[own] - _own_echo(space, rows, parts, weights)).clip(min=0)
        tried = {
            each: of_others + leanings.left_out(lines.rows, in_force, each) for each in _TRUSTS
        }
        foreseen = {each: _shares(scores)[own] for each, scores in tried.items()}
        trust = max(
            _TRUSTS, key=lambda each: fit(foreseen[each]) - _LEAST_GAIN * (each > 0) * len(rows)
        )
        belief, error_rates = belief_and_error_rates(lines, tried[trust], ids)
        if (is_doubted := belief[in_force] < _DOUBTED).any():
            weights[is_doubted] *= belief[in_force][is_doubted]
            _hear(heard, space, rows, groups, weights, np.unique(groups[is_doubted]))

        scores = heard + leanings.of_rows(weights, is_confirmed, trust, is_count_fixed)
        events = lines.events[in_force]
        is_sampled = (np.bincount(events)[events] > 1) & is_confirmed
        left = leanings.unlabelled_rows(heard.sum(1), of_others[own], is_sampled)
        scores[left, np.searchsorted(ids, parts[left])] += _DECISIVE * scores[left].sum(1)
        shares = _shares(scores)
        chances = softmax(np.log(shares + 1e-4) + centre_log_odds(space.points, shares), axis=1)
        chances = logistic_chances(space.points, rows, groups, foreseen[trust], chances)
        return cls(ids, chances, heard.sum(1), belief, error_rates)


def _shares(scores: Floats) -> Floats:
    return np.asarray((scores + 1e-12) / (scores + 1e-12).sum(1, keepdims=True))


def _hear(
    heard: Floats, space: Space, rows: Ints, groups: Ints, weights: Floats, columns: Ints
) -> None:
    """Fills these `columns` of `heard`."""
    sources = sparse.csc_array((weights, (rows, groups)), heard.shape, np.float32)
    heard[:, columns] = space.spread(sources[:, columns].toarray(order="C"), len(rows))


def _own_echo(space: Space, rows: Ints, parts: Ints, weights: Floats) -> Floats:
    """What each of these rows hears of itself. Rows of one cluster go in different folds."""
    folds, sources = np.empty(len(rows), int), np.zeros((len(parts), _FOLDS))
    folds[np.argsort(parts[rows], kind="stable")] = np.arange(len(rows)) % _FOLDS
    sources[rows, folds] = weights
    return np.asarray(space.spread(sources, len(rows))[rows, folds])
