"""Writes one action to the log, inside one transaction."""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..errors import LinkwiseError
from ..records import Answer, Assignment, Fix, NewAnswer, pair_of
from . import choices, data_states, events
from .data_states import DataState, Stage
from .database import note_change
from .replay import Replay
from .standing import Standing
from .undo_stacks import Action

New = NewAnswer | Assignment | Fix


class Author(NamedTuple):
    """Who acts, and the key that makes the action safe to send twice."""

    by: str | None = None
    key: str | None = None
    # From a page, which may lag behind the log. What it says a second time is not stored again.
    in_app: bool = False


class NewData(NamedTuple):
    before: str  # the manifest that it was made from
    manifest: str
    stage: Stage
    dropped_column: str | None  # the author of known labels that it no longer has


class LogWriter:
    """The first event stands for the action, and the later ones are its parts.

    `replay` and `standing()` are as before the action, until a choice or a step is written.
    """

    def __init__(
        self,
        connection: sqlite3.Connection,
        replay: Replay,
        author: Author,
        standing: Callable[[], Standing],
    ) -> None:
        self.standing = standing
        self.replay, self.by = replay, replay.people.spelling(author.by)
        self.id: int | None = None  # of the first event
        self._connection, self._author = connection, author

    def append(self, action: str, **fields: Any) -> int:
        place = {"part_of": self.id} if self.id else {"key": self._author.key}
        event = events.append(self._connection, action, **{"by": self.by} | place | fields)
        self.id = self.id or event
        return event

    def give(self, new: New, replacing: int | None = None) -> int:
        """In the name of the action's author. Returns its id, or that of what it only repeats."""
        self._check_rows([new])
        new = new._replace(by=self.by) if isinstance(new, NewAnswer) else replace(new, by=self.by)
        if self._author.in_app and replacing is None and not isinstance(new, Fix):
            old = self.standing().repeated_by(new)
            if old is not None and not _insists_anew(new, old):
                return old.id
            replacing = None if old is None else old.id
        return self.append_given(new, replacing)

    def give_new(self, new: Sequence[New]) -> int:
        """Each in the name of its own author. Returns how many pairs and assigned rows were new.

        A pair that stands already is passed over, or replaced if only the new one insists.
        """
        self._check_rows(new)
        twins: dict[object, list[Answer]] = defaultdict(list)
        for answer in self.standing().records:
            twins[pair_of(answer), answer.kind, answer.by].append(answer)
        count = 0
        for each in new:
            if not isinstance(each, NewAnswer):
                self.append_given(each)
                count += len(each.rows)
                continue
            alike = twins[pair_of(each), each.kind, each.by]
            twin = max(alike, key=lambda old: old.insist == each.insist, default=None)
            if twin is not None:
                alike.remove(twin)
            if twin is None or _insists_anew(each, twin):
                self.append_given(each, twin and twin.id)
                count += 1
        return count

    def append_given(self, new: New, replacing: int | None = None) -> int:
        """As it is, in the name of its own author."""
        claims = {} if replacing is None else {replacing: False}
        if isinstance(new, NewAnswer):
            return self.append("answer", answer=new, by=new.by, target=replacing, claims=claims)
        event = self.append("fix", by=new.by, target=replacing, claims=claims)
        events.add_rows(self._connection, event, new)
        return event

    def retract(self, ids: Sequence[int]) -> None:
        if ids:
            self.append("retract", target=ids[0], claims=dict.fromkeys(ids, False))

    def retract_all(self, whose: str | None, **fields: Any) -> None:
        """Also what is undone just now, or a redo would bring it back."""
        claims = dict.fromkeys(self.replay.given_by(whose), False)
        self.append("retract-all", whose=whose, claims=claims, **fields)

    def switch_data(self, data: NewData) -> None:
        present = self.replay.data
        if present.manifest != data.before:
            raise LinkwiseError("Someone has returned to other data meanwhile. Try again.")
        data_states.add(self._connection, state := present.followed_by(data.manifest, data.stage))
        self.append("data", data=state)
        if (column := data.dropped_column) is not None:
            self.retract_all(column, by=column)

    def complete_data(self, manifest: str, stage: Stage) -> None:
        """It is part of making the project, so no undo takes it back."""
        data_states.add(self._connection, state := self.replay.data.followed_by(manifest, stage))
        self.append("preset", data=state)
        note_change(self._connection, time.time())

    def take_out_batch(self, before: DataState, restated: Iterable[Assignment | Fix]) -> None:
        """A fix counts on all the rows of its time, so later ones are given again without them."""
        self.append("data", data=before)
        new_ids: dict[int, int] = {}
        for each in restated:
            if isinstance(each, Fix):  # a verdict that it overruled has a new id too
                overruled = [new_ids.get(id, id) for id in each.overruled.tolist()]
                each = replace(each, overruled=np.array(overruled, np.int64))
            new_ids[each.id] = self.append_given(each)

    def return_to(self, event: int, manifest: str, version: int, shown: int | None) -> None:
        """That data, and what stood after that event, stand again."""
        is_same = manifest == self.replay.data.manifest
        data = None if is_same else data_states.named(self._connection, manifest)
        fields = {"data": data, "version": version, "shown": shown}
        self.append(
            "return", target=event or None, claims=self.replay.claims_to_return(event), **fields
        )

    def choose(self, values: Mapping[str, Any]) -> None:
        """Only those that differ are logged. A number of clusters is meant after the fixes."""
        self._catch_up()
        chosen = {}
        for subject, new in values.items():
            old = choices.read(self._connection, subject, self.replay.choices.value(subject))
            if subject == "clusters" and new is not None:
                shift = sum(each.change for each in self.standing().fixes)
                new = old if old is not None and new == max(old + shift, 2) else new - shift
            if new != old:
                chosen[subject] = old, new
        if chosen:
            self.append("choose", chosen=chosen)
            self._put_in_force(chosen)

    def step(self, step: str, action: Action | None, shown: int | None) -> None:
        """One with nothing to act on still uses up its key, or a resend could act."""
        if action is None:
            if self._author.key is not None:
                self.append(step)
            return
        before = self.replay.last_event
        self.append(step, target=action.id, shown=shown if action.shown else None)
        self._put_in_force(action.chosen)
        if action.switch:
            data_states.make_present(self._connection, self.replay.data)
        if action.switch or self.replay.effects.differs_from(before):
            note_change(self._connection, time.time())

    def _check_rows(self, new: Sequence[New]) -> None:
        """The caller has checked them, but a return to earlier data may have come between."""
        lasts = (max(e.a, e.b) if isinstance(e, NewAnswer) else e.rows.max() for e in new)
        if (last := max(lasts, default=0)) >= data_states.present(self._connection).rows:
            raise LinkwiseError(f"Row {last} has gone, with a return to the data before it came.")

    def _put_in_force(self, subjects: Collection[str]) -> None:
        """Takes in the event that has just been written about them."""
        is_worded = any(each.partition("/")[0] in choices.WORDING for each in subjects)
        digest = is_worded and self.standing().groups.digest
        self._catch_up()
        for subject in subjects:
            choices.write(self._connection, subject, self.replay.choices.value(subject))
        if is_worded and digest != self.standing().groups.digest:
            note_change(self._connection, time.time())

    def _catch_up(self) -> None:
        for event in events.after(self._connection, self.replay.last_event):
            self.replay.take(event)


def _insists_anew(new: New, old: Answer | Assignment) -> bool:
    return isinstance(new, NewAnswer) and isinstance(old, Answer) and new.insist > old.insist
