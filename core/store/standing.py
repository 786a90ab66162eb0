"""What stands at one point of the log: the fold that all other code reads."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TypeVar

import numpy as np

from ..evidence.assignment_lines import AssignmentLines
from ..evidence.groups import GroupChoices, Groups
from ..evidence.work import Work
from ..records import Answer, Answers, Assignment, Fix, Given, Lines, NewAnswer

_Record = TypeVar("_Record", Answer, Assignment, Fix)
_Lines = TypeVar("_Lines", bound=Lines)
_id = attrgetter("id")


@dataclass(frozen=True, eq=False)
class Standing:
    """`work` is for computing. The lists have the same as records, with their authors and times."""

    work: Work = field(default_factory=Work)
    records: list[Answer] = field(default_factory=list)  # about pairs
    assignments: list[Assignment] = field(default_factory=list)
    manifest: str = ""  # of the data whose rows they name

    @property
    def last_event(self) -> int:
        """Names and settings do not count."""
        return self.work.last_event

    @property
    def arrays(self) -> Answers:
        return self.work.answers

    @property
    def fixes(self) -> Sequence[Fix]:
        return self.work.fixes

    @property
    def groups(self) -> Groups:
        return self.work.groups

    def changed(
        self,
        touched: Collection[int],
        given: Sequence[Given],
        chosen: GroupChoices,
        last_event: int,
        manifest: str,
    ) -> "Standing":
        """Of the `touched` ids, only `given` stand. Whatever is older is not looked at."""
        answers = [each for each in given if isinstance(each, Answer)]
        assignments = [each for each in given if isinstance(each, Assignment)]
        fixes = [each for each in given if isinstance(each, Fix)]
        work = Work(
            _with_lines(self.work.answers, touched, Answers.of(answers)),
            _with_lines(self.work.assigned, touched, AssignmentLines.of(assignments)),
            _with_records([*self.fixes], touched, fixes),
            chosen,
            last_event,
        )
        records = _with_records(self.records, touched, answers)
        return Standing(
            work, records, _with_records(self.assignments, touched, assignments), manifest
        )

    def about(self, pair: Answer | NewAnswer) -> list[Answer]:
        """The answers about the same two rows, in either order."""
        a, b = self.arrays.a, self.arrays.b
        is_about = ((a == pair.a) & (b == pair.b)) | ((a == pair.b) & (b == pair.a))
        return [self.records[place] for place in np.flatnonzero(is_about)]

    def repeated_by(self, new: NewAnswer | Assignment) -> Answer | Assignment | None:
        """What its author has said already to the same effect, if that is still their last word."""
        if isinstance(new, NewAnswer):
            alike = [each for each in self.about(new) if (each.kind, each.by) == (new.kind, new.by)]
            return max(alike, key=attrgetter("insist"), default=None)
        lines = self.work.assigned
        last = int(lines.ids[np.isin(lines.rows, new.rows)].max(initial=0))
        if not last or any(e.id > last and np.isin(e.rows, new.rows).any() for e in self.fixes):
            return None
        old = self.assignments[bisect_left(self.assignments, last, key=_id)]
        is_same = (old.cluster, old.by, old.source) == (new.cluster, new.by, new.source)
        return old if is_same and np.array_equal(old.rows, new.rows) else None


def _with_records(
    old: list[_Record], touched: Collection[int], new: list[_Record]
) -> list[_Record]:
    first = bisect_left(old, min(touched), key=_id) if touched else len(old)
    later = [each for each in old[first:] if each.id not in touched] + new
    return old if first == len(old) and not new else old[:first] + sorted(later, key=_id)


def _with_lines(old: _Lines, touched: Collection[int], new: _Lines) -> _Lines:
    first = int(old.ids.searchsorted(min(touched))) if touched else len(old)
    if first == len(old) and not len(new):
        return old
    later = old[first:]
    later = later[~np.isin(later.ids, [*touched])] + new
    return old[:first] + later[np.argsort(later.ids, kind="stable")]
