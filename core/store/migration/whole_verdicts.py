"""In format 5, "keep it whole" and "keep them apart" were only notes not to ask again."""

import json
import sqlite3
from pathlib import Path

import numpy as np

from ...records import Fix, Ints
from .. import events
from ..versions import read_labels


def make_verdicts_evidence(connection: sqlite3.Connection, folder: Path) -> None:
    """Each becomes a fix, unless the current version has overturned it already."""
    numbers = connection.execute("SELECT number FROM versions ORDER BY number DESC").fetchall()
    readable = (read_labels(folder, number) for (number,) in numbers)
    now = next((labels for labels in readable if labels is not None), None)
    for event in events.after(connection, 0):
        for subject, (old, verdict) in event.chosen.items():
            if not subject.startswith("judged/"):
                continue
            version, _, *ids = verdict["about"].split("-")
            then = read_labels(folder, int(version)) if verdict["said"] == "no" else None
            fix = _as_fix(then, now, [*map(int, ids)])
            new = verdict | {"fix": event.id if fix else None}
            chosen = json.dumps({subject: (old and old | {"fix": None}, new)})
            query = "UPDATE events SET action = ?, chosen = ? WHERE id = ?"
            connection.execute(query, ("fix" if fix else event.action, chosen, event.id))
            if fix:
                events.add_rows(connection, event.id, fix)


def _as_fix(then: Ints | None, now: Ints | None, ids: list[int]) -> Fix | None:
    """On the rows that were shown, and that are still in their groups."""
    if then is None or now is None or len(now) < len(then):
        return None
    kept = [np.flatnonzero((then == id) & (now[: len(then)] == id)) for id in ids]
    if any(2 * len(rows) <= np.sum(then == id) for rows, id in zip(kept, ids, strict=True)):
        return None
    if len(ids) == 1:
        return Fix("whole", kept[0], ids[0], len(then))
    return Fix("apart", kept[0], ids[0], len(then), 0, kept[1], ids[1])
