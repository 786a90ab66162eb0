"""Up to format 5 an assignment did not say how it came about, and a listed group had no id."""

import json
import sqlite3

from ...data.known_labels import is_column
from ...data.values import label_key
from ...records import Assignment, source_by_size
from .. import events


def mark_sources(connection: sqlite3.Connection) -> None:
    for event in events.after(connection, 0):
        if isinstance(given := event.given, Assignment):
            source = "column" if is_column(given.by) else source_by_size(given.rows)
            query = "UPDATE fixes SET labelled_by = ? WHERE event = ?"
            connection.execute(query, (source, event.id))


def give_listed_names_ids(connection: sqlite3.Connection) -> None:
    """A group that bears such a name takes its place, as it does today."""
    (first,) = connection.execute("SELECT unused_id FROM state").fetchone()
    ids: dict[str, int] = {}

    def with_ids(names: list[str] | None) -> list[tuple[int, str]] | None:
        listed = [(ids.setdefault(label_key(name), first + len(ids)), name) for name in names or ()]
        return listed or None

    for event in events.after(connection, 0):
        if "list" in event.chosen:
            chosen = {**event.chosen, "list": [*map(with_ids, event.chosen["list"])]}
            query = "UPDATE events SET chosen = ? WHERE id = ?"
            connection.execute(query, (json.dumps(chosen), event.id))
    connection.execute("UPDATE state SET unused_id = ?", (first + len(ids),))
