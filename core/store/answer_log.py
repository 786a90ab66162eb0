"""The append-only log of answers, assignments and fixes."""

import sqlite3
import threading
import time
import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ..errors import LinkwiseError
from ..records import Answer, AnswerKind, Answers, Fix, Ints, NewAnswer, pair_of
from .database import Database, note_change
from .replay import Event, Replay, Whose

_SETS = ("rows", "peers", "rivals", "strays", "overruled")


@dataclass(frozen=True)
class Standing:
    """What stands after the event `last_event`, oldest first."""

    last_event: int
    records: list[Answer]  # about pairs
    arrays: Answers  # the same
    actions: list[Fix]  # the fixes and the assignments

    @cached_property
    def fixes(self) -> list[Fix]:
        return [each for each in self.actions if not each.is_assignment]

    @cached_property
    def assignments(self) -> list[Fix]:
        """With the rows that someone was unsure of."""
        return [each for each in self.actions if each.is_assignment]


class AnswerLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._replay = Replay()
        self._standing = Standing(0, [], Answers.of([]), [])

    def add(self, answer: NewAnswer, key: str | None) -> int:
        with self._database.writing() as connection:
            if earlier := _event_with(connection, key, "answer"):
                return earlier[0]
            return _append(connection, "answer", key=key, answer=answer, by=answer.by)

    def add_new(self, pairs: Sequence[NewAnswer]) -> int:
        """Store, all at once, those that do not stand already. Returns how many that is."""
        with self.replacing(None, pairs) as (_, count):
            return count

    @contextmanager
    def replacing(
        self, author: str | None, pairs: Sequence[NewAnswer]
    ) -> Iterator[tuple[sqlite3.Connection, int]]:
        """As `add_new`, after retracting an `author`'s answers, in a transaction left open."""
        with self._replayed(writing=True) as connection:
            standing: Counter[NewAnswer] = Counter()
            for answer in self._now().records:
                if author is not None and answer.by == author:
                    _append(connection, "retract", target=answer.id)
                else:
                    standing[_ordered(NewAnswer(*answer[1:5]))] += 1
            count = 0
            for pair in pairs:
                standing[_ordered(pair)] -= 1
                if standing[_ordered(pair)] < 0:
                    _append(connection, "answer", answer=pair, by=pair.by)
                    count += 1
            yield connection, count

    def change(
        self, answer_id: int, kind: AnswerKind, by: str | None, key: str | None, insist: bool = True
    ) -> int:
        """A new answer about the same pair takes its place, in one event."""
        with self._replayed(writing=True) as connection:
            if earlier := _event_with(connection, key, "answer"):
                return earlier[0]
            old = self._replay.given.get(answer_id)
            if not isinstance(old, Answer) or answer_id not in self._replay.standing:
                raise LinkwiseError(f"No standing answer has the id {answer_id}.")
            answer = NewAnswer(old.a, old.b, kind, by, insist)
            return _append(connection, "answer", target=answer_id, key=key, answer=answer, by=by)

    def add_fix(self, plan: Callable[[Standing], Fix], by: str | None, key: str | None) -> Fix:
        """`plan` sees what stands. It runs again if another fix is stored meanwhile."""
        with self._database.reading() as connection:
            event = (_event_with(connection, key, "fix") or [None])[0]
        while event is None:
            fix = plan(seen := self.standing())
            with self._replayed(writing=True) as connection:
                if earlier := _event_with(connection, key, "fix"):
                    event = earlier[0]
                elif self._now().actions == seen.actions:
                    event = _append(connection, "fix", key=key, by=by)
                    _insert_fix(connection, event, fix)
        with self._replayed():
            stored = self._replay.given[event]
        assert isinstance(stored, Fix)
        return stored

    def retract(self, target: int, by: str | None, key: str | None) -> None:
        with self._replayed(writing=True) as connection:
            if target not in self._replay.given:
                raise LinkwiseError(f"There is no answer with the id {target}.")
            is_live = target in self._replay.standing or target in self._replay.undone
            if is_live and not _event_with(connection, key, "retract"):
                _append(connection, "retract", target=target, key=key, by=by)

    def retract_all(self, whose: str | None, by: str | None, key: str | None) -> int:
        """One author's answers and fixes, in one event. Returns how many went."""
        with self._replayed(writing=True) as connection:
            if _event_with(connection, key, "retract-all"):
                return 0
            if count := len(self._replay.standing_by(whose)):
                _append(connection, "retract-all", key=key, by=by, whose=whose)
            return count

    def return_to(self, event: int, by: str | None) -> int:
        """Let what stood after that event stand again, and nothing else. Returns the last event."""
        with self._replayed(writing=True) as connection:
            if self._replay.standing_after(event) == self._replay.standing:
                return self._replay.last_event
            return _append(connection, "return", target=event or None, by=by)

    def undo(self, whose: Whose, key: str | None) -> int | None:
        """Returns the id of the event that it took back."""
        return self._step("undo", whose, key, self._replay.last_done)

    def undo_answer(self, author: str | None, key: str | None) -> int | None:
        """Takes back the author's newest answer or assignment, whatever was done after it."""

        def newest(whose: Whose) -> int | None:
            given: list[Answer | Fix] = [*self._now().records, *self._now().assignments]
            return max((each.id for each in given if each.by == whose), default=None)

        return self._step("undo", author, key, newest)

    def redo(self, whose: Whose, key: str | None) -> int | None:
        return self._step("redo", whose, key, self._replay.last_undone)

    def next_steps(self, whose: Whose) -> tuple[int | None, int | None]:
        """The events that undo and redo would act on."""
        with self._replayed():
            return self._replay.last_done(whose), self._replay.last_undone(whose)

    def opinions(self) -> list[Answer]:
        """With those that others have overturned, unless nothing of their author's stands."""
        with self._replayed():
            standing = self._now().records
            authors = {each.by for each in standing}
            return sorted([*standing, *(a for a in self._replay.overturned() if a.by in authors)])

    def standing(self) -> Standing:
        with self._replayed():
            return self._now()

    def still_standing(self, groups: list[list[int]]) -> list[list[int]]:
        """The groups of answers of which none has gone."""
        with self._replayed():
            return [each for each in groups if self._replay.standing.issuperset(each)]

    def changes_since(self, event: int) -> tuple[Standing, list[Answer], list[int]]:
        """With the answers that stand and are news since then, and the ids of what has gone."""
        with self._replayed():
            touched, standing = self._replay.touched_since(event), self._replay.standing
            given = (self._replay.given[each] for each in sorted(touched & standing))
            added = [each for each in given if isinstance(each, Answer)]
            return self._now(), added, sorted(touched - standing)

    def ids_after(self, event: int) -> tuple[set[int], set[int]]:
        """Of the answers, and of the fixes, that stood after that event."""
        with self._replayed():
            ids = self._replay.standing_after(event)
            fixes = {each for each in ids if isinstance(self._replay.given[each], Fix)}
        return ids - fixes, fixes

    def counts_after(self, events: Sequence[int]) -> list[tuple[int, int]]:
        """How many answers, and how many fixes, stood after each of these events."""
        with self._replayed():
            counts = self._replay.counts()
        return [counts[bisect_right(counts, each, key=lambda c: c[0]) - 1][1:] for each in events]

    def count_after(self, event: int) -> int:
        query = (
            "SELECT count(*) FROM events "
            "WHERE id > ? AND (target IS NOT NULL OR action NOT IN ('undo', 'redo'))"
        )
        with self._database.reading() as connection:
            return int(connection.execute(query, (event,)).fetchone()[0])

    def _step(
        self,
        action: Literal["undo", "redo"],
        whose: Whose,
        key: str | None,
        choose: Callable[[Whose], int | None],
    ) -> int | None:
        with self._replayed(writing=True) as connection:
            if earlier := _event_with(connection, key, action):
                return earlier[1]
            target = choose(whose)
            # A step with nothing to act on still uses up its key, or a resend could act.
            if target is not None or key is not None:
                _append(
                    connection, action, target=target, key=key, by=None if whose is ... else whose
                )
            return target

    def _now(self) -> Standing:
        """Only what is newer than the oldest thing touched is listed again."""
        replay, old = self._replay, self._standing
        if old.last_event != replay.last_event:
            touched = replay.touched_since(old.last_event)
            first = min(touched, default=replay.last_event + 1)
            kept = int(old.arrays.ids.searchsorted(first))
            ids = touched.union(old.arrays.ids[kept:].tolist(), (fix.id for fix in old.actions))
            given = [replay.given[each] for each in sorted(ids & replay.standing)]
            records = [each for each in given if isinstance(each, Answer)]
            fixes = [each for each in given if isinstance(each, Fix)]
            arrays = old.arrays[:kept] + Answers.of(records)
            self._standing = Standing(
                replay.last_event, old.records[:kept] + records, arrays, fixes
            )
        return self._standing

    @contextmanager
    def _replayed(self, writing: bool = False) -> Iterator[sqlite3.Connection]:
        transaction = self._database.writing if writing else self._database.reading
        with self._lock, transaction() as connection:
            for event, action, target, a, b, kind, by, at, whose, insist in connection.execute(
                "SELECT id, action, target, a, b, kind, author, at, whose, insist FROM events "
                "WHERE id > ? ORDER BY id",
                (self._replay.last_event,),
            ).fetchall():
                given: Answer | Fix | None = None
                if action == "answer":
                    given = Answer(event, a, b, kind, by, at, bool(insist))
                elif action == "fix":
                    given = _read_fix(connection, event, by, at)
                self._replay.take(Event(event, action, target, by, whose), given)
            yield connection


def _ordered(pair: NewAnswer) -> NewAnswer:
    return NewAnswer(*pair_of(pair), pair.kind, pair.by)


def _event_with(
    connection: sqlite3.Connection, key: str | None, action: str
) -> tuple[int, int | None] | None:
    """The id and target of the event that already has this key."""
    query = "SELECT id, target, action FROM events WHERE key = ?"
    found = connection.execute(query, (key,)).fetchone()
    if found and found[2] != action:
        raise LinkwiseError(f'The key "{key}" was already used, to {found[2]}. Choose a new one.')
    return (found[0], found[1]) if found else None


def _append(
    connection: sqlite3.Connection,
    action: str,
    *,
    target: int | None = None,
    key: str | None = None,
    answer: NewAnswer | None = None,
    by: str | None = None,
    whose: str | None = None,
) -> int:
    now = time.time()
    said = (*answer[:3], answer.insist) if answer else (None, None, None, True)
    cursor = connection.execute(
        "INSERT INTO events (action, target, key, at, author, whose, a, b, kind, insist) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (action, target, key, now, by, whose, *said),
    )
    if target or action not in ("undo", "redo"):
        note_change(connection, now)
    assert cursor.lastrowid is not None
    return cursor.lastrowid


def _insert_fix(connection: sqlite3.Connection, event: int, fix: Fix) -> None:
    """Its size grows with the rows that it names, not with their pairs."""
    values = event, fix.kind, fix.cluster, fix.size, fix.change
    sets = (_packed(getattr(fix, name)) for name in _SETS)
    query = "INSERT INTO fixes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    connection.execute(query, (*values, *sets, fix.name))


def _read_fix(connection: sqlite3.Connection, event: int, by: str | None, at: float) -> Fix:
    query = "SELECT * FROM fixes WHERE event = ?"
    _, kind, cluster, size, change, *sets, name = connection.execute(query, (event,)).fetchone()
    named = dict(zip(_SETS, map(_unpacked, sets), strict=True))
    about = {"id": event, "by": by, "at": at, "name": name}
    return Fix(kind, cluster=cluster, size=size, change=change, **about, **named)


def _packed(numbers: Ints) -> bytes:
    return zlib.compress(np.diff(np.sort(numbers), prepend=0).astype("<u4").tobytes(), 1)


def _unpacked(packed: bytes) -> Ints:
    return np.frombuffer(zlib.decompress(packed), "<u4").cumsum(dtype=np.int64)
