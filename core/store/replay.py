"""What stands after the log's events, and what undo and redo would act on.

The events decide what is *wanted*. Of that, only what names rows of the present data *stands*.
The rest waits until its rows are back.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import chain, takewhile

import numpy as np

from ..records import Answer, Fix
from .choices import Choices
from .claims import Claims
from .data_states import DataState
from .effects import Effect, Effects
from .events import STEPS, Event
from .known_pairs import KnownPairs
from .people import People
from .undo_stacks import Action, Step, Switch, UndoStacks, Whose

# Before this format an undo or redo overrode everyone, and each spelling was a person. Its logs
# are read as they were meant, so that the same answers stand.
_FORMAT_WITH_CLAIMS = 5


class Replay:
    """Takes each event once, in order."""

    def __init__(self, data: DataState) -> None:
        self.last_event = 0
        self.data = data
        self.given: dict[int, Answer | Fix] = {}
        self.standing: set[int] = set()
        self.actions: dict[int, Action] = {}  # by each of their events
        self.effects = Effects(self.given, self.standing)
        self.known_pairs = KnownPairs(self.given, self.standing)
        self.people, self.choices, self.stacks = People(), Choices(), UndoStacks()
        self._claims = Claims()
        self._wanted: set[int] = set()
        self._first_ids: dict[int, int] = {}
        # The last row that each of `given` needs, with the batch that this row came in.
        self._needs: dict[int, tuple[int, str | None]] = {}
        self._spelled: dict[int, str | None] = {}  # the author as given, where that differs
        self._overturning: list[tuple[Action, Answer | Fix]] = []  # by another author
        self._switches: dict[int, Switch] = {}
        self._last_new_data = 0

    def take(self, event: Event) -> None:
        self.last_event = event.id
        if (by := self.people.meet(event.by)) != event.by:
            self._spelled[event.id], event = event.by, _with_author(event, by)
        if event.action not in STEPS:
            self._do(event)
        elif event.target is not None:
            self._step(event, self.actions[event.target])

    def next_step(self, step: str, whose: Whose, only_work: bool = False) -> Action | None:
        """The action that an undo or a redo would act on."""
        whose = whose if whose is ... else self.people.spelling(whose)
        actions = self.stacks.done(whose) if step == "undo" else self.stacks.undone(whose)
        action = next((each for each in actions if each.is_work or not only_work), None)
        return action if action and self._can_switch(step, action) else None

    def has_later_work_of_others(self, action: Action) -> bool:
        later = takewhile(lambda each: each.stepped_at > action.id, self.stacks.done(...))
        return any(each.given and each.event.by != action.event.by for each in later)

    def data_in_reach(self) -> set[str]:
        """The manifests that undo, redo or taking out a batch could bring back."""
        recent = (each for event, each in self._switches.items() if event >= self._last_new_data)
        states = [self.data, self.data_before_batch(), *chain.from_iterable(recent)]
        return {each.manifest for each in states if each}

    def data_before_batch(self) -> DataState | None:
        """The state to which the last of the present rows were appended, if the log has it."""
        batch = self.data.batch_of(last := self.data.rows - 1)
        found = (old for old, new in self._switches.values() if new.batch_of(last) == batch)
        return next((each for each in found if each.rows <= last), None)

    def overturned(self) -> list[Answer | Fix]:
        """What someone else has singly retracted or changed."""
        return [
            gone
            for action, gone in self._overturning
            if self.stacks.is_done(action)
            if gone.id not in self.standing and self._has_rows(gone.id)
        ]

    def first_id(self, given: int) -> int:
        """The id that an answer had before any change."""
        return self._first_ids.get(given, given)

    def is_standing_answer(self, event: int) -> bool:
        """About a pair or a row. A fix is none."""
        given = self.given[event] if event in self.standing else None
        return isinstance(given, Answer) or (given is not None and given.is_assignment)

    def is_wanted(self, given: int) -> bool:
        return given in self._wanted

    def withdrawal_of(self, given: int) -> Action | None:
        """The action that keeps it from standing, unless that is an undo."""
        return None if given in self._wanted else self.actions.get(self._claims.newest(given) or 0)

    def standing_by(self, author: str | None) -> list[int]:
        person = self.people.spelling(author)
        return [each for each in self.standing if self.given[each].by == person]

    def names_only_real_rows(self) -> bool:
        """Whether each answer and fix named rows that were there when it was given."""
        return all(
            self._needs[each][1] is not None and _is_in_range(given)
            for each, given in self.given.items()
        )

    def _do(self, event: Event) -> None:
        switch = event.data and Switch(self.data, event.data)
        own = Action(event, event.id, event.shown, switch, {})
        action = self.actions[event.id] = self.actions[event.part_of] if event.part_of else own
        self._switch(event.id, switch)
        if event.action == "data":
            self._last_new_data = event.id
        action.chosen = {**action.chosen, **event.chosen} if event.chosen else action.chosen
        for subject, (old, new) in event.chosen.items():
            self.choices.make(subject, action.id, old, new)
        intent = Effect((), ()) if event.action == "choose" else self._do_work(event, action)
        if action is own:
            self.stacks.end_redo(action)
        # Older formats have no way back from a return that changed no answer.
        is_kept = event.format >= _FORMAT_WITH_CLAIMS and event.action != "retract"
        if action is own and (any(intent) or switch or is_kept):
            self.stacks.note(Step("do", action, True), event.by)

    def _do_work(self, event: Event, action: Action) -> Effect:
        claims, given = self._claims_of(event), [event.id] if event.given else []
        if event.given:
            self._note_given(event, event.given)
        self._claims.lay(action.id, claims)
        intent = self._apply(event.id, [*given, *claims])
        action.claims |= claims
        action.given += given
        action.added += intent.added
        action.removed += intent.removed
        if event.action in ("answer", "retract") and event.target in intent.removed:
            self.known_pairs.note_withdrawal(gone := self.given[event.target or 0], event.id)
            if event.by not in (None, gone.by):
                self._overturning.append((action, gone))
        return intent

    def _note_given(self, event: Event, given: Answer | Fix) -> None:
        row = given.size - 1 if isinstance(given, Fix) else max(given.a, given.b)
        self.given[event.id], self._needs[event.id] = given, (row, self.data.batch_of(row))
        if event.target is not None and isinstance(given, Fix):
            self.effects.restated[event.id] = event.target
        elif event.target is not None:
            self._first_ids[event.id] = self.first_id(event.target)

    def _claims_of(self, event: Event) -> dict[int, bool]:
        target = event.target
        gone: Iterable[int] = ()
        if event.action == "return":
            then = self.effects.restored_by_return(target or 0)
            return {each: each in then for each in then ^ self._wanted}
        if event.action == "answer" and target is not None:
            gone = [target]
        elif event.action == "retract" and target is not None:
            gone = [target, *self.known_pairs.going_with(target)]
        elif event.action == "retract-all" and event.format >= _FORMAT_WITH_CLAIMS:
            person = self.people.spelling(event.whose)
            gone = [each for each, given in self.given.items() if given.by == person]
        elif event.action == "retract-all":
            authors = ((e, self._spelled.get(e, self.given[e].by)) for e in self._wanted)
            gone = [each for each, author in authors if author == event.whose]
        if event.format < _FORMAT_WITH_CLAIMS:
            gone = self._wanted.intersection(gone)
        return dict.fromkeys(gone, False)

    def _step(self, event: Event, action: Action) -> None:
        is_undo, concerned = event.action == "undo", [*action.given, *action.claims]
        values = [*map(self.choices.value, action.chosen)]
        for subject, (old, new) in action.chosen.items():
            self.choices.drop(subject, action.id)
            if not is_undo:
                self.choices.make(subject, action.id, old, new)
        for earlier in (action.id, action.stepped_at):
            self._claims.lift(earlier, concerned)
        if event.format < _FORMAT_WITH_CLAIMS:
            back, gone = (action.removed, action.added)[:: 1 if is_undo else -1]
            self._claims.lift_all(back)
            self._claims.lay(event.id, dict.fromkeys(gone, False))
        elif is_undo:
            self._claims.lay(event.id, dict.fromkeys(action.given, False))
        else:
            self._claims.lay(action.id, action.claims)
        self._switch(event.id, switch := _switch_of(event.action, action))
        is_news = action.event.action != "choose" and any(self._apply(event.id, concerned))
        is_news |= values != [*map(self.choices.value, action.chosen)]
        action.stepped_at, action.shown = event.id, event.shown
        self.stacks.note(
            Step(event.action, action, bool(is_news or switch or event.shown)), event.by
        )

    def _can_switch(self, step: str, action: Action) -> bool:
        """Not once the data has changed again: that would drop the newer rows."""
        switch = _switch_of(step, action)
        return switch is None or (action.id >= self._last_new_data and switch.old == self.data)

    def _switch(self, event: int, switch: Switch | None) -> None:
        if switch:
            self._switches[event], self.data = switch, switch.new

    def _apply(self, event: int, claimed: Collection[int]) -> Effect:
        """Returns what really changed in what is wanted."""
        wanted = {each for each in claimed if self._claims.is_wanted(each)}
        intent = Effect(tuple(wanted - self._wanted), tuple(({*claimed} - wanted) & self._wanted))
        self._wanted.difference_update(intent.removed)
        self._wanted.update(intent.added)
        concerned = {*intent.added, *intent.removed}
        if event in self._switches:
            concerned |= self._wanted
        stand = {each for each in concerned if each in self._wanted and self._has_rows(each)}
        effect = Effect(tuple(stand - self.standing), tuple((concerned - stand) & self.standing))
        self.effects.add(event, effect)
        return intent

    def _has_rows(self, given: int) -> bool:
        row, batch = self._needs[given]
        return batch is not None and self.data.batch_of(row) == batch


def _switch_of(step: str, action: Action) -> Switch | None:
    switch = action.switch
    return Switch(switch.new, switch.old) if switch and step == "undo" else switch


def _with_author(event: Event, by: str | None) -> Event:
    given = event.given
    if given is not None:
        given = replace(given, by=by) if isinstance(given, Fix) else given._replace(by=by)
    return event._replace(by=by, given=given)


def _is_in_range(given: Answer | Fix) -> bool:
    if isinstance(given, Answer):
        return min(given.a, given.b) >= 0
    return bool((np.r_[given.rows, given.peers, given.strays] < given.size).all())
