"""What stands after the log's events, and what undo and redo would act on.

The events decide what is *wanted*. Of that, only what names rows of the present data *stands*.
The rest waits until its rows are back.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from itertools import chain, takewhile

import numpy as np

from ..data.values import label_key
from ..records import Answer, Assignment, Fix, Given
from .choices import Choices
from .claims import Claims
from .data_states import DataState
from .effects import Effect, Effects
from .events import STEPS, Event
from .people import People
from .undo_stacks import Action, Step, Switch, UndoStacks, Whose


class Replay:
    """Takes each event once, in order."""

    def __init__(self, data: DataState) -> None:
        self.last_event = 0
        self.data = data
        self.given: dict[int, Given] = {}
        self.standing: set[int] = set()
        self.actions: dict[int, Action] = {}  # by each of their events
        self.effects = Effects(self.given, self.standing)
        self.people, self.choices, self.stacks = People(), Choices(), UndoStacks()
        self._claims = Claims()
        self._wanted: set[int] = set()
        self._first_ids: dict[int, int] = {}
        self._names_used: dict[int, set[str]] = defaultdict(set)  # by any assignment to each group
        # The last row that each of `given` needs, with the batch that this row came in.
        self._needs: dict[int, tuple[int, str | None]] = {}
        self._overturning: list[tuple[Action, Given]] = []  # by another author
        self._switches: dict[int, Switch] = {}
        self._last_new_data = 0

    def take(self, event: Event) -> None:
        self.last_event = event.id
        if (by := self.people.meet(event.by)) != event.by:
            event = _with_author(event, by)
        if event.action == "preset":
            self.data = event.data or self.data
            for subject, (_, value) in event.chosen.items():
                self.choices.preset(subject, value)
        elif event.action not in STEPS:
            self._do(event)
        elif event.target is not None:
            self._step(event, self.actions[event.target])

    def next_step(self, step: str, whose: Whose) -> Action | None:
        """The action that an undo or a redo would act on."""
        whose = whose if whose is ... else self.people.spelling(whose)
        actions = self.stacks.done(whose) if step == "undo" else self.stacks.undone(whose)
        action = next(actions, None)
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

    def overturned(self) -> list[Given]:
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

    def is_wanted(self, given: int) -> bool:
        return given in self._wanted

    def withdrawal_of(self, given: int) -> Action | None:
        """The action that keeps it from standing, unless that is an undo."""
        return None if given in self._wanted else self.actions.get(self._claims.newest(given) or 0)

    def given_by(self, author: str | None) -> list[int]:
        """Whether it stands or not."""
        person = self.people.spelling(author)
        return [id for id, given in self.given.items() if given.by == person]

    def claims_to_return(self, event: int) -> dict[int, bool]:
        """Those under which just what stood after that event is wanted."""
        then = self.effects.standing_after(event)
        return {each: each in then for each in sorted(then ^ self._wanted)}

    def can_take_name(self, cluster: int, name: str) -> bool:
        """Whether the id has never gone by another name, even in an assignment since undone."""
        is_renamed = self.choices.value(f"name/{cluster}") is not None
        return not is_renamed and self._names_used[cluster] <= {label_key(name), ""}

    def names_only_real_rows(self) -> bool:
        """Whether each answer and fix named rows that were there when it was given."""
        return all(
            self._needs[each][1] is not None and _is_in_range(given)
            for each, given in self.given.items()
        )

    def _do(self, event: Event) -> None:
        switch = event.data and Switch(self.data, event.data)
        own = Action(event, event.id, event.shown, switch, {})
        action = self.actions[event.part_of] if event.part_of else own
        self.actions[event.id] = action
        self._switch(event.id, switch)
        if event.action == "data":
            self._last_new_data = event.id
        action.chosen = {**action.chosen, **event.chosen} if event.chosen else action.chosen
        for subject, (old, new) in event.chosen.items():
            self.choices.make(subject, action.id, old, new)
        intent = Effect((), ()) if event.action == "choose" else self._do_work(event, action)
        if action is own:
            self.stacks.end_redo(action)
            # Retracting what is undone only keeps a redo from bringing it back.
            if any(intent) or event.action != "retract":
                self.stacks.note(Step("do", action, True), event.by)

    def _do_work(self, event: Event, action: Action) -> Effect:
        given = [event.id] if event.given else []
        if event.given:
            self._note_given(event, event.given)
        self._claims.lay(action.id, event.claims)
        intent = self._apply(event.id, [*given, *event.claims])
        action.claims |= event.claims
        action.given += given
        action.added += intent.added
        action.removed += intent.removed
        if event.action in ("answer", "fix", "retract") and event.by is not None:
            gone = map(self.given.__getitem__, intent.removed)
            self._overturning += [(action, each) for each in gone if each.by != event.by]
        return intent

    def _note_given(self, event: Event, given: Given) -> None:
        row = max(given.a, given.b) if isinstance(given, Answer) else given.size - 1
        self.given[event.id] = given
        self._needs[event.id] = row, self.data.batch_of(row)
        if isinstance(given, Answer) and event.target is not None:
            self._first_ids[event.id] = self.first_id(event.target)
        if isinstance(given, Assignment):
            self._names_used[given.cluster].add(label_key(given.name))

    def _step(self, event: Event, action: Action) -> None:
        is_undo, concerned = event.action == "undo", [*action.given, *action.claims]
        values = [*map(self.choices.value, action.chosen)]
        for subject, (old, new) in action.chosen.items():
            self.choices.drop(subject, action.id)
            if not is_undo:
                self.choices.make(subject, action.id, old, new)
        for earlier in (action.id, action.stepped_at):
            self._claims.lift(earlier, concerned)
        if is_undo:
            self._claims.lay(event.id, dict.fromkeys(action.given, False))
        else:
            self._claims.lay(action.id, action.claims)
        self._claims.lay(event.id, event.claims)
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
        given = given._replace(by=by) if isinstance(given, Answer) else replace(given, by=by)
    return event._replace(by=by, given=given)


def _is_in_range(given: Given) -> bool:
    if isinstance(given, Answer):
        return min(given.a, given.b) >= 0
    rows = np.r_[given.rows, given.peers, given.strays] if isinstance(given, Fix) else given.rows
    return bool((rows < given.size).all())
