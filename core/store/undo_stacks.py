"""Each person's actions: those that undo would take back, and those that redo would do again."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import merge
from types import EllipsisType
from typing import NamedTuple

from ..data.known_labels import is_column
from .data_states import DataState
from .events import Chosen, Event

# Whose actions are meant: one author's, who may have no name, or with `...` anyone's.
Whose = str | None | EllipsisType


class Switch(NamedTuple):
    """A change from one state of the data to another."""

    old: DataState
    new: DataState


@dataclass(eq=False, slots=True)
class Action:
    """One thing that a person did: an event, with those that are its parts."""

    event: Event
    stepped_at: int  # the event that last did, undid or redid it
    shown: int | None  # if it changes the version: the one that was current before that event
    switch: Switch | None
    chosen: Chosen
    given: list[int] = field(default_factory=list)  # the answers and fixes that it brought
    claims: dict[int, bool] = field(default_factory=dict)  # whether it wants each earlier one
    # What it really changed when it was first done.
    added: list[int] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)

    @property
    def id(self) -> int:
        return self.event.id

    @property
    def is_work(self) -> bool:
        """It is about rows. A name, a setting or new data leaves the chance to redo such a one."""
        return self.event.action not in ("choose", "data", "adopt", "repeat")

    @property
    def added_rows(self) -> bool:
        switch = self.switch if self.event.action == "data" else None
        return switch is not None and switch.new.rows > switch.old.rows


class Step(NamedTuple):
    """The last thing that a person did."""

    kind: str  # do, undo or redo
    action: Action
    changed_anything: bool


class UndoStacks:
    def __init__(self) -> None:
        self.last_steps: dict[str | None, Step] = {}
        self._done: dict[str | None, dict[int, Action]] = {}  # by author, in the order last done
        self._undone: dict[Action, str | None] = {}  # with who undid each

    def note(self, step: Step, by: str | None) -> None:
        action = step.action
        done = self._done.setdefault(action.event.by, {})
        done.pop(action.id, None)
        self._undone.pop(action, None)
        if step.kind == "undo":
            self._undone[action] = by
        else:
            done[action.id] = action
        self.last_steps[by] = step

    def end_redo(self, after: Action) -> None:
        by = after.event.by
        if self._undone and not is_column(by):
            self._undone = {
                action: undoer
                for action, undoer in self._undone.items()
                if undoer not in (by, None) or (action.is_work and not after.is_work)
            }

    def done(self, whose: Whose) -> Iterator[Action]:
        """Newest first. Known labels came with the data, so they are not what "anyone" did."""
        people = [by for by in self._done if not is_column(by)] if whose is ... else [whose]
        lines = (reversed(self._done.get(by, {}).values()) for by in people)
        return merge(*lines, key=lambda action: -action.stepped_at)

    def undone(self, whose: Whose) -> Iterator[Action]:
        return (action for action, by in reversed(self._undone.items()) if whose in (..., by))

    def is_done(self, action: Action) -> bool:
        return action.id in self._done.get(action.event.by, ())

    def is_undone(self, action: Action) -> bool:
        return action in self._undone
