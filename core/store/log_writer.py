"""Writes one action to the log, inside one transaction."""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..errors import LinkwiseError
from ..records import Answer, Fix, NewAnswer, pair_of
from . import choices, data_states, events
from .data_states import DataState, Stage
from .database import note_change
from .replay import Replay
from .standing import Standing
from .undo_stacks import Action


class Author(NamedTuple):
    """Who acts, and the key that makes the action safe to send twice."""

    by: str | None = None
    key: str | None = None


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

    def give(self, new: NewAnswer | Fix, replacing: int | None = None) -> int:
        """In the name of its own author."""
        self._check_rows([new])
        return self._give(new, replacing)

    def give_new(
        self, new: Sequence[NewAnswer | Fix], standing: Iterable[Answer], each_alone: bool
    ) -> int:
        """A pair that stands already is passed over, or replaced if only the new one insists.

        Returns how many pairs and assigned rows were new. With `each_alone` each is an action.
        """
        self._check_rows(new)
        twins: dict[object, list[Answer]] = defaultdict(list)
        for answer in standing:
            twins[pair_of(answer), answer.kind, answer.by].append(answer)
        count = 0
        for each in new:
            self.id = None if each_alone else self.id
            if isinstance(each, Fix):
                self._give(each, None)
                count += len(each.rows)
                continue
            alike = twins[pair_of(each), each.kind, each.by]
            twin = max(alike, key=lambda old: old.insist == each.insist, default=None)
            if twin is not None:
                alike.remove(twin)
            if twin is None or each.insist > twin.insist:
                self._give(each, twin and twin.id)
                count += 1
        return count

    def retract(self, ids: Iterable[int]) -> None:
        for each in ids:
            self.append("retract", target=each)

    def switch_data(self, data: NewData) -> None:
        present = self.replay.data
        if present.manifest != data.before:
            raise LinkwiseError("Someone has returned to other data meanwhile. Try again.")
        data_states.add(self._connection, state := present.followed_by(data.manifest, data.stage))
        self.append("data", data=state)
        if (column := data.dropped_column) is not None:
            self.append("retract-all", by=column, whose=column)

    def take_out_batch(self, before: DataState, restated: Iterable[Fix]) -> None:
        """A fix counts on all the rows of its time, so later ones are given again without them."""
        self.append("data", data=before)
        for fix in restated:
            self.give(fix)

    def return_to(self, event: int, manifest: str, version: int, shown: int | None) -> None:
        """That data, and what stood after that event, stand again."""
        is_same = manifest == self.replay.data.manifest
        data = None if is_same else data_states.named(self._connection, manifest)
        self.append("return", target=event or None, data=data, version=version, shown=shown)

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
            self._catch_up()
            self._put_in_force(chosen)

    def step(self, step: str, action: Action | None, shown: int | None) -> None:
        """One with nothing to act on still uses up its key, or a resend could act."""
        if action is None:
            if self._author.key is not None:
                self.append(step)
            return
        before = self.replay.last_event
        self.append(step, target=action.id, shown=shown if action.shown else None)
        self._catch_up()
        self._put_in_force(action.chosen)
        if action.switch:
            data_states.make_present(self._connection, self.replay.data)
        if action.switch or self.replay.effects.differs_from(before):
            note_change(self._connection, time.time())

    def _give(self, new: NewAnswer | Fix, replacing: int | None) -> int:
        if isinstance(new, NewAnswer):
            return self.append("answer", answer=new, target=replacing, by=new.by)
        events.add_fix(self._connection, event := self.append("fix", by=new.by), new)
        return event

    def _check_rows(self, new: Sequence[NewAnswer | Fix]) -> None:
        """The caller has checked them, but a return to earlier data may have come between."""
        lasts = (each.rows.max() if isinstance(each, Fix) else max(each[:2]) for each in new)
        if (last := max(lasts, default=0)) >= data_states.present(self._connection).rows:
            raise LinkwiseError(f"Row {last} has gone, with a return to the data before it came.")

    def _put_in_force(self, subjects: Iterable[str]) -> None:
        for subject in subjects:
            choices.write(self._connection, subject, self.replay.choices.value(subject))

    def _catch_up(self) -> None:
        for event in events.after(self._connection, self.replay.last_event):
            self.replay.take(event)
