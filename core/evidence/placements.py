"""What the standing fixes and assignments add up to, for each row.

Both come down to "this row is in that group". A row that the user picked is *pinned*, and stays.
A row that came along with a whole cluster is only *claimed*, so later answers may still move it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..records import ASIDE, Answers, Bools, Ints
from .work import Work


class Placed(NamedTuple):
    """One entry a row."""

    group: Ints  # or `ASIDE`, for none
    event: Ints  # of the action that put it there, or 0


@dataclass(frozen=True, eq=False)
class Placements:
    work: Work
    rows: int  # in the project
    blank: Bools | None = None  # rows that count as set aside, until the user says otherwise

    @cached_property
    def aside(self) -> Bools:
        aside = np.zeros(self.rows, bool) if self.blank is None else self.blank.copy()
        assigned_at = self._last_assigned.event
        aside[assigned_at > 0] = False
        for fix in self.work.fixes:
            aside[fix.rows[assigned_at[fix.rows] < fix.id]] = fix.sets_aside
        return aside

    @cached_property
    def locked(self) -> Bools:
        locked = np.zeros(self.rows, bool)
        for lock in self.work.groups.locks:
            locked[lock.rows] = True
        return locked

    @cached_property
    def settled(self) -> Bools:
        """The rows that no answer can move."""
        return self.aside | self.locked

    @cached_property
    def claimed(self) -> Placed:
        """By fixes alone. An assignment is about its own rows, and not about their cluster."""
        group, event = self._nowhere()
        for fix in self.work.fixes:
            if fix.places:
                group[fix.rows], event[fix.rows] = fix.cluster, fix.id
            if fix.places or (fix.sets_aside and self.aside[fix.rows].mean() > 0.5):
                group[fix.peers], event[fix.peers] = fix.cluster_of_peers, fix.id
        return Placed(self.work.groups.surviving(group), event)

    @cached_property
    def pinned(self) -> Placed:
        """A later fix of its whole cluster takes a pinned row along."""
        assigned, groups = self._last_assigned, self.work.groups
        group, event = assigned.group.copy(), assigned.event.copy()
        for fix in (each for each in self.work.fixes if each.places):
            rows = fix.rows[assigned.event[fix.rows] < fix.id]
            group[rows] = fix.cluster
            if fix.pins:
                event[rows] = fix.id
        group = self.without_intruders(groups.surviving(group))
        for lock in groups.locks:
            group[lock.rows] = lock.cluster
        is_pinned = (event > 0) & (group != ASIDE) & ~self.aside
        return Placed(np.where(is_pinned, group, ASIDE), event * is_pinned)

    @cached_property
    def is_pinned(self) -> Bools:
        return self.pinned.event > 0

    @cached_property
    def assigned(self) -> Bools:
        """The pinned rows that an assignment has placed."""
        return np.asarray(self.is_pinned & (self.pinned.event == self._last_assigned.event))

    @cached_property
    def sources(self) -> NDArray[np.str_]:
        """Who has labelled each row: an assignment's `Source`, or else "model"."""
        sources = np.where(self.is_pinned, "selection", "model")
        for fix in (each for each in self.work.fixes if each.pins and len(each.rows) == 1):
            sources[fix.rows[self.pinned.event[fix.rows] == fix.id]] = "person"
        lines = self.work.assigned
        in_force = self.pinned.event[lines.rows] == lines.ids
        sources[lines.rows[in_force]] = lines.sources[in_force]
        return sources

    def without_intruders(self, labels: Ints) -> Ints:
        """A copy, with no label for a row that may not join its locked cluster. Newer rows may."""
        labels = labels.copy()
        for lock in self.work.groups.locks:
            older = labels[: lock.size]
            older[(older == lock.cluster) & ~self.locked[: lock.size]] = ASIDE
        return labels

    def usable(self, answers: Answers) -> Answers:
        """Those that still count."""
        is_moot = self.settled[answers.a] | self.settled[answers.b]
        return answers[answers.decided & ~is_moot & ~answers.overruled_by(self.work.fixes)]

    @cached_property
    def _last_assigned(self) -> Placed:
        """Where a row is indexed several times, NumPy leaves it the last value."""
        lines, last = self.work.assigned, self._nowhere()
        decided = lines.decided & ~self._outranked()
        last.group[lines.rows[decided]] = lines.groups[decided]
        last.event[lines.rows[decided]] = lines.ids[decided]
        return last

    def _outranked(self) -> Bools:
        """An assistant's lines about rows that anyone else has placed, whether before or after."""
        lines, is_placed = self.work.assigned, np.zeros(self.rows, bool)
        by_assistant = lines.sources == "assistant"
        is_placed[lines.rows[lines.decided & ~by_assistant]] = True
        for fix in (each for each in self.work.fixes if each.pins or each.sets_aside):
            is_placed[fix.rows] = True
        return np.asarray(by_assistant & is_placed[lines.rows])

    def _nowhere(self) -> Placed:
        return Placed(np.full(self.rows, ASIDE), np.zeros(self.rows, np.int64))
