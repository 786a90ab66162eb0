"""Where a refinement starts: the last version as the user's actions leave it, and what is new.

A version keeps two things beside its labels. `suggested` is each row's cluster by the data and the
pairs alone, and `decided_at` is the event at which they last moved it. Fixes and assignments are
played on top of those every time, so withdrawing one leaves no trace of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..evidence.fixes import Fixes
from ..records import (
    ASIDE,
    Answers,
    Bools,
    Clustering,
    Continuation,
    Fix,
    Floats,
    Ints,
    Work,
    ids_in,
)

PLENTY_OF_ANSWERS = 20_000
_SLIGHT_SHARE = 0.001
_SHAPING = ("group", "move", "new", "merge", "split")


@dataclass(frozen=True, eq=False)
class Outset:
    """In all its labels, `ASIDE` also stands for a row that has no cluster yet."""

    before: Ints  # the last version's labels
    labels: Ints  # the same, after the actions and retractions since
    suggested: Ints
    decided_at: Ints
    sureness: Floats  # the last version's `membership`
    appended: Bools
    fixes: Fixes
    answers: Answers  # those that count
    new_answers: Answers
    withdrawn: Answers
    new_actions: Sequence[Fix]
    retracted: Sequence[Fix]
    named: frozenset[int]
    is_redraw: bool
    last_event: int
    unused_id: int

    @classmethod
    def of(cls, previous: Clustering | None, work: Work, since: Continuation, rows: int) -> Self:
        taken_in = since.taken_in
        fixes, fixes_then = (Fixes(each.actions, rows, since.blank) for each in (work, taken_in))
        answers = fixes.without_known_labels(fixes.usable(work.answers))
        answers_then = fixes_then.without_known_labels(fixes_then.usable(taken_in.answers))
        new, retracted = _lacking(work, taken_in), _lacking(taken_in, work)

        before, suggested = np.full((2, rows), ASIDE)
        decided_at, sureness = np.zeros(rows, np.int64), np.zeros(rows, np.float32)
        old = slice(0 if previous is None else len(previous.labels))
        if previous is not None:
            saved = previous.grouping or {}  # an adopted version, or one of format 4, has none
            before[old], sureness[old] = previous.labels, previous.membership
            suggested[old] = saved.get("suggested", previous.labels)
            decided_at[old] = saved.get("decided_at", taken_in.last_event)
        for fix in new:
            decided_at[fix.rows if fix.kind != "assign" else []] = decided_at[fix.peers] = 0
        unfounded = {each.cluster for each in retracted if each.kind in ("new", "split")}
        suggested[np.isin(suggested, [*unfounded - fixes.fixed_groups])] = ASIDE

        pinned = fixes.pinned
        bare = np.where(pinned.event > 0, pinned.group, _parts(fixes, suggested, decided_at))
        labels = fixes.surviving(before)
        is_redone = ~np.isin(labels, ids_in(bare))
        for fix in [*new, *retracted]:
            is_redone[fix.rows] |= fix.kind != "unlock" and (fix.kind != "lock" or fix in new)
            is_redone[fix.peers] = True
        labels = fixes.without_intruders(np.where(is_redone, bare, labels))
        return cls(
            before=before,
            labels=np.where(fixes.aside, ASIDE, labels),
            suggested=suggested,
            decided_at=decided_at,
            sureness=sureness,
            appended=np.arange(rows) >= old.stop,
            fixes=fixes,
            answers=answers,
            new_answers=answers[~np.isin(answers.ids, answers_then.ids)],
            withdrawn=answers_then[~np.isin(answers_then.ids, work.answers.ids)],
            new_actions=new,
            retracted=retracted,
            named=frozenset(since.named),
            is_redraw=since.is_redraw or previous is None or bool(np.all(labels == ASIDE)),
            last_event=work.last_event,
            unused_id=max(since.unused_id, int(max(before.max(), suggested.max())) + 1),
        )

    @cached_property
    def groups(self) -> Ints:
        return ids_in(self.labels)

    @cached_property
    def vouched(self) -> set[int]:
        """The groups that the user has named or shaped as a whole. They keep most of their rows."""
        return (self.fixes.fixed_groups | self.named).intersection(self.groups.tolist())

    @cached_property
    def held(self) -> set[int]:
        """The user's own groups, which only they can end."""
        return self.fixes.assigned_groups.intersection(self.groups.tolist()) | self.vouched

    @cached_property
    def surprising(self) -> Answers:
        """The new answers that the last version's clusters go against."""
        return self.new_answers[~self.new_answers.hold_in(self.labels)]

    @cached_property
    def fixes_to_unlearn(self) -> list[Fix]:
        """The retracted fixes whose rows the pairs have moved since, while they still stood."""
        shaping = (each for each in self.retracted if each.kind in _SHAPING)
        return [each for each in shaping if self.decided_at[each.rows].max() >= each.id]

    @property
    def has_news_of_pairs(self) -> bool:
        """An answer that holds already is none."""
        return bool(len(self.surprising) or len(self.withdrawn) or self.fixes_to_unlearn)

    @property
    def is_news_slight(self) -> bool:
        """Whether it is only a few answers, beside a great many earlier ones."""
        is_few = len(self.surprising) < _SLIGHT_SHARE * len(self.answers)
        is_other = self.is_redraw or len(self.withdrawn) or self.fixes_to_unlearn
        return len(self.answers) > PLENTY_OF_ANSWERS and is_few and not is_other

    @cached_property
    def groups_with_retractions(self) -> set[int]:
        """They may shrink, since what was withdrawn may be how they grew."""
        rows = self.withdrawn.a, self.withdrawn.b, *(each.rows for each in self.retracted)
        return self._groups_of(np.concatenate(rows))

    @cached_property
    def groups_with_news(self) -> set[int]:
        """Those in which assignments are to be spread again: none, if the news holds already."""
        given = [each.rows for each in self.new_actions if each.kind == "assign"]
        rows = np.concatenate([self.withdrawn.a[:0], *given])
        old = self.fixes.surviving(self.before[rows])
        is_surprising = np.any((old != self.labels[rows]) & (old != ASIDE))
        return self.groups_with_retractions | (self._groups_of(rows) if is_surprising else set())

    def parts(self, suggested: Ints, decided_at: Ints) -> Ints:
        """Each row's cluster after the fixes, but before any assignment."""
        return _parts(self.fixes, suggested, decided_at)

    def _groups_of(self, rows: Ints) -> set[int]:
        """Both before and after the actions since."""
        old = self.fixes.surviving(self.before[rows])
        return {*old.tolist(), *self.labels[rows].tolist()} - {ASIDE}


def _parts(fixes: Fixes, suggested: Ints, decided_at: Ints) -> Ints:
    claimed = fixes.claimed
    parts = np.where(claimed.event > decided_at, claimed.group, fixes.surviving(suggested))
    return np.where(fixes.aside, ASIDE, fixes.without_intruders(parts))


def _lacking(work: Work, other: Work) -> list[Fix]:
    ids = {each.id for each in other.actions}
    return [each for each in work.actions if each.id not in ids and each.kind != "unsure"]
