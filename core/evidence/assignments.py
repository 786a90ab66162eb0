"""How far each assignment is to be believed, and whose word stands where two people differ."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, softmax

from ..records import Bools, Floats, Ints
from .placements import Placements
from .reliability import PRIOR_ANSWERS, PRIOR_ERROR_RATE

UNKNOWN = 0.3  # the chance of a row's group, where nothing else speaks of the row or the group
_LEAST_CHANCE = 0.005
_SURPRISING = 0.2  # a chance below which an answer goes against the rest
_USUAL_SURPRISES, _USUAL_OF = 0.1, 10  # the share that mistakes alone explain, and its weight
_NEAR_MISSES = 0.4  # the share of wrong answers that name any one likely other group
_MORE_BELIEVED = 2.0  # as a ratio of error rates
# A search or an assistant errs where the model does, so the model's odds count only to this power.
# The log odds of a mistake at even odds are within about a unit of the middle of these.
_SHARED_ERRORS, _OFFSETS = 0.4, np.linspace(-5, 2, 57)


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
    is_checked: Bools  # a person's own word on the row stands
    is_upheld: Bools  # the row is in this line's group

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
        is_checked, is_upheld = placements.sources[rows] == "person", groups == pinned.group[rows]
        said = lines.ids, rows, groups, lines.people, lines.sources
        return cls(*said, in_force, contested, is_checked, is_upheld)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_unread(self) -> Bools:
        """No person has judged the row when it was put there."""
        return np.isin(self.sources, ["selection", "assistant"])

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


def belief_in_unread(lines: AssignedRows, chance: Floats) -> Floats:
    """As `belief`, for the lines of selections and assistants.

    How often an author's are wrong shows in the rows that people have checked since.
    """
    odds = -_SHARED_ERRORS * logit(chance.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE))
    is_telling = lines.is_checked & lines.is_unread
    wrong = expit(odds[is_telling, None] + _OFFSETS)
    likelihoods = np.log(np.where(lines.is_upheld[is_telling, None], 1 - wrong, wrong))
    people, author = np.unique(lines.people, return_inverse=True)
    posterior = np.tile(-np.square(_OFFSETS - _OFFSETS.mean()) / 2, (len(people), 1))
    np.add.at(posterior, author[is_telling], likelihoods)
    offsets = softmax(posterior, axis=1) @ _OFFSETS
    return np.where(lines.is_checked, lines.is_upheld, 1 - expit(odds + offsets[author]))


def belief_and_error_rates(lines: AssignedRows, chance: Floats) -> tuple[Floats, dict[int, float]]:
    """`chance` is that which everything else gave each line's group."""
    is_read, unread = ~lines.is_unread, belief_in_unread(lines, chance)
    # Where surprises are commoner than mistakes are, the fault is more likely the model's.
    surprises = np.sum(is_read & (chance < _SURPRISING)) + _USUAL_SURPRISES * _USUAL_OF
    excess = max(surprises / (is_read.sum() + _USUAL_OF) - _USUAL_SURPRISES, 0)
    chance = chance + excess * (UNKNOWN - chance)
    people, author = np.unique(lines.people, return_inverse=True)
    # A selection's strays say nothing of its author's care.
    counted = (lines.in_force | lines.contested) & (lines.sources != "selection")
    given, rates = np.bincount(author, counted), np.full(len(people), PRIOR_ERROR_RATE)
    for _ in range(10):
        believed = np.where(is_read, belief(chance, rates[author]), unread)
        wrong = np.bincount(author, counted * (1 - believed))
        rates = (wrong + PRIOR_ANSWERS * PRIOR_ERROR_RATE) / (given + PRIOR_ANSWERS)
    return believed, dict(zip(people.tolist(), rates.tolist(), strict=True))
