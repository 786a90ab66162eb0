"""The log, folded: the evidence that stands, and the groups that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..records import Answers, Bools, Fix, Ints
from .assignment_lines import AssignmentLines
from .groups import GroupChoices, Groups


@dataclass(frozen=True, eq=False)
class Work:
    """What stood after the event `last_event`, each kind oldest first."""

    answers: Answers = field(default_factory=lambda: Answers.of([]))
    assigned: AssignmentLines = field(default_factory=lambda: AssignmentLines.of([]))
    fixes: Sequence[Fix] = ()
    chosen: GroupChoices = field(default_factory=GroupChoices)
    last_event: int = 0

    @cached_property
    def groups(self) -> Groups:
        return Groups.of(self.assigned, self.fixes, self.chosen)

    @cached_property
    def verdicts(self) -> list[Fix]:
        """Those on whole groups that no later fix has overruled."""
        overruled = {id for fix in self.fixes for id in fix.overruled.tolist()}
        return [each for each in self.fixes if each.is_verdict and each.id not in overruled]

    @cached_property
    def ids(self) -> Ints:
        """Of all its answers, assignments and fixes, in no order, and some more than once."""
        of_fixes = np.array([each.id for each in self.fixes], np.int64)
        return np.concatenate([self.answers.ids, self.assigned.ids, of_fixes])

    def beyond(self, other: "Work") -> "Work":
        """What it has and `other` lacks."""
        is_new = ~np.isin(self.ids, other.ids)
        ends = len(self.answers), len(self.answers) + len(self.assigned)
        of_answers, of_assigned, of_fixes = np.split(is_new, ends)
        fixes = [self.fixes[place] for place in np.flatnonzero(of_fixes).tolist()]
        return Work(self.answers[of_answers], self.assigned[of_assigned], fixes)

    def used_groups(self, after_event: int = 0) -> set[int]:
        """The ids that its assignments and fixes put rows in."""
        assigned = np.unique(self.assigned.groups[self.assigned.ids > after_event])
        return {*assigned.tolist(), *(each.cluster for each in self.fixes if each.id > after_event)}


@dataclass(frozen=True)
class Continuation:
    """How a refinement relates to the version that it goes on from. By default it starts afresh."""

    taken_in: Work = field(default_factory=Work)  # by that version
    is_redraw: bool = True  # the method, the number of clusters or the columns have changed
    has_network: bool = True  # it is no draft, and was trained on the present features
    is_same_training: bool = False  # so its network has learned the answers that it took in
    is_reworded: bool = False  # the codebook has changed
    unused_id: int = 0
    blank: Bools | None = None  # the rows that have nothing to learn from
