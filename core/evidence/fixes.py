"""What the standing fixes and assignments add up to, for each row.

Both come down to "this row is in that group". A row that the user picked is *pinned*, and stays.
A row that came along with a whole cluster is only *claimed*, so later answers may still move it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..data.known_labels import is_column
from ..records import ASIDE, Answers, Bools, Fix, Ints, person_code

_PINNING = ("group", "move", "new", "assign")


class Placed(NamedTuple):
    """One entry a row."""

    group: Ints  # or `ASIDE`, for none
    event: Ints  # of the action that put it there, or 0


@dataclass(frozen=True, eq=False)
class Fixes:
    standing: Sequence[Fix]  # with the assignments, oldest first
    rows: int  # in the project
    blank: Bools | None = None  # rows that count as set aside, until the user says otherwise

    @cached_property
    def heirs(self) -> dict[int, int]:
        return merged_into(self.standing)

    @cached_property
    def locks(self) -> list[Fix]:
        locks: list[Fix] = []
        for fix in self.standing:
            if fix.kind in ("lock", "unlock"):
                locks = [lock for lock in locks if not np.isin(lock.rows, fix.rows).any()]
                locks += [fix] * (fix.kind == "lock")
        return locks

    @cached_property
    def aside(self) -> Bools:
        aside = np.zeros(self.rows, bool) if self.blank is None else self.blank.copy()
        for fix in self.standing:
            if fix.kind != "unsure":
                aside[fix.rows] = fix.kind == "aside"
        return aside

    @cached_property
    def locked(self) -> Bools:
        locked = np.zeros(self.rows, bool)
        for lock in self.locks:
            locked[lock.rows] = True
        return locked

    @cached_property
    def settled(self) -> Bools:
        """The rows that no answer can move."""
        return self.aside | self.locked

    @cached_property
    def claimed(self) -> Placed:
        """By fixes alone. An assignment is about its own rows, and not about their cluster."""
        group, event = np.full(self.rows, ASIDE), np.zeros(self.rows, np.int64)
        for fix in self.standing:
            for rows, cluster in () if fix.kind == "assign" else self._claims(fix):
                group[rows], event[rows] = cluster, fix.id
        return Placed(self.surviving(group), event)

    @cached_property
    def pinned(self) -> Placed:
        group, event = np.full(self.rows, ASIDE), np.zeros(self.rows, np.int64)
        for fix in self.standing:
            if fix.kind in _PINNING:
                group[fix.rows], event[fix.rows] = fix.cluster, fix.id
            elif fix.kind in ("merge", "split", "lock"):
                group[fix.rows] = fix.cluster
        group = self.without_intruders(self.surviving(group))
        for lock in self.locks:
            group[lock.rows] = lock.cluster
        is_pinned = (event > 0) & (group != ASIDE) & ~self.aside
        return Placed(np.where(is_pinned, group, ASIDE), event * is_pinned)

    @cached_property
    def assigned(self) -> Bools:
        """The pinned rows that an assignment has placed."""
        return np.isin(self.pinned.event, [e.id for e in self.standing if e.kind == "assign"])

    @cached_property
    def fixed_groups(self) -> set[int]:
        """Those that the user has shaped as a whole."""
        ids = {each.cluster for each in self.standing if not each.is_assignment}
        ids |= {each.source for each in self.standing if each.kind == "split"}
        return {self.heirs.get(each, each) for each in ids} - {ASIDE}

    @cached_property
    def assigned_groups(self) -> set[int]:
        ids = {each.cluster for each in self.standing if each.kind == "assign"}
        return {self.heirs.get(each, each) for each in ids}

    def surviving(self, ids: Ints) -> Ints:
        """A copy, in which each group that was merged away is the one that it is a part of."""
        table = np.append(np.arange(max([ids.max(initial=0), *self.heirs]) + 1), ASIDE)
        table[[*self.heirs]] = [*self.heirs.values()]
        return table[ids]

    def without_intruders(self, labels: Ints) -> Ints:
        """A copy, with no label for a row that may not join its locked cluster. Newer rows may."""
        labels = labels.copy()
        for lock in self.locks:
            older = labels[: lock.size]
            older[(older == lock.cluster) & ~self.locked[: lock.size]] = ASIDE
        return labels

    def usable(self, answers: Answers) -> Answers:
        """Those that still count."""
        moot = (
            self.settled[answers.a] | self.settled[answers.b] | answers.overruled_by(self.standing)
        )
        return answers[answers.decided & ~moot]

    def without_known_labels(self, answers: Answers) -> Answers:
        """Without the pairs that only say again what a column's assignments do."""
        author = np.full(self.rows, -1)
        for each in self.standing:
            if each.kind == "assign" and is_column(each.by):
                author[each.rows] = person_code(each.by)
        return answers[
            (author[answers.a] != answers.people) | (author[answers.b] != answers.people)
        ]

    def _claims(self, fix: Fix) -> Iterator[tuple[Ints, int]]:
        if fix.kind == "aside":
            if self.aside[fix.rows].mean() > 0.5:
                yield fix.peers, ASIDE
        elif fix.kind not in ("back", "unlock", "unsure"):
            yield fix.rows, fix.cluster
            yield fix.peers, fix.source if fix.kind == "split" else fix.cluster


def merged_into(actions: Sequence[Fix]) -> dict[int, int]:
    """For each group that was merged away, the one that it is now a part of."""
    heirs: dict[int, int] = {}
    for merge in actions:
        if merge.kind == "merge" and merge.source != ASIDE:
            gone, kept = (heirs.get(each, each) for each in (merge.source, merge.cluster))
            heirs = {old: kept if new == gone else new for old, new in heirs.items()}
            heirs |= {gone: kept} if gone != kept else {}
    return heirs
