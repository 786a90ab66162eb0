"""The append-only log of all that people do: answers, fixes, choices and changes of the data."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, Literal, TypeVar

from ..evidence.groups import GroupChoices
from ..evidence.work import Work
from ..records import Given
from . import data_states, events
from .database import Database
from .log_writer import Author, LogWriter, New, NewData
from .replay import Replay
from .standing import Standing
from .undo_stacks import Action

StepKind = Literal["undo", "redo"]
_Result = TypeVar("_Result")


# Sees what stands, and gives the pairs and assignments to store, each with its own author.
Batch = Callable[[Standing], Sequence[New]]
Write = Callable[[LogWriter], object]


class _Overtaken(Exception):
    """A plan was made for what no longer stands."""


class AnswerLog:
    """It takes each event in once, so an action costs the same however long the log is."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._thread = threading.local()
        self._forget()

    def _forget(self) -> None:
        self._standing = Standing()
        self._earlier = Work()
        self._replay_so_far: Replay | None = None

    # Writing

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
        """`plan` may take long, and runs again if the groups have changed meanwhile."""

        def write_if_current(log: LogWriter) -> None:
            if _basis_of_plans(log.standing()) != _basis_of_plans(seen):
                raise _Overtaken
            write(log)

        while True:
            with self._database.sharing_reads():
                if (earlier := self._with_key(author.key, action)) is not None:
                    return earlier[0]
                seen = self.standing()
                write = plan(seen)
            with suppress(_Overtaken):
                return self.act(author, write_if_current, action)

    def add_all(self, batch: Batch, author: Author, data: NewData | None = None) -> int:
        """One action, with any new data. Returns how many pairs and assigned rows were new."""
        count = 0

        def write(log: LogWriter, new: Sequence[New]) -> None:
            nonlocal count
            if data is None:
                log.append("import")
            else:
                log.switch_data(data)
            count = log.give_new(new)

        self.act_on_plan(author, lambda seen: partial(write, new=batch(seen)))
        return count

    def choose(self, author: Author, values: Mapping[str, Any]) -> None:
        """By the subjects of `choices`. If none differs, an undo still has this to take back."""

        def write(log: LogWriter) -> None:
            log.choose(values)
            if log.id is None:
                log.append("repeat")

        self.act(author, write)

    def preset(self, values: Mapping[str, Any]) -> None:
        """For a new project: choices that only the log keeps, and that no undo takes back."""
        chosen = {subject: (None, value) for subject, value in values.items() if value}
        self.act(Author(), lambda log: log.append("preset", chosen=chosen))

    def step(
        self,
        step: StepKind,
        author: Author,
        choose: Callable[[Replay], Action | None],
        shown: int | None = None,
    ) -> bool:
        """Undo or redo the action that `choose` gives, if any. `shown` is the current version."""
        event = self.act(author, lambda log: log.step(step, choose(log.replay), shown), step)
        _, target = self._with_key(author.key) or (0, event)
        return target is not None

    # Reading

    def standing(self) -> Standing:
        with self._replayed() as replay:
            return self._now(replay)

    def read(self, look: Callable[[Replay], _Result]) -> _Result:
        """`look` sees the log as it is now. It must not use the log in any other way."""
        with self._replayed() as replay:
            return look(replay)

    @contextmanager
    def read_once(self) -> Iterator[None]:
        """Meanwhile this thread does not ask the database for newer events, so it must not act."""
        self.standing()
        self._thread.has_read = True
        try:
            yield
        finally:
            self._thread.has_read = False

    def person(self, name: str | None) -> str | None:
        """As the log spells them."""
        return name and self.read(lambda replay: replay.people.spelling(name))

    def has_key(self, key: str | None) -> bool:
        return self._with_key(key) is not None

    def last_event(self) -> int:
        """Of any kind. That of `standing()` passes over names and settings."""
        return self.read(lambda replay: replay.last_event)

    def last_event_at(self, time: float) -> int:
        with self._database.reading() as connection:
            return events.last_at(connection, time)

    def changes_since(self, event: int) -> tuple[Standing, list[Given], list[int]]:
        """With what stands and is news since then, and the ids of what has gone."""
        with self._replayed() as replay:
            touched = replay.effects.touched_since(event)
            added = [replay.given[each] for each in sorted(touched & replay.standing)]
            return self._now(replay), added, sorted(touched - replay.standing)

    def work_after(self, event: int) -> Work:
        """What stood after that event, without any names. The last one asked for is kept."""
        with self._replayed(up_to=event) as replay:
            event = min(event, replay.last_event)
            if self._earlier.last_event != event:
                changed = replay.effects.net_change_since(event)
                gone = [replay.given[each] for each in changed - replay.standing]
                then = self._now(replay).changed(changed, gone, GroupChoices(), event, "")
                self._earlier = then.work
            return self._earlier

    def changed_since(self, event: int) -> set[int]:
        """The ids of what stands now and did not after that event, or the other way round."""
        with self._replayed(up_to=event) as replay:
            return replay.effects.net_change_since(event)

    def differs_from(self, event: int) -> bool:
        """Whether other work stands than stood after that event."""
        return self.read(lambda replay: replay.effects.differs_from(event))

    def is_sound(self) -> bool:
        """For a log that came from elsewhere."""
        with self._replayed() as replay, self._database.reading() as connection:
            return replay.names_only_real_rows() and replay.data == data_states.present(connection)

    def _with_key(
        self, key: str | None, action: str | None = None
    ) -> tuple[int, int | None] | None:
        if key is None:
            return None
        with self._database.reading() as connection:
            return events.with_key(connection, key, action)

    def _now(self, replay: Replay) -> Standing:
        old, last_event = self._standing, replay.effects.last_event
        chosen, manifest = replay.choices.of_groups(), replay.data.manifest
        if (old.last_event, old.manifest) != (
            last_event,
            manifest,
        ) or old.work.chosen is not chosen:
            touched = replay.effects.touched_since(old.last_event)
            given = [replay.given[each] for each in touched & replay.standing]
            self._standing = old.changed(touched, given, chosen, last_event, manifest)
        return self._standing

    @contextmanager
    def _replayed(self, up_to: int = 0) -> Iterator[Replay]:
        with self._lock:
            replay = self._replay_so_far
            has_read = getattr(self._thread, "has_read", False)
            if replay is None or replay.last_event < up_to or not has_read:
                with self._database.reading() as connection:
                    replay = self._caught_up(connection)
            yield replay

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
        if self._replay_so_far is None:
            self._replay_so_far = Replay(data_states.first(connection))
        for event in events.after(connection, self._replay_so_far.last_event):
            self._replay_so_far.take(event)
        return self._replay_so_far


def _basis_of_plans(standing: Standing) -> object:
    return standing.assignments, standing.fixes, standing.work.chosen, standing.manifest
