"""Format 5 logged each known label twice: in its class's assignment, and as invented pairs."""

import sqlite3
from dataclasses import replace

import numpy as np

from ...data.known_labels import is_column
from ...records import Answer, Assignment
from .. import events
from ..replay import Replay


def drop_known_pairs(connection: sqlite3.Connection, log: Replay) -> dict[int, list[int]]:
    """Returns, for each retraction of a whole class, the pairs that it took along.

    A pair stays if one of its rows has no assignment, or if another event is about it.
    """
    given = [each for each in log.given.values() if is_column(each.by)]
    classes = [each for each in given if isinstance(each, Assignment)]
    pairs = [each for each in given if isinstance(each, Answer)]
    known = {(each.by, row) for each in classes for row in each.rows.tolist()}
    query = "SELECT target, max(id) FROM events WHERE action NOT IN ('fix', 'return') GROUP BY 1"
    named_at: dict[int, int] = dict(connection.execute(query).fetchall())
    spare = {
        each.id: each
        for each in pairs
        if each.id not in named_at and {(each.by, each.a), (each.by, each.b)} <= known
    }
    kept = [each for each in pairs if each.id not in spare]
    companions: dict[int, list[int]] = {}
    (last_event,) = connection.execute("SELECT max(id) FROM events").fetchone()
    for assignment in classes:
        withdrawn = [each for each in kept if each.id < assignment.id < named_at.get(each.id, 0)]
        withdrawn.sort(key=lambda each: each.id not in log.standing)
        freeing = {e.b: e.id for e in withdrawn if e.by == assignment.by and e.b in assignment.rows}
        rows = {*assignment.rows.tolist()}
        along = [e.id for e in kept if e.by == assignment.by and not rows.isdisjoint((e.a, e.b))]
        query = "SELECT id FROM events WHERE action = 'retract' AND target = ?"
        companions |= {id: along for (id,) in connection.execute(query, (assignment.id,))}
        _restate(connection, assignment, freeing, spare)
    connection.executemany("DELETE FROM events WHERE id = ?", zip(spare))
    # Versions know how far the log had come, so its last id must never be given again.
    query = "INSERT OR IGNORE INTO events (id, action, at, format) VALUES (?, 'undo', 0, 5)"
    if classes:
        connection.execute(query, (last_event,))
    return companions


def _restate(
    connection: sqlite3.Connection,
    assignment: Assignment,
    freeing: dict[int, int],
    spare: dict[int, Answer],
) -> None:
    """Withdrawing a pair freed its second row. So that row's assignment takes the pair's place, and
    the withdrawal and its undo go on working. `freeing` has the pair of each such row.
    """
    for row, pair in freeing.items():
        _put_in_place(connection, replace(assignment, rows=np.array([row])), pair)
    rest = replace(assignment, rows=np.setdiff1d(assignment.rows, [*freeing]).astype(np.int64))
    # One that an earlier migration logged late names a pair, with which it came and went.
    query = "SELECT target FROM events WHERE id = ?"
    (came_with,) = connection.execute(query, (assignment.id,)).fetchone()
    places = [id for id, pair in spare.items() if pair.by == assignment.by] if came_with else []
    if not len(rest.rows):
        id = min(freeing.values())
    else:
        id = min(places, key=lambda place: abs(place - came_with), default=assignment.id)
        spare.pop(id, None)
        _put_in_place(connection, rest, id)
    if id != assignment.id:
        connection.execute("DELETE FROM fixes WHERE event = ?", (assignment.id,))
        connection.execute("DELETE FROM events WHERE id = ?", (assignment.id,))
        query = "UPDATE events SET target = ? WHERE target = ? AND action != 'return'"
        connection.execute(query, (id, assignment.id))


def _put_in_place(connection: sqlite3.Connection, assignment: Assignment, event: int) -> None:
    emptied = "a = NULL, b = NULL, kind = NULL, target = NULL"
    connection.execute(f"UPDATE events SET action = 'fix', {emptied} WHERE id = ?", (event,))
    connection.execute("DELETE FROM fixes WHERE event = ?", (event,))
    events.add_rows(connection, event, assignment)
