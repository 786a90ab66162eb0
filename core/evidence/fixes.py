"""What the standing fixes add up to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..records import ASIDE, Answers, Bools, Fix, Ints

# Those that say where rows belong.
PLACING = ("group", "move", "new", "merge", "split", "lock")
_SWALLOWED = 0.9  # a cluster that loses this share of its rows is gone


@dataclass(frozen=True)
class Fixes:
    standing: Sequence[Fix]  # oldest first
    rows: int  # in the project

    @cached_property
    def locks(self) -> list[Fix]:
        locks: list[Fix] = []
        for fix in self.standing:
            if fix.kind in ("lock", "unlock"):
                locks = [lock for lock in locks if not np.isin(lock.rows, fix.rows).any()]
                locks += [fix] * (fix.kind == "lock")
        return locks

    @cached_property
    def placing(self) -> list[Fix]:
        """Those in force, without the rows that were set aside since, or the rivals moved since."""
        kept, moved = [], np.zeros(self.rows, bool)
        for fix in reversed(self.standing):
            if fix.kind in PLACING and (fix.kind != "lock" or fix in self.locks):
                rows, peers = (each[~self.aside[each]] for each in (fix.rows, fix.peers))
                rivals = fix.rivals[~(moved | self.aside)[fix.rivals]]
                kept.append(replace(fix, rows=rows, peers=peers, rivals=rivals))
                moved[fix.rows] |= fix.kind != "lock"
        return [fix for fix in reversed(kept) if len(fix.rows)]

    @cached_property
    def aside(self) -> Bools:
        aside = np.zeros(self.rows, bool)
        for fix in self.standing:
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

    def usable(self, answers: Answers) -> Answers:
        """Those that still count in training."""
        moot = (
            self.settled[answers.a] | self.settled[answers.b] | answers.overruled_by(self.standing)
        )
        return answers[answers.decided & ~moot]


def remaining_clusters(labels: Ints, taken: Ints) -> Ints:
    """The ids of the clusters that outlast the loss of these rows."""
    sizes = np.bincount(labels - ASIDE)
    lost = np.bincount(labels[taken] - ASIDE, minlength=len(sizes))
    return np.flatnonzero((lost < _SWALLOWED * sizes)[1:])


def labels_after(labels: Ints, fixes: Sequence[Fix]) -> Ints:
    """What a version's labels become, if these later fixes do just what they say."""
    labels = labels.copy()
    for fix in fixes:
        if fix.kind not in ("lock", "unlock"):
            labels[fix.rows] = ASIDE if fix.kind in ("aside", "back") else fix.cluster
    return labels
