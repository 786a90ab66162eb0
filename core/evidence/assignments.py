"""How far each assignment is to be believed, and whose word stands where two people differ."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..records import Bools, Floats, Ints
from .placements import Placements
from .reliability import PRIOR_ANSWERS, PRIOR_ERROR_RATE

UNKNOWN = 0.3  # the chance of a row's group, where nothing else speaks of the row or the group
_LEAST_CHANCE = 0.005
_SURPRISING = 0.2  # a chance below which an answer goes against the rest
_USUAL_SURPRISES, _USUAL_OF = 0.1, 10  # the share that mistakes alone explain, and its weight
_NEAR_MISSES = 0.4  # the share of wrong answers that name any one likely other group
_MORE_BELIEVED = 2.0  # as a ratio of error rates


@dataclass(frozen=True)
class AssignedRows:
    """A line for each row of each standing assignment, oldest first."""

    events: Ints
    rows: Ints
    groups: Ints  # after any later merge or split
    people: Ints
    sources: NDArray[np.str_]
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
        return cls(lines.ids, rows, groups, lines.people, lines.sources, in_force, contested)

    def __len__(self) -> int:
        return len(self.rows)

    def prevailing(self, error_rates: dict[int, float]) -> Ints:
        """The contested lines whose authors are far more reliable than those who came later."""
        rates = np.array([error_rates.get(each, PRIOR_ERROR_RATE) for each in self.people.tolist()])
        of_the_last = np.zeros(self.rows.max(initial=0) + 1)
        of_the_last[self.rows[self.in_force]] = rates[self.in_force]
        may_prevail = self.contested & (self.sources != "assistant")
        return np.flatnonzero(may_prevail & (_MORE_BELIEVED * rates < of_the_last[self.rows]))


def belief(chance: Floats, error_rate: Floats | float) -> Floats:
    """That an assignment is right, given the `chance` that everything else gave its group."""
    chance = chance.clip(_LEAST_CHANCE, 1)
    right = (1 - error_rate) * chance
    return np.asarray(right / (right + error_rate * _NEAR_MISSES * (1 - chance)))


def belief_and_error_rates(lines: AssignedRows, chance: Floats) -> tuple[Floats, dict[int, float]]:
    """`chance` is that which everything else gave each line's group."""
    # Where surprises are commoner than mistakes are, the fault is more likely the model's.
    surprises = (np.sum(chance < _SURPRISING) + _USUAL_SURPRISES * _USUAL_OF) / (
        len(lines) + _USUAL_OF
    )
    chance = chance + max(surprises - _USUAL_SURPRISES, 0) * (UNKNOWN - chance)
    people, author = np.unique(lines.people, return_inverse=True)
    counted, rates = lines.in_force | lines.contested, np.full(len(people), PRIOR_ERROR_RATE)
    for _ in range(10):
        wrong = np.bincount(author, counted * (1 - belief(chance, rates[author])))
        given = np.bincount(author, counted)
        rates = (wrong + PRIOR_ANSWERS * PRIOR_ERROR_RATE) / (given + PRIOR_ANSWERS)
    return belief(chance, rates[author]), dict(zip(people.tolist(), rates.tolist(), strict=True))
