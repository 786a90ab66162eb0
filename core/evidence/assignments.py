"""How far each assignment is to be believed, and whose word stands where two people differ."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ..records import Bools, Floats, Ints
from .placements import Placements
from .reliability import PRIOR_ANSWERS, PRIOR_ERROR_RATE

UNKNOWN = 0.3  # the chance of a row's group, where nothing else speaks of the row or the group
_LEAST_CHANCE = 0.005
_SILENCE = 0.1  # of what an assigned row usually hears. With less, the others say little of it.
_USUAL_SURPRISES, _USUAL_OF = 0.1, 10  # the share that mistakes alone explain, and its weight
_MOSTLY, _FEW_REFUTED = 0.6, 0.35
_FEW_CLUSTERS = 4  # so few say nothing of how many a group fills
_NEAR_MISSES = 0.4  # the share of wrong answers that name any one likely other group
_MORE_BELIEVED = 2.0  # as a ratio of error rates


@dataclass(frozen=True)
class AssignedRows:
    """A line for each row of each standing assignment, oldest first."""

    events: Ints
    rows: Ints
    groups: Ints  # after any later merge or split
    people: Ints
    by_column: Bools
    in_force: Bools  # it is what has put its row where it is
    contested: Bools  # it is its author's last word on the row, but someone else has spoken since

    @classmethod
    def of(cls, placements: Placements) -> Self:
        work, pinned = placements.work, placements.pinned
        lines = work.assigned[work.assigned.decided]
        rows = lines.rows
        in_force = pinned.event[rows] == lines.ids
        groups = np.where(in_force, pinned.group[rows], work.groups.surviving(lines.groups))
        _, author = np.unique(lines.people, return_inverse=True)
        _, from_the_end = np.unique((author * placements.rows + rows)[::-1], return_index=True)
        is_last = np.zeros(len(rows), bool)
        is_last[len(rows) - 1 - from_the_end] = True
        contested = is_last & ~in_force & placements.assigned[rows]
        return cls(lines.ids, rows, groups, lines.people, lines.by_column, in_force, contested)

    def __len__(self) -> int:
        return len(self.rows)

    def prevailing(self, error_rates: dict[int, float]) -> Ints:
        """The contested lines whose authors are far more reliable than those who came later."""
        rates = np.array([error_rates.get(each, PRIOR_ERROR_RATE) for each in self.people.tolist()])
        of_the_last = np.zeros(self.rows.max(initial=0) + 1)
        of_the_last[self.rows[self.in_force]] = rates[self.in_force]
        return np.flatnonzero(self.contested & (_MORE_BELIEVED * rates < of_the_last[self.rows]))


def novelty(leaders: Ints) -> float:
    """The chance that a further cluster is a new group, from the leading group of each so far."""
    return float(np.sum(np.unique(leaders, return_counts=True)[1] == 1) + 1) / (len(leaders) + 1)


def unconfirmed(clusters: Ints, groups: Ints, existing: Ints, links: sparse.csr_array) -> Bools:
    """For each assigned row, whether it alone says that its cluster is one with another.

    Where most groups fill a single cluster, that is a surprise, and a mistake would cost a cluster.
    That holds until enough checks have borne such answers out. `existing` has the ids of all the
    clusters. `links` join the assigned rows that are neighbours, as a check and its cause are.
    """
    one, other = sparse.triu(links, 1).nonzero()
    if (np.sum(groups[one] != groups[other]) + 1) / (len(one) + 2) < _FEW_REFUTED:
        return np.zeros(len(groups), bool)
    cells, votes = np.unique(np.c_[clusters, groups], axis=0, return_counts=True)
    cells = cells[np.argsort(-votes, kind="stable")]
    leaders = cells[np.unique(cells[:, 0], return_index=True)[1], 1]
    is_mostly_one_each = novelty(leaders) > _MOSTLY or len(leaders) < _FEW_CLUSTERS
    # A cluster that rows were assigned to from elsewhere is its own group.
    leaders = np.r_[leaders, np.setdiff1d(np.intersect1d(groups, existing), clusters)]
    led, count = np.unique(leaders, return_counts=True)
    _, place, size = np.unique(clusters, return_inverse=True, return_counts=True)
    is_shared = np.isin(groups, led[count > 1])
    return np.asarray((size[place] == 1) & is_shared & is_mostly_one_each)


def belief(chance: Floats, error_rate: Floats | float) -> Floats:
    """That an assignment is right, given the `chance` that everything else gave its group."""
    chance = chance.clip(_LEAST_CHANCE, 1)
    right = (1 - error_rate) * chance
    return np.asarray(right / (right + error_rate * _NEAR_MISSES * (1 - chance)))


def belief_and_error_rates(
    lines: AssignedRows, others: Floats, ids: Ints
) -> tuple[Floats, dict[int, float]]:
    """`others` is `(lines, ids)`: what each line's row hears of each group, but for that line."""
    column = np.searchsorted(ids, lines.groups).clip(max=len(ids) - 1)
    said, total = (
        others[np.arange(len(lines)), column] * (ids[column] == lines.groups),
        others.sum(1),
    )
    known = total / (total + _SILENCE * np.median(total) + 1e-9)
    known *= np.bincount(column, lines.in_force)[column] > lines.in_force  # not for a founding row
    share = said / (total + 1e-12)
    # Where surprises are commoner than mistakes are, the fault is more likely the model's.
    surprises = (known @ (share < 0.25) + _USUAL_SURPRISES * _USUAL_OF) / (known.sum() + _USUAL_OF)
    known *= 1 - max(surprises - _USUAL_SURPRISES, 0)
    chance = known * share + (1 - known) * UNKNOWN

    people, author = np.unique(lines.people, return_inverse=True)
    counted, rates = lines.in_force | lines.contested, np.full(len(people), PRIOR_ERROR_RATE)
    for _ in range(10):
        wrong = np.bincount(author, counted * (1 - belief(chance, rates[author])))
        given = np.bincount(author, counted)
        rates = (wrong + PRIOR_ANSWERS * PRIOR_ERROR_RATE) / (given + PRIOR_ANSWERS)
    return belief(chance, rates[author]), dict(zip(people.tolist(), rates.tolist(), strict=True))
