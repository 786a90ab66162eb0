"""Choices: the names, settings and other values that an action replaces, and undo puts back.

The log has every choice. The other tables hold the ones in force, so that reading one is a query.
A subject is a kind of choice, with what it is about after a slash, as in "name/7".
"""

import json
import sqlite3
import time
from typing import Any

from .database import note_change

SETTINGS = ("method", "clusters", "overrides")
_STORED_AS_SETTINGS = (*SETTINGS, "device")  # a return to a version leaves the device as it is

# The table and column of each kind that is one cell, and the column that says which row.
_CELLS = {
    "auto_refine": ("state", "auto_refine", None),
    "overlap": ("state", "overlap", None),
    "pin": ("versions", "pinned", "number"),
    "verdict": ("audits", "verdict", "id"),
}


class Choices:
    """A subject has the value of the latest action on it that is in force."""

    def __init__(self) -> None:
        self._first: dict[str, Any] = {}
        self._in_force: dict[str, dict[int, Any]] = {}

    def value(self, subject: str) -> Any:
        made = self._in_force.get(subject)
        return made[max(made)] if made else self._first.get(subject)

    def make(self, subject: str, action: int, old: object, new: object) -> None:
        self._first.setdefault(subject, old)
        self._in_force.setdefault(subject, {})[action] = new

    def drop(self, subject: str, action: int) -> None:
        self._in_force[subject].pop(action, None)

    def values(self, kind: str) -> dict[str, Any]:
        """By what they are about, in the order first made. Those that were all undone are none."""
        return self._made(kind, 0)

    def in_force(self, kind: str, since: int = 0) -> list[str]:
        """What the choices of this kind are about, that have a value from after that event."""
        return [about for about, value in self._made(kind, since).items() if value]

    def _made(self, kind: str, since: int) -> dict[str, Any]:
        return {
            about: self.value(subject)
            for subject, made in self._in_force.items()
            for own, _, about in [subject.partition("/")]
            if own == kind and max(made, default=0) > since
        }


def read(connection: sqlite3.Connection, subject: str, logged: object = None) -> Any:
    """`logged` is the answer for a kind that only the log keeps."""
    kind, _, about = subject.partition("/")
    if kind in _STORED_AS_SETTINGS:
        return read_settings(connection)[kind]
    if kind == "list":
        query = "SELECT name FROM names WHERE cluster IS NULL ORDER BY rowid"
        return [name for (name,) in connection.execute(query)]
    if kind == "name":
        found = connection.execute("SELECT name FROM names WHERE cluster = ?", (about,))
    elif kind in _CELLS:
        table, column, key = _CELLS[kind]
        found = connection.execute(f"SELECT {column} FROM {table} {_where(key)}", {"about": about})
    else:
        return logged
    return (found.fetchone() or [None])[0]


def write(connection: sqlite3.Connection, subject: str, value: Any) -> None:
    kind, _, about = subject.partition("/")
    if value == read(connection, subject):
        return
    if kind in _STORED_AS_SETTINGS:
        write_settings(connection, {kind: value})
        note_change(connection, time.time())
    elif kind == "list":
        connection.execute("DELETE FROM names WHERE cluster IS NULL")
        connection.executemany("INSERT INTO names VALUES (NULL, ?)", zip(value))
    elif kind == "name":
        connection.execute("DELETE FROM names WHERE cluster = ?", (about,))
        if value is not None:
            connection.execute("INSERT INTO names VALUES (?, ?)", (about, value))
    elif kind in _CELLS:
        table, column, key = _CELLS[kind]
        query = f"UPDATE {table} SET {column} = :value {_where(key)}"
        connection.execute(query, {"value": value, "about": about})


def read_settings(connection: sqlite3.Connection) -> dict[str, Any]:
    """Their number of clusters is that before any fix."""
    return dict(json.loads(connection.execute("SELECT settings FROM state").fetchone()[0]))


def write_settings(connection: sqlite3.Connection, changes: dict[str, Any]) -> None:
    saved = json.dumps(read_settings(connection) | changes)
    connection.execute("UPDATE state SET settings = ?", (saved,))


def _where(key: str | None) -> str:
    return f"WHERE {key} = :about" if key else ""
