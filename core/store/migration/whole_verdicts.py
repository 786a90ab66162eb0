"""In format 5, "keep it whole" and "keep them apart" were only notes not to ask again."""

import json
import sqlite3
from pathlib import Path

import numpy as np

from ...records import Fix, Ints
from .. import events
from ..replay import Replay
from ..versions import read_labels


def make_verdicts_evidence(connection: sqlite3.Connection, folder: Path, log: Replay) -> None:
    """Each becomes a fix, unless the current version has overturned it already."""
    (newest,) = connection.execute("SELECT max(number) FROM versions").fetchone()
    now = read_labels(folder, newest or 0)
    for action in dict.fromkeys(log.actions.values()):
        for subject, (old, verdict) in action.chosen.items():
            if now is None or not subject.startswith("judged/") or verdict["said"] != "no":
                continue
            version, _, *ids = verdict["about"].split("-")
            then = read_labels(folder, int(version))
            if then is not None and (fix := _as_fix(then, now, [*map(int, ids)])):
                chosen = json.dumps({subject: (old, verdict | {"fix": action.id})})
                query = "UPDATE events SET action = 'fix', chosen = ? WHERE id = ?"
                connection.execute(query, (chosen, action.id))
                events.add_rows(connection, action.id, fix)


def _as_fix(then: Ints, now: Ints, ids: list[int]) -> Fix | None:
    """On the rows that were shown, and that are still in their groups."""
    if len(now) < len(then):
        return None
    kept = [np.flatnonzero((then == id) & (now[: len(then)] == id)) for id in ids]
    if any(2 * len(rows) <= np.sum(then == id) for rows, id in zip(kept, ids, strict=True)):
        return None
    if len(ids) == 1:
        return Fix("whole", kept[0], ids[0], len(then))
    return Fix("apart", kept[0], ids[0], len(then), 0, kept[1], ids[1])
