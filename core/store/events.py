"""The log's events, as rows of the database."""

import json
import sqlite3
import time
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..errors import LinkwiseError
from ..records import ASIDE, Answer, Assignment, Fix, Given, Ints, NewAnswer
from . import data_states
from .data_states import DataState
from .database import note_change

STEPS = ("undo", "redo")
_WORK = ("answer", "fix", "retract", "retract-all", "return", "data")
_MARK_OF_OTHER = -2  # as an assignment's `source`

# For each subject in `choices`, its value before and after.
Chosen = Mapping[str, tuple[Any, Any]]


class Event(NamedTuple):
    """schema.py says what each column means."""

    id: int
    action: str
    target: int | None
    by: str | None
    whose: str | None
    given: Given | None
    data: DataState | None
    chosen: Chosen
    claims: Mapping[int, bool]
    part_of: int | None
    version: int | None
    shown: int | None


def after(connection: sqlite3.Connection, last: int) -> list[Event]:
    query = (
        "SELECT id, action, target, a, b, kind, author, at, whose, insist, data, chosen, "
        "claims, part_of, version, shown FROM events WHERE id > ? ORDER BY id"
    )
    found, rows = [], connection.execute(query, (last,)).fetchall()
    for event, action, target, a, b, kind, by, at, whose, insist, manifest, chosen, *rest in rows:
        given: Given | None = None
        if action == "answer":
            given = Answer(event, a, b, kind, by, at, bool(insist))
        elif action == "fix":
            given = _read_rows(connection, event, by, at)
        data = manifest and data_states.named(connection, manifest)
        chosen = json.loads(chosen) if chosen else {}
        claims = {int(id): is_wanted for id, is_wanted in json.loads(rest.pop(0) or "{}").items()}
        found.append(Event(event, action, target, by, whose, given, data, chosen, claims, *rest))
    return found


def last_at(connection: sqlite3.Connection, at: float) -> int:
    query = "SELECT coalesce(max(id), 0) FROM events WHERE at <= ?"
    return int(connection.execute(query, (at,)).fetchone()[0])


def with_key(
    connection: sqlite3.Connection, key: str | None, action: str | None = None
) -> tuple[int, int | None] | None:
    """The id and target of the event that already has this key. It must be of that `action`."""
    query = (
        "SELECT id, target, CASE WHEN fixes.kind IN ('assign', 'unsure') THEN 'assign' "
        "ELSE action END FROM events LEFT JOIN fixes ON event = id WHERE key = ?"
    )
    found = connection.execute(query, (key,)).fetchone()
    if found and action not in (None, found[2]):
        raise LinkwiseError(f'The key "{key}" was already used, to {found[2]}. Choose a new one.')
    return (found[0], found[1]) if found else None


def append(
    connection: sqlite3.Connection,
    action: str,
    *,
    by: str | None,
    answer: NewAnswer | None = None,
    data: DataState | None = None,
    chosen: Chosen | None = None,
    claims: Mapping[int, bool] | None = None,
    **columns: int | str | None,
) -> int:
    row = columns | {"action": action, "author": by, "at": time.time()}
    row |= {"data": data and data.manifest, "chosen": json.dumps(chosen) if chosen else None}
    row["claims"] = json.dumps(claims) if claims else None
    if answer:
        row |= {"a": answer.a, "b": answer.b, "kind": answer.kind, "insist": answer.insist}
    query = f"INSERT INTO events ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    event = connection.execute(query, [*row.values()]).lastrowid
    if data is not None:
        data_states.make_present(connection, data)
    if action in _WORK:
        note_change(connection, time.time())
    assert event is not None
    return event


def add_rows(connection: sqlite3.Connection, event: int, given: Assignment | Fix) -> None:
    """What an event of the action "fix" says. It grows with its rows, and not with their pairs."""
    if isinstance(given, Assignment):
        kind, name = "assign" if given.is_decided else "unsure", given.name
        change, source = 0, _MARK_OF_OTHER if given.is_other else ASIDE
        sets, labelled_by = [given.rows, *[given.rows[:0]] * 3], str(given.source)
    else:
        kind, name, change, source = given.kind, "", given.change, given.source
        sets, labelled_by = [given.rows, given.peers, given.strays, given.overruled], ""
    values = event, kind, given.cluster, given.size, change, *map(_packed, sets), name, source
    connection.execute(f"INSERT INTO fixes VALUES ({'?, ' * len(values)}?)", (*values, labelled_by))
    connection.execute("UPDATE state SET unused_id = max(unused_id, ?)", (given.cluster + 1,))


def replace_authors(connection: sqlite3.Connection, names: Mapping[str | None, str]) -> None:
    """For a copy of a project that nobody has open. No trace of the old names stays in the file."""
    connection.execute("PRAGMA secure_delete = ON")
    connection.create_function("replaced", 1, lambda name: names.get(name, name))
    connection.execute(
        "UPDATE events SET key = NULL, author = replaced(author), "
        "whose = CASE action WHEN 'retract-all' THEN replaced(whose) END"
    )


def _read_rows(
    connection: sqlite3.Connection, event: int, by: str | None, at: float
) -> Assignment | Fix:
    query = "SELECT * FROM fixes WHERE event = ?"
    found = connection.execute(query, (event,)).fetchone()
    _, kind, cluster, size, change, *sets, name, source, labelled_by = found
    if kind in ("assign", "unsure"):
        rows, is_other = _unpacked(sets[0]), source == _MARK_OF_OTHER
        return Assignment(rows, cluster, size, name, is_other, event, by, at, labelled_by)
    rows, peers, strays, overruled = map(_unpacked, sets)
    return Fix(kind, rows, cluster, size, change, peers, source, strays, overruled, event, by, at)


def _packed(numbers: Ints) -> bytes:
    return zlib.compress(np.diff(np.sort(numbers), prepend=0).astype("<u4").tobytes(), 1)


def _unpacked(packed: bytes) -> Ints:
    return np.frombuffer(zlib.decompress(packed), "<u4").cumsum(dtype=np.int64)
