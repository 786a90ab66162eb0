"""Where a refinement starts: the last version as the user's actions leave it, and what is new.

A version keeps two things beside its labels. `suggested` is each row's cluster by the data and the
pairs alone, and `decided_at` is the event at which they last moved it. Fixes and assignments are
played on top of those every time, so withdrawing one leaves no trace of it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..evidence.groups import Groups
from ..evidence.placements import Placements
from ..evidence.work import Continuation, Work
from ..records import (
    ASIDE,
    Answers,
    Bools,
    Clustering,
    Fix,
    Floats,
    Ints,
    ids_in,
)

PLENTY_OF_ANSWERS = 20_000
_SLIGHT_SHARE = 0.001


@dataclass(frozen=True, eq=False)
class Outset:
    """In all its labels, `ASIDE` also stands for a row that has no cluster yet."""

    before: Ints  # the last version's labels
    labels: Ints  # the same, after the actions and retractions since
    suggested: Ints
    decided_at: Ints
    sureness: Floats  # the last version's `membership`
    appended: Bools
    placements: Placements
    answers: Answers  # those that count
    new_answers: Answers
    withdrawn: Answers
    new: Work  # the assignments and fixes that the last version lacks
    retracted: Work  # and those that it has, and that no longer stand
    is_redraw: bool
    is_reworded: bool
    last_event: int
    unused_id: int

    @classmethod
    def of(cls, previous: Clustering | None, work: Work, since: Continuation, rows: int) -> Self:
        taken_in = since.taken_in
        placements = Placements(work, rows, since.blank)
        answers = placements.usable(work.answers)
        answers_then = Placements(taken_in, rows, since.blank).usable(taken_in.answers)
        new, retracted = _said_of_rows(work.beyond(taken_in)), _said_of_rows(taken_in.beyond(work))

        before, suggested = np.full((2, rows), ASIDE)
        decided_at, sureness = np.zeros(rows, np.int64), np.zeros(rows, np.float32)
        old = slice(0 if previous is None else len(previous.labels))
        if previous is not None:
            saved = previous.grouping or {}  # an adopted version has none
            before[old], sureness[old] = previous.labels, previous.membership
            suggested[old] = saved.get("suggested", previous.labels)
            decided_at[old] = saved.get("decided_at", taken_in.last_event)
        for fix in new.fixes:
            decided_at[fix.rows] = 0
            decided_at[fix.peers] = 0
        founded = (work.groups[each.cluster] for each in retracted.fixes if each.founds)
        suggested[np.isin(suggested, [each.id for each in founded if not each.is_shaped])] = ASIDE

        parts = _parts(placements, suggested, decided_at)
        bare = np.where(placements.is_pinned, placements.pinned.group, parts)
        labels = work.groups.surviving(before)
        is_redone = ~np.isin(labels, [*ids_in(bare), *work.groups.listed_ids])
        is_redone[np.r_[new.assigned.rows, retracted.assigned.rows]] = True
        # The end of a lock moves no row.
        redone = [each for each in new.fixes if each.places or not each.is_about_lock]
        for fix in redone + [each for each in retracted.fixes if not each.is_about_lock]:
            is_redone[np.r_[fix.rows, fix.peers]] = True
        labels = placements.without_intruders(np.where(is_redone, bare, labels))
        return cls(
            before=before,
            labels=np.where(placements.aside, ASIDE, labels),
            suggested=suggested,
            decided_at=decided_at,
            sureness=sureness,
            appended=np.arange(rows) >= old.stop,
            placements=placements,
            answers=answers,
            new_answers=answers[~np.isin(answers.ids, answers_then.ids)],
            withdrawn=answers_then[~np.isin(answers_then.ids, work.answers.ids)],
            new=new,
            retracted=retracted,
            is_redraw=since.is_redraw or previous is None or bool(np.all(labels == ASIDE)),
            is_reworded=since.is_reworded,
            last_event=work.last_event,
            unused_id=max(since.unused_id, int(max(before.max(), suggested.max())) + 1),
        )

    @property
    def groups(self) -> Groups:
        return self.placements.work.groups

    @cached_property
    def ids(self) -> Ints:
        """Of the clusters that have rows."""
        return ids_in(self.labels)

    @cached_property
    def vouched(self) -> set[int]:
        return {each for each in self.ids.tolist() if self.groups[each].is_vouched}

    @cached_property
    def held(self) -> set[int]:
        return {each for each in self.ids.tolist() if self.groups[each].is_held}

    @cached_property
    def surprising(self) -> Answers:
        """The new answers that the last version's clusters go against."""
        return self.new_answers[~self.new_answers.hold_in(self.labels)]

    @cached_property
    def fixes_to_unlearn(self) -> list[Fix]:
        """The retracted fixes whose rows the pairs have moved since, while they still stood."""
        shaping = (each for each in self.retracted.fixes if each.pins or each.joins or each.founds)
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
        rows = [self.withdrawn.a, self.withdrawn.b, self.retracted.assigned.rows]
        return self._groups_of(np.concatenate(rows + [each.rows for each in self.retracted.fixes]))

    @cached_property
    def groups_with_news(self) -> set[int]:
        """Those in which assignments are to be spread again: none, if the news holds already."""
        rows = self.new.assigned.rows
        old = self.groups.surviving(self.before[rows])
        is_surprising = np.any((old != self.labels[rows]) & (old != ASIDE))
        return self.groups_with_retractions | (self._groups_of(rows) if is_surprising else set())

    def parts(self, suggested: Ints, decided_at: Ints) -> Ints:
        """Each row's cluster after the fixes, but before any assignment."""
        return _parts(self.placements, suggested, decided_at)

    def _groups_of(self, rows: Ints) -> set[int]:
        """Both before and after the actions since."""
        old = self.groups.surviving(self.before[rows])
        return {*old.tolist(), *self.labels[rows].tolist()} - {ASIDE}


def _parts(placements: Placements, suggested: Ints, decided_at: Ints) -> Ints:
    claimed, surviving = placements.claimed, placements.work.groups.surviving(suggested)
    parts = np.where(claimed.event > decided_at, claimed.group, surviving)
    return np.where(placements.aside, ASIDE, placements.without_intruders(parts))


def _said_of_rows(work: Work) -> Work:
    return Work(assigned=work.assigned[work.assigned.decided], fixes=work.fixes)
