"""The append-only log of all that people do: answers, fixes, choices and changes of the data."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal, TypeVar

import numpy as np

from ..errors import LinkwiseError
from ..records import Answer, AnswerKind, Answers, Fix, NewAnswer, Work
from . import data_states, events
from .database import Database
from .effects import Counts
from .log_writer import Author, LogWriter, NewData
from .replay import Replay
from .standing import Standing
from .undo_stacks import Action

StepKind = Literal["undo", "redo"]
_Result = TypeVar("_Result")


# Sees what stands, and gives the pairs and assignments to store, each with its own author.
Batch = Callable[[Standing], Sequence[NewAnswer | Fix]]
Write = Callable[[LogWriter], object]


class _Overtaken(Exception):
    """A plan was made for what no longer stands."""


class AnswerLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._forget()

    def _forget(self) -> None:
        self._standing = Standing(0, [], Answers.of([]), [])
        self._action_ids: list[int] = []
        self._replay_so_far: Replay | None = None

    def act(self, author: Author, write: Write, action: str | None = None) -> int | None:
        """One action, all or none. Returns its first event, if it had any.

        If its key is in the log already, on an event of that `action`, nothing is written.
        """
        with self._writing() as (connection, replay):
            if earlier := events.with_key(connection, author.key, action):
                return earlier[0]
            write(writer := LogWriter(connection, replay, author, partial(self._now, replay)))
            return writer.id

    def act_on_plan(
        self, author: Author, plan: Callable[[Standing], Write], action: str | None = None
    ) -> int | None:
        """`plan` may take long, and runs again if a fix or an assignment is stored meanwhile."""

        def write_if_current(log: LogWriter) -> None:
            if not self._is_current(seen, log.replay):
                raise _Overtaken
            write(log)

        while True:
            with self._database.reading() as connection:
                if earlier := events.with_key(connection, author.key, action):
                    return earlier[0]
            write = plan(seen := self.standing())
            with suppress(_Overtaken):
                return self.act(author, write_if_current, action)

    def add(self, answer: NewAnswer, key: str | None) -> int:
        return self.act(Author(answer.by, key), lambda log: log.give(answer), "answer") or 0

    def add_all(self, batch: Batch, author: Author | None, data: NewData | None = None) -> int:
        """With any new data. Returns how many pairs and assigned rows were new.

        They are one action of `author`, or without one, an action each.
        """
        count = 0

        def write(log: LogWriter, new: Sequence[NewAnswer | Fix]) -> None:
            nonlocal count
            if data is not None:
                log.switch_data(data)
            elif author is not None:
                log.append("import")
            count = log.give_new(new, log.standing().records, each_alone=log.id is None)

        self.act_on_plan(author or Author(), lambda seen: partial(write, new=batch(seen)))
        return count

    def add_fix(self, plan: Callable[[Standing], Fix], by: str | None, key: str | None) -> Fix:
        def give(standing: Standing) -> Write:
            return partial(LogWriter.give, new=replace(plan(standing), by=by))

        event = self.act_on_plan(Author(by, key), give, "fix")
        stored = self.read(lambda replay: replay.given[event or 0])
        assert isinstance(stored, Fix)
        return stored

    def change(self, answer_id: int, kind: AnswerKind, by: str | None, key: str | None) -> int:
        """A new answer about the same pair takes its place, in one event."""

        def write(log: LogWriter) -> None:
            old = log.replay.given.get(answer_id)
            if not isinstance(old, Answer) or answer_id not in log.replay.standing:
                raise LinkwiseError(f"No standing answer has the id {answer_id}.")
            log.give(NewAnswer(old.a, old.b, kind, by), old.id)

        return self.act(Author(by, key), write, "answer") or 0

    def retract(self, target: int, by: str | None, key: str | None) -> None:
        def write(log: LogWriter) -> None:
            if target not in (replay := log.replay).given:
                raise LinkwiseError(f"There is no answer with the id {target}.")
            if replay.is_wanted(target) or replay.stacks.is_undone(replay.actions[target]):
                log.retract([target])

        self.act(Author(by, key), write, "retract")

    def retract_all(self, whose: str | None, by: str | None, key: str | None) -> int:
        """One author's answers, assignments and fixes, in one event. Returns how many went."""
        gone: list[int] = []

        def write(log: LogWriter) -> None:
            gone.extend(log.replay.standing_by(whose))
            if gone:
                log.append("retract-all", whose=whose)

        self.act(Author(by, key), write, "retract-all")
        return len(gone)

    def choose(self, author: Author, values: Mapping[str, Any]) -> bool:
        """By the subjects of `choices`. Returns whether any differed."""
        return self.act(author, lambda log: log.choose(values)) is not None

    def step(
        self,
        step: StepKind,
        author: Author,
        choose: Callable[[Replay], Action | None],
        shown: int | None = None,
    ) -> bool:
        """Undo or redo the action that `choose` gives, if any. `shown` is the current version."""
        event = self.act(author, lambda log: log.step(step, choose(log.replay), shown), step)
        if author.key is None:
            return event is not None
        with self._database.reading() as connection:
            return (events.with_key(connection, author.key) or (0, None))[1] is not None

    def read(self, look: Callable[[Replay], _Result]) -> _Result:
        """`look` sees the log as it is now. It must not use the log in any other way."""
        with self._replayed() as (_, replay):
            return look(replay)

    def person(self, name: str | None) -> str | None:
        """As the log spells them."""
        return name and self.read(lambda replay: replay.people.spelling(name))

    def has_key(self, key: str | None) -> bool:
        with self._database.reading() as connection:
            return events.with_key(connection, key) is not None

    def last_event(self) -> int:
        """Of any kind. That of `standing()` passes over names and settings."""
        return self.read(lambda replay: replay.last_event)

    def standing(self) -> Standing:
        with self._replayed() as (_, replay):
            return self._now(replay)

    def opinions(self) -> list[Answer | Fix]:
        """With those that others have overturned, unless nothing of their author's stands."""
        with self._replayed() as (_, replay):
            now = self._now(replay)
            given: list[Answer | Fix] = [*now.records, *now.assignments]
            authors = {each.by for each in given}
            given += [each for each in replay.overturned() if each.by in authors]
        return sorted(given, key=lambda each: each.id)

    def still_standing(self, groups: list[list[int]]) -> list[list[int]]:
        """The groups of answers of which none has gone."""
        with self._replayed() as (_, replay):
            return [each for each in groups if replay.standing.issuperset(each)]

    def changes_since(self, event: int) -> tuple[Standing, list[Answer], list[int]]:
        """With the answers that stand and are news since then, and the ids of what has gone."""
        with self._replayed() as (_, replay):
            touched, standing = replay.effects.touched_since(event), replay.standing
            given = (replay.given[each] for each in sorted(touched & standing))
            added = [each for each in given if isinstance(each, Answer)]
            return self._now(replay), added, sorted(touched - standing)

    def work_after(self, event: int) -> Work:
        """What stood after that event."""
        with self._replayed() as (_, replay):
            now, ids = self._now(replay), replay.effects.standing_after(event)
            gone = [replay.given[each] for each in sorted(ids - replay.standing)]
            actions = [each for each in now.actions if each.id in ids]
        answers = now.arrays[np.isin(now.arrays.ids, [*ids])]
        answers += Answers.of(each for each in gone if isinstance(each, Answer))
        actions += [each for each in gone if isinstance(each, Fix)]
        return Work(answers, sorted(actions, key=lambda each: each.id), event)

    def ids_after(self, event: int) -> set[int]:
        """Of the answers, fixes and assignments that stood after that event."""
        with self._replayed() as (_, replay):
            return replay.effects.standing_after(event)

    def counts_after(self, last_events: Sequence[int]) -> list[Counts]:
        with self._replayed() as (_, replay):
            return replay.effects.counts_after(last_events)

    def count_after(self, event: int) -> int:
        """How many later events make a difference to what stands."""
        return self.read(lambda replay: replay.effects.changes_since(event))

    def differs_from(self, event: int) -> bool:
        """Whether other work stands than stood after that event."""
        return self.read(lambda replay: replay.effects.differs_from(event))

    def data_in_reach(self) -> set[str]:
        with self._replayed() as (_, replay):
            return replay.data_in_reach()

    def is_sound(self) -> bool:
        """For a log that came from elsewhere."""
        with self._replayed() as (connection, replay):
            return replay.names_only_real_rows() and replay.data == data_states.present(connection)

    def _is_current(self, seen: Standing, replay: Replay) -> bool:
        now = self._now(replay)
        return (now.actions, now.manifest) == (seen.actions, seen.manifest)

    def _now(self, replay: Replay) -> Standing:
        """Only the pairs that are newer than the oldest thing touched are listed again."""
        old, last_event = self._standing, replay.effects.last_event
        if (old.last_event, old.manifest) != (last_event, replay.data.manifest):
            touched = replay.effects.touched_since(old.last_event)
            first = min(touched, default=last_event + 1)
            kept = int(old.arrays.ids.searchsorted(first))
            ids = touched.union(old.arrays.ids[kept:].tolist(), self._action_ids)
            given = [replay.given[each] for each in sorted(ids & replay.standing)]
            records = [each for each in given if isinstance(each, Answer)]
            actions = [replay.known_pairs.as_it_stands(e) for e in given if isinstance(e, Fix)]
            self._action_ids = [each.id for each in actions]
            self._standing = Standing(
                last_event,
                old.records[:kept] + records,
                old.arrays[:kept] + Answers.of(records),
                [each for each in actions if len(each.rows)],
                replay.data.manifest,
            )
        return self._standing

    @contextmanager
    def _replayed(self) -> Iterator[tuple[sqlite3.Connection, Replay]]:
        with self._lock, self._database.reading() as connection:
            yield connection, self._caught_up(connection)

    @contextmanager
    def _writing(self) -> Iterator[tuple[sqlite3.Connection, Replay]]:
        """Readers wait for the commit only if the replay has taken in events that it could undo."""

        def forget_if_rolled_back(error: type[BaseException] | None, *_details: object) -> None:
            if error and replay.last_event != stored:
                self._forget()

        with ExitStack() as locked, self._database.writing() as connection:
            locked.enter_context(self._lock)
            stored = (replay := self._caught_up(connection)).last_event
            locked.push(forget_if_rolled_back)
            yield connection, replay
            if replay.last_event == stored:
                locked.close()

    def _caught_up(self, connection: sqlite3.Connection) -> Replay:
        replay = self._replay_so_far = self._replay_so_far or Replay(data_states.first(connection))
        for event in events.after(connection, replay.last_event):
            replay.take(event)
        return replay
