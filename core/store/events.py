"""The log's events, as rows of the database."""

import sqlite3
import time
import zlib
from typing import NamedTuple

import numpy as np

from ..errors import LinkwiseError
from ..records import Answer, Fix, Ints, NewAnswer
from . import data_states
from .data_states import DataState
from .database import note_change

_SETS = ("rows", "peers", "strays", "overruled")


class Event(NamedTuple):
    id: int
    action: str
    target: int | None
    by: str | None
    whose: str | None  # of a retract-all
    given: Answer | Fix | None
    data: DataState | None  # that it switches to


def after(connection: sqlite3.Connection, last: int) -> list[Event]:
    query = (
        "SELECT id, action, target, a, b, kind, author, at, whose, insist, data FROM events "
        "WHERE id > ? ORDER BY id"
    )
    found, rows = [], connection.execute(query, (last,)).fetchall()
    for event, action, target, a, b, kind, by, at, whose, insist, manifest in rows:
        given: Answer | Fix | None = None
        if action == "answer":
            given = Answer(event, a, b, kind, by, at, bool(insist))
        elif action == "fix":
            given = _read_fix(connection, event, by, at)
        data = manifest and data_states.named(connection, manifest)
        found.append(Event(event, action, target, by, whose, given, data))
    return found


def count_after(connection: sqlite3.Connection, last: int) -> int:
    """Without a step that had nothing to act on, or an assignment that only restates pairs."""
    query = (
        "SELECT count(*) FROM events WHERE id > ? AND CASE "
        "WHEN target IS NULL THEN action NOT IN ('undo', 'redo') ELSE action != 'fix' END"
    )
    return int(connection.execute(query, (last,)).fetchone()[0])


def with_key(
    connection: sqlite3.Connection, key: str | None, action: str
) -> tuple[int, int | None] | None:
    """The id and target of the event that already has this key."""
    query = "SELECT id, target, action FROM events WHERE key = ?"
    found = connection.execute(query, (key,)).fetchone()
    if found and found[2] != action:
        raise LinkwiseError(f'The key "{key}" was already used, to {found[2]}. Choose a new one.')
    return (found[0], found[1]) if found else None


def append(
    connection: sqlite3.Connection,
    action: str,
    *,
    target: int | None = None,
    key: str | None = None,
    answer: NewAnswer | None = None,
    by: str | None = None,
    whose: str | None = None,
    data: DataState | None = None,
) -> int:
    now = time.time()
    said = (*answer[:3], answer.insist) if answer else (None, None, None, True)
    cursor = connection.execute(
        "INSERT INTO events (action, target, key, at, author, whose, data, a, b, kind, insist) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (action, target, key, now, by, whose, data and data.manifest, *said),
    )
    if data is not None:
        data_states.make_present(connection, data)
    if target or action not in ("undo", "redo"):
        note_change(connection, now)
    assert cursor.lastrowid is not None
    return cursor.lastrowid


def append_fix(
    connection: sqlite3.Connection,
    fix: Fix,
    by: str | None,
    key: str | None = None,
    restating: int | None = None,
) -> int:
    """Its size grows with the rows that it names, not with their pairs."""
    event = append(connection, "fix", target=restating, key=key, by=by)
    values = event, fix.kind, fix.cluster, fix.size, fix.change
    sets = (_packed(getattr(fix, name)) for name in _SETS)
    query = "INSERT INTO fixes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    connection.execute(query, (*values, *sets, fix.name, fix.source))
    connection.execute("UPDATE state SET unused_id = max(unused_id, ?)", (fix.cluster + 1,))
    return event


def _read_fix(connection: sqlite3.Connection, event: int, by: str | None, at: float) -> Fix:
    query = "SELECT * FROM fixes WHERE event = ?"
    found = connection.execute(query, (event,)).fetchone()
    _, kind, cluster, size, change, *sets, name, source = found
    rows, peers, strays, overruled = map(_unpacked, sets)
    return Fix(
        kind, rows, cluster, size, change, peers, source, strays, overruled, event, by, at, name
    )


def _packed(numbers: Ints) -> bytes:
    return zlib.compress(np.diff(np.sort(numbers), prepend=0).astype("<u4").tobytes(), 1)


def _unpacked(packed: bytes) -> Ints:
    return np.frombuffer(zlib.decompress(packed), "<u4").cumsum(dtype=np.int64)
