"""The append-only log of answers, assignments, fixes and changes of the data."""

import sqlite3
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ..errors import LinkwiseError
from ..records import Answer, AnswerKind, Answers, Fix, NewAnswer, Work, pair_of
from . import data_states, events
from .data_states import DataState, Stage
from .database import Database
from .replay import Counts, Replay, Whose


@dataclass(frozen=True)
class Standing:
    """What stands after the event `last_event`, oldest first."""

    last_event: int
    records: list[Answer]  # about pairs
    arrays: Answers  # the same
    actions: list[Fix]  # the fixes and the assignments
    manifest: str = ""  # of the data whose rows they name

    @cached_property
    def fixes(self) -> list[Fix]:
        return [each for each in self.actions if not each.is_assignment]

    @cached_property
    def assignments(self) -> list[Fix]:
        """With the rows that someone was unsure of."""
        return [each for each in self.actions if each.is_assignment]

    @property
    def work(self) -> Work:
        return Work(self.arrays, self.actions, self.last_event)


# Sees what stands, and gives the pairs and assignments to store, each with its own author.
Batch = Callable[[Standing], Sequence[NewAnswer | Fix]]


class NewData(NamedTuple):
    before: str  # the manifest that it was made from
    manifest: str
    stage: Stage
    dropped_column: str | None  # the author of known labels that it no longer has


class AnswerLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._standing = Standing(0, [], Answers.of([]), [])
        self._action_ids: list[int] = []
        self._replay_so_far: Replay | None = None

    def add(self, answer: NewAnswer, key: str | None) -> int:
        with self._database.writing() as connection:
            if earlier := events.with_key(connection, key, "answer"):
                return earlier[0]
            _check_rows([answer], data_states.present(connection))
            return events.append(connection, "answer", key=key, answer=answer, by=answer.by)

    def add_all(self, batch: Batch, data: NewData | None = None) -> int:
        """All or none, with any new data. Returns how many pairs and assigned rows were new.

        `batch` runs again if a fix or an assignment is stored meanwhile.
        """
        while True:
            new = batch(seen := self.standing())
            with self._replayed(writing=True) as (connection, replay):
                if not self._is_current(seen, replay):
                    continue
                if data is not None:
                    _append_data(connection, replay.data, data)
                _check_rows(new, data_states.present(connection))
                return _append_new(connection, new, self._now(replay).records)

    def add_fix(self, plan: Callable[[Standing], Fix], by: str | None, key: str | None) -> Fix:
        """`plan` sees what stands. It runs again if another fix is stored meanwhile."""
        with self._database.reading() as connection:
            event = (events.with_key(connection, key, "fix") or [None])[0]
        while event is None:
            fix = plan(seen := self.standing())
            with self._replayed(writing=True) as (connection, replay):
                if earlier := events.with_key(connection, key, "fix"):
                    event = earlier[0]
                elif self._is_current(seen, replay):
                    _check_rows([fix], replay.data)
                    event = events.append_fix(connection, fix, by, key)
        with self._replayed() as (_, replay):
            stored = replay.given[event]
        assert isinstance(stored, Fix)
        return stored

    def change(
        self, answer_id: int, kind: AnswerKind, by: str | None, key: str | None, insist: bool = True
    ) -> int:
        """A new answer about the same pair takes its place, in one event."""
        with self._replayed(writing=True) as (connection, replay):
            if earlier := events.with_key(connection, key, "answer"):
                return earlier[0]
            old = replay.given.get(answer_id)
            if not isinstance(old, Answer) or answer_id not in replay.standing:
                raise LinkwiseError(f"No standing answer has the id {answer_id}.")
            new = NewAnswer(old.a, old.b, kind, by, insist)
            return events.append(connection, "answer", target=old.id, key=key, answer=new, by=by)

    def retract(self, target: int, by: str | None, key: str | None) -> None:
        with self._replayed(writing=True) as (connection, replay):
            if target not in replay.given:
                raise LinkwiseError(f"There is no answer with the id {target}.")
            is_live = replay.is_wanted(target) or target in replay.undone
            if is_live and not events.with_key(connection, key, "retract"):
                events.append(connection, "retract", target=target, key=key, by=by)

    def retract_all(self, whose: str | None, by: str | None, key: str | None) -> int:
        """One author's answers, assignments and fixes, in one event. Returns how many went."""
        with self._replayed(writing=True) as (connection, replay):
            if events.with_key(connection, key, "retract-all"):
                return 0
            if count := len(replay.standing_by(whose)):
                events.append(connection, "retract-all", key=key, by=by, whose=whose)
            return count

    def return_to(self, event: int, by: str | None, manifest: str) -> int:
        """Let that data and what stood after that event stand again. Returns the last event."""
        with self._replayed(writing=True) as (connection, replay):
            is_same_data = manifest == replay.data.manifest
            if is_same_data and replay.restored_by_return(event) == replay.standing:
                return replay.last_event
            data = None if is_same_data else data_states.named(connection, manifest)
            return events.append(connection, "return", target=event or None, by=by, data=data)

    def undo(self, whose: Whose, key: str | None) -> int | None:
        """Returns the id of the event that it took back."""
        return self._step("undo", whose, key, Replay.last_done)

    def undo_answer(self, author: str | None, key: str | None) -> int | None:
        """Takes back the author's newest answer or assignment, whatever was done after it."""

        def newest(replay: Replay, whose: Whose) -> int | None:
            now = self._now(replay)
            given: list[Answer | Fix] = [*now.records, *now.assignments]
            return max((each.id for each in given if each.by == whose), default=None)

        return self._step("undo", author, key, newest)

    def redo(self, whose: Whose, key: str | None) -> int | None:
        return self._step("redo", whose, key, Replay.last_undone)

    def next_steps(self, whose: Whose) -> tuple[int | None, int | None]:
        """The events that undo and redo would act on."""
        with self._replayed() as (_, replay):
            return replay.last_done(whose), replay.last_undone(whose)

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
            touched, standing = replay.touched_since(event), replay.standing
            given = (replay.given[each] for each in sorted(touched & standing))
            added = [each for each in given if isinstance(each, Answer)]
            return self._now(replay), added, sorted(touched - standing)

    def work_after(self, event: int) -> Work:
        """What stood after that event."""
        with self._replayed() as (_, replay):
            now, ids = self._now(replay), replay.standing_after(event)
            gone = [replay.given[each] for each in sorted(ids - replay.standing)]
            actions = [each for each in now.actions if each.id in ids]
        answers = now.arrays[np.isin(now.arrays.ids, [*ids])]
        answers += Answers.of(each for each in gone if isinstance(each, Answer))
        actions += [each for each in gone if isinstance(each, Fix)]
        return Work(answers, sorted(actions, key=lambda each: each.id), event)

    def ids_after(self, event: int) -> set[int]:
        """Of the answers, fixes and assignments that stood after that event."""
        with self._replayed() as (_, replay):
            return replay.standing_after(event)

    def counts_after(self, last_events: Sequence[int]) -> list[Counts]:
        with self._replayed() as (_, replay):
            return replay.counts_after(last_events)

    def count_after(self, event: int) -> int:
        """How many later events could change a version."""
        with self._database.reading() as connection:
            return events.count_after(connection, event)

    def data_in_reach(self) -> set[str]:
        with self._replayed() as (_, replay):
            return replay.data_in_reach()

    def is_sound(self) -> bool:
        """For a log that came from elsewhere."""
        with self._replayed() as (connection, replay):
            return replay.names_only_real_rows() and replay.data == data_states.present(connection)

    def _step(
        self,
        action: Literal["undo", "redo"],
        whose: Whose,
        key: str | None,
        choose: Callable[[Replay, Whose], int | None],
    ) -> int | None:
        with self._replayed(writing=True) as (connection, replay):
            if earlier := events.with_key(connection, key, action):
                return earlier[1]
            target, by = choose(replay, whose), None if whose is ... else whose
            # A step with nothing to act on still uses up its key, or a resend could act.
            if target is not None or key is not None:
                events.append(connection, action, target=target, key=key, by=by)
            if switch := replay.switch_of(action, target):
                data_states.make_present(connection, switch.new)
            return target

    def _is_current(self, seen: Standing, replay: Replay) -> bool:
        now = self._now(replay)
        return (now.actions, now.manifest) == (seen.actions, seen.manifest)

    def _now(self, replay: Replay) -> Standing:
        """Only the pairs that are newer than the oldest thing touched are listed again."""
        old = self._standing
        if (old.last_event, old.manifest) != (replay.last_event, replay.data.manifest):
            touched = replay.touched_since(old.last_event)
            first = min(touched, default=replay.last_event + 1)
            kept = int(old.arrays.ids.searchsorted(first))
            ids = touched.union(old.arrays.ids[kept:].tolist(), self._action_ids)
            given = [replay.given[each] for each in sorted(ids & replay.standing)]
            records = [each for each in given if isinstance(each, Answer)]
            actions = [replay.known_pairs.as_it_stands(e) for e in given if isinstance(e, Fix)]
            self._action_ids = [each.id for each in actions]
            self._standing = Standing(
                replay.last_event,
                old.records[:kept] + records,
                old.arrays[:kept] + Answers.of(records),
                [each for each in actions if len(each.rows)],
                replay.data.manifest,
            )
        return self._standing

    @contextmanager
    def _replayed(self, writing: bool = False) -> Iterator[tuple[sqlite3.Connection, Replay]]:
        transaction = self._database.writing if writing else self._database.reading
        with self._lock, transaction() as connection:
            replay = self._replay_so_far or Replay(data_states.first(connection))
            self._replay_so_far = replay
            for event in events.after(connection, replay.last_event):
                replay.take(event)
            yield connection, replay


def _append_data(connection: sqlite3.Connection, present: DataState, data: NewData) -> None:
    if present.manifest != data.before:
        raise LinkwiseError("Someone has returned to other data meanwhile. Try again.")
    data_states.add(connection, state := present.followed_by(data.manifest, data.stage))
    events.append(connection, "data", data=state)
    if (column := data.dropped_column) is not None:
        events.append(connection, "retract-all", by=column, whose=column)


def _append_new(
    connection: sqlite3.Connection, new: Sequence[NewAnswer | Fix], standing: Sequence[Answer]
) -> int:
    """A pair that stands already is passed over, or replaced if only the new one insists."""
    twins: dict[object, list[Answer]] = defaultdict(list)
    for answer in standing:
        twins[pair_of(answer), answer.kind, answer.by].append(answer)
    count = 0
    for each in new:
        if isinstance(each, Fix):
            events.append_fix(connection, each, each.by)
            count += len(each.rows)
            continue
        alike = twins[pair_of(each), each.kind, each.by]
        twin = max(alike, key=lambda old: old.insist == each.insist, default=None)
        if twin is not None:
            alike.remove(twin)
        if twin is None or each.insist > twin.insist:
            events.append(connection, "answer", target=twin and twin.id, answer=each, by=each.by)
            count += 1
    return count


def _check_rows(new: Sequence[NewAnswer | Fix], data: DataState) -> None:
    """The caller has checked them, but a return to earlier data may have come between."""
    lasts = (each.rows.max() if isinstance(each, Fix) else max(each[:2]) for each in new)
    if (last := max(lasts, default=0)) >= data.rows:
        raise LinkwiseError(f"Row {last} has gone, with a return to the data before it came.")
