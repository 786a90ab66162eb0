"""What stands after the log's events, and what undo and redo would act on.

The events decide what is *wanted*. Of that, only what names rows of the present data *stands*.
The rest waits until its rows are back.
"""

from collections.abc import Collection, Iterable
from itertools import takewhile
from operator import itemgetter
from types import EllipsisType
from typing import NamedTuple

import numpy as np

from ..data.known_labels import is_column
from ..records import Answer, Fix
from .data_states import DataState
from .events import Event
from .known_pairs import KnownPairs

# Whose actions are meant: one author's, who may have no name, or with `...` anyone's.
Whose = str | None | EllipsisType


class Counts(NamedTuple):
    answers: int  # about pairs
    fixes: int
    assigned_rows: int
    decisions: int  # the answers, fixes and assignments that are not "unsure"


class Switch(NamedTuple):
    """A change from one state of the data to another."""

    old: DataState
    new: DataState


class _Effect(NamedTuple):
    added: Collection[int]
    removed: Collection[int]


class Replay:
    """Takes each event once, in order."""

    def __init__(self, data: DataState) -> None:
        self.last_event = 0
        self.data = data
        self.given: dict[int, Answer | Fix] = {}
        self.standing: set[int] = set()
        self.undone: dict[int, str | None] = {}  # with who undid each
        self.known_pairs = KnownPairs(self.given, self.standing)
        self._wanted: set[int] = set()
        # The last row that each of `given` needs, with the batch that this row came in.
        self._needs: dict[int, tuple[int, str | None]] = {}
        # For each author, the actions in force, with the event that last put each in force.
        self._done: dict[str | None, dict[int, int]] = {}
        self._authors: dict[int, str | None] = {}
        self._intents: dict[int, _Effect] = {}  # on what is wanted
        self._effects: dict[int, _Effect] = {}  # on what stands
        self._overturning: dict[int, Answer | Fix] = {}  # by the event of another author
        self._restated: dict[int, int] = {}  # for each migrated known label, one of its pairs
        self._switches: dict[int, Switch] = {}
        self._last_new_data = 0

    def take(self, event: Event) -> None:
        self.last_event, target = event.id, event.target
        targets = () if target is None else (target,)
        if event.data is not None:
            self._switches[event.id], self.data = Switch(self.data, event.data), event.data
        if (given := event.given) is not None:
            row = given.size - 1 if isinstance(given, Fix) else max(given.a, given.b)
            self.given[event.id], self._needs[event.id] = given, (row, self.data.batch_of(row))
        if isinstance(given, Fix):
            if target is not None:
                self._restated[event.id] = target
            self._do(event, (event.id,), ())
        elif given is not None:
            self._do(event, (event.id,), targets)  # an answer's target is the one that it replaces
        elif event.action == "data":
            self._last_new_data = event.id
        elif event.action == "retract" and target is not None:
            self._do(event, (), (target, *self.known_pairs.going_with(target)))
        elif event.action == "retract-all":
            self._do(event, (), [each for each in self._wanted if self._is_by(each, event.whose)])
        elif event.action == "return":
            then = self.restored_by_return(target or 0)
            self._do(event, then - self._wanted, self._wanted - then)
        elif target is not None:
            self._step(event, target)

    def last_done(self, whose: Whose) -> int | None:
        """Known labels came with the data, so they are not what "anyone" did last."""
        people = [by for by in self._done if not is_column(by)] if whose is ... else [whose]
        ends = [next(reversed(line.items())) for by in people if (line := self._done.get(by))]
        last = max(ends, key=itemgetter(1))[0] if ends else None
        return last if self._can_step("undo", last) else None

    def last_undone(self, whose: Whose) -> int | None:
        own = (event for event, by in reversed(self.undone.items()) if whose in (..., by))
        return last if self._can_step("redo", last := next(own, None)) else None

    def switch_of(self, action: str, target: int | None) -> Switch | None:
        """What undoing or redoing that event does to the data."""
        switch = self._switches.get(target or 0)
        return Switch(switch.new, switch.old) if switch and action == "undo" else switch

    def data_in_reach(self) -> set[str]:
        """The manifests that undo or redo could bring back, and the one before the newest data."""
        recent = (each for event, each in self._switches.items() if event >= self._last_new_data)
        return {self.data.manifest, *(state.manifest for each in recent for state in each)}

    def overturned(self) -> list[Answer | Fix]:
        """What someone else has singly retracted or changed."""
        return [
            gone
            for event, gone in self._overturning.items()
            if event in self._done[self._authors[event]]
            if gone.id not in self.standing and self._has_rows(gone.id)
        ]

    def is_wanted(self, given: int) -> bool:
        return given in self._wanted

    def standing_by(self, author: str | None) -> list[int]:
        return [each for each in self.standing if self._is_by(each, author)]

    def standing_after(self, event: int) -> set[int]:
        standing = set(self.standing)
        for later, effect in reversed(self._effects.items()):
            if later <= event:
                break
            standing.difference_update(effect.added)
            standing.update(effect.removed)
        return standing

    def restored_by_return(self, event: int) -> set[int]:
        """A migrated known label is logged late, but goes and comes with its pairs."""
        then = self.standing_after(event)
        return then | {
            each for each, pair in self._restated.items() if each > event and pair in then
        }

    def touched_since(self, event: int) -> set[int]:
        """The answers and fixes that later events have added or removed."""
        later = takewhile(lambda entry: entry[0] > event, reversed(self._effects.items()))
        return {each for _, effect in later for ids in effect for each in ids}

    def counts_after(self, events: Iterable[int]) -> list[Counts]:
        """What stood after each of these events."""
        changes = [
            (event, *(sign * count for count in _counted(self.given[each])))
            for event, effect in self._effects.items()
            for sign, ids in zip((1, -1), effect, strict=True)
            for each in ids
        ]
        table = np.array([(0, *Counts(0, 0, 0, 0)), *changes])
        places = table[:, 0].searchsorted([*events], "right") - 1
        return [Counts(*each) for each in table[:, 1:].cumsum(0)[places].tolist()]

    def names_only_real_rows(self) -> bool:
        """Whether each answer and fix named rows that were there when it was given."""
        return all(
            self._needs[each][1] is not None and _is_in_range(given)
            for each, given in self.given.items()
        )

    def _can_step(self, action: str, target: int | None) -> bool:
        """Not over a return, once the data has changed again: that would drop the newer rows."""
        switch = self.switch_of(action, target)
        return switch is None or ((target or 0) > self._last_new_data and switch.old == self.data)

    def _step(self, event: Event, target: int) -> None:
        added, removed = self._intents[target]
        done, switch = self._done[self._authors[target]], self.switch_of(event.action, target)
        if switch:
            self._switches[event.id], self.data = switch, switch.new
        if event.action == "undo":
            self._apply(event.id, removed, added)
            done.pop(target, None)
            self.undone[target] = event.by
        else:
            self._apply(event.id, added, removed)
            done[target] = event.id
            self.undone.pop(target, None)

    def _do(self, event: Event, added: Collection[int], removed: Collection[int]) -> None:
        self._authors[event.id], done = event.by, self._done.setdefault(event.by, {})
        intent = self._intents[event.id] = self._apply(event.id, added, removed)
        if any(intent) or event.data:
            done[event.id] = event.id
        if (
            event.action in ("answer", "retract")
            and event.target
            and event.target in intent.removed
        ):
            gone = self.given[event.target]
            self.known_pairs.note_withdrawal(gone, event.id)
            if event.by not in (None, gone.by):
                self._overturning[event.id] = gone
        if not is_column(event.by):
            self.undone = {e: by for e, by in self.undone.items() if by not in (event.by, None)}

    def _apply(self, event: int, added: Collection[int], removed: Collection[int]) -> _Effect:
        """Returns what really changed in what is wanted."""
        intent = _Effect(
            tuple(each for each in added if each not in self._wanted),
            tuple(each for each in removed if each in self._wanted),
        )
        self._wanted.difference_update(intent.removed)
        self._wanted.update(intent.added)
        concerned = {*intent.added, *intent.removed}
        if event in self._switches:
            concerned |= self._wanted
        stand = {each for each in concerned if each in self._wanted and self._has_rows(each)}
        effect = _Effect(tuple(stand - self.standing), tuple((concerned - stand) & self.standing))
        self.standing.difference_update(effect.removed)
        self.standing.update(effect.added)
        self._effects[event] = effect
        return intent

    def _has_rows(self, given: int) -> bool:
        row, batch = self._needs[given]
        return batch is not None and self.data.batch_of(row) == batch

    def _is_by(self, given: int, author: str | None) -> bool:
        return self.given[given].by == author


def _counted(given: Answer | Fix) -> Counts:
    decisions = int(given.kind != "unsure")
    if isinstance(given, Answer):
        return Counts(1, 0, 0, decisions)
    if given.is_assignment:
        return Counts(0, 0, decisions * len(given.rows), decisions)
    return Counts(0, 1, 0, 1)


def _is_in_range(given: Answer | Fix) -> bool:
    if isinstance(given, Answer):
        return min(given.a, given.b) >= 0
    return bool((np.r_[given.rows, given.peers, given.strays] < given.size).all())
