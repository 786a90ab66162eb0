"""Up to format 5, names had a table of their own, and a parent was known by its name alone."""

import json
import sqlite3
from typing import Any

from ...evidence.tree import DEEPEST
from .. import data_states, events
from ..events import Chosen
from ..replay import Replay
from .old_claims import replayed

_OF_TREE = ("parent/", "grandparent/")


def log_names(connection: sqlite3.Connection, log: Replay) -> None:
    """Those from before the log had choices."""
    query = "SELECT cluster, name FROM names ORDER BY rowid"
    saved = connection.execute(query).fetchall()
    values: dict[str, Any] = {f"name/{id}": name for id, name in saved if id is not None}
    values["list"] = [name for id, name in saved if id is None] or None
    chosen = {
        subject: (None, value)
        for subject, value in values.items()
        if value is not None and log.choices.value(subject) is None
    }
    if chosen:
        events.append(connection, "preset", by=None, chosen=chosen)


def place_parents(connection: sqlite3.Connection) -> None:
    """Each action on the tree becomes one on the whole paths of the groups that it moved."""
    old = Replay(data_states.first(connection))
    for event in events.after(connection, 0):
        is_of_tree = any(each.startswith(_OF_TREE) for each in event.chosen)
        before = _paths(old) if is_of_tree else {}
        old.take(event)
        if is_of_tree:
            chosen = {
                subject: (before.get(subject), path)
                for subject, path in _paths(old).items()
                if subject in event.chosen or path != before.get(subject)
            }
            _store(connection, event.id, chosen)
    _mend_crossed_undos(connection, _paths(old))


def _mend_crossed_undos(connection: sqlite3.Connection, paths: dict[str, list[str]]) -> None:
    """Someone may have undone a parent's move after a colleague put a group under that parent."""
    new = replayed(connection)
    for id in new.choices.values("parent"):
        subject = f"parent/{id}"
        if (path := paths.get(subject)) != new.choices.value(subject):
            actions = [each for each in new.actions.values() if subject in each.chosen]
            done = [each for each in actions if new.stacks.is_done(each)]
            action = done[-1] if done else actions[0]
            old, then = action.chosen[subject]
            action.chosen = {**action.chosen, subject: (old, path) if done else (path, then)}
            _store(connection, action.id, action.chosen)


def _paths(old: Replay) -> dict[str, list[str]]:
    """By the subject of each group that was placed. Where links close a circle, it is left open."""
    parents, above = old.choices.values("parent"), old.choices.values("grandparent")
    names = reversed([*parents.values(), *above.values()])
    spellings = {name.casefold(): name for name in names}
    paths = {}
    for id, name in parents.items():
        path: list[str] = []
        while name and spellings[name.casefold()] not in path:
            path.insert(0, spellings[name.casefold()])
            name = above.get(name.casefold())
        if len(path) > DEEPEST:  # there was no limit
            path[DEEPEST - 1 :] = [" / ".join(path[DEEPEST - 1 :])]
        paths[f"parent/{id}"] = path
    return paths


def _store(connection: sqlite3.Connection, event: int, chosen: Chosen) -> None:
    action = "choose" if chosen else "repeat"
    query = "UPDATE events SET action = ?, chosen = ? WHERE id = ?"
    connection.execute(query, (action, json.dumps(chosen) if chosen else None, event))
