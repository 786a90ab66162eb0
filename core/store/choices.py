"""Choices: the names, settings and other values that an action replaces, and undo puts back.

A subject is a kind of choice, with what it is about after a slash, as in "name/7". The log has
every choice. Those that queries need, such as the settings, are copied into the other tables.
"""

import json
import sqlite3
import time
from collections import defaultdict
from typing import Any

from ..evidence.groups import GroupChoices
from .database import note_change

SETTINGS = ("method", "clusters", "overrides")
WORDING = ("list", "closed", "name", "description", "keywords")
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
        # By kind, by what it is about, and by action. Under 0 is the value from before any action.
        self._made: dict[str, dict[str, dict[int, Any]]] = defaultdict(dict)
        self._of_groups: GroupChoices | None = None

    def value(self, subject: str) -> Any:
        kind, _, about = subject.partition("/")
        made = self._made[kind].get(about)
        return made[max(made)] if made else None

    def preset(self, subject: str, value: object) -> None:
        """No undo takes it back."""
        self._to_change(subject)[0] = value

    def make(self, subject: str, action: int, old: object, new: object) -> None:
        made = self._to_change(subject)
        made.setdefault(0, old)
        made[action] = new

    def drop(self, subject: str, action: int) -> None:
        self._to_change(subject).pop(action, None)

    def values(self, kind: str, since: int = -1) -> dict[str, Any]:
        """By what they are about, in the order first made. `since` leaves out the earlier ones."""
        latest = ((about, max(made), made) for about, made in self._made[kind].items())
        values = {about: made[action] for about, action, made in latest if action > since}
        return {about: value for about, value in values.items() if value is not None}

    def in_force(self, kind: str, since: int = -1) -> list[str]:
        """What the choices of this kind are about, that have a value from after that event."""
        return [about for about, value in self.values(kind, since).items() if value]

    def of_groups(self) -> GroupChoices:
        """It is the same object until a choice about groups is made or dropped."""
        if self._of_groups is None:
            self._of_groups = GroupChoices(
                names=self._by_id("name"),
                parents={id: tuple(place) for id, place in self._by_id("parent").items()},
                descriptions=self._by_id("description"),
                keywords=self._by_id("keywords"),
                listed=self.value("list") or (),
                is_closed=bool(self.value("closed")),
            )
        return self._of_groups

    def codebook_after(self, event: int) -> dict[str, Any]:
        """By subject, the values that it had then, as far as their actions are still in force."""
        then = {
            f"{kind}/{about}".rstrip("/"): made[max(each for each in made if each <= event)]
            for kind in WORDING
            for about, made in self._made[kind].items()
        }
        listed = {f"name/{id}" for id, _ in then.get("list") or ()}
        return {s: value for s, value in then.items() if s in listed or not s.startswith("name/")}

    def _by_id(self, kind: str) -> dict[int, Any]:
        return {int(id): value for id, value in self.values(kind).items()}

    def _to_change(self, subject: str) -> dict[int, Any]:
        kind, _, about = subject.partition("/")
        if kind in (*WORDING, "parent"):
            self._of_groups = None
        return self._made[kind].setdefault(about, {})


def read(connection: sqlite3.Connection, subject: str, logged: object = None) -> Any:
    """`logged` is the answer for a kind that only the log keeps."""
    kind, _, about = subject.partition("/")
    if kind in _STORED_AS_SETTINGS:
        return read_settings(connection)[kind]
    if kind not in _CELLS:
        return logged
    table, column, key = _CELLS[kind]
    found = connection.execute(f"SELECT {column} FROM {table} {_where(key)}", {"about": about})
    return (found.fetchone() or [None])[0]


def write(connection: sqlite3.Connection, subject: str, value: Any) -> None:
    kind, _, about = subject.partition("/")
    if value == read(connection, subject):
        return
    if kind in _STORED_AS_SETTINGS:
        write_settings(connection, {kind: value})
        note_change(connection, time.time())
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
