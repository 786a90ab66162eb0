"""Finds the versions of an older project that learned from the true labels."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ...records import METHODS_WITHOUT_ANSWERS


def mark_versions(connection: sqlite3.Connection, experiments: Path) -> None:
    """Format 4 kept no record of an adoption, so it is told by its run's method and scores."""
    runs, marked = [*_runs_on_true_labels(experiments)], set[int]()
    query = "SELECT number, origin, at, last_event, method, scores FROM versions ORDER BY number"
    for number, origin, at, last_event, method, scores in connection.execute(query).fetchall():
        own = last_event, method, _rounded(json.loads(scores) or {})
        is_adopted = any(began < at and run == own for began, run in runs)
        if (origin in marked) if origin else (is_adopted or number - 1 in marked):
            marked.add(number)
    marking = "UPDATE versions SET learned_from_labels = 1 WHERE number = ?"
    connection.executemany(marking, [(number,) for number in marked])


def _runs_on_true_labels(experiments: Path) -> Iterator[tuple[float, object]]:
    """For each run that learned from them: when it began, and how its version would look."""
    for folder in experiments.glob("[1-9]*"):
        # A damaged experiment must not keep its project from opening.
        with suppress(OSError, ValueError, LookupError, TypeError):
            saved = json.loads((folder / "design.json").read_bytes())
            kind, simulated = saved["design"]["kind"], saved["design"]["simulated"]
            last_event = 0 if simulated or saved["basis"]["fixes"] else saved["basis"]["last_event"]
            if saved["basis"]["labelled"] and (kind == "tune" or (kind == "compare" and simulated)):
                for run in json.loads((folder / "runs.json").read_bytes())["runs"]:
                    if run["method"] not in METHODS_WITHOUT_ANSWERS:
                        yield saved["began"], (last_event, run["method"], _rounded(run["scores"]))


def _rounded(scores: Mapping[str, float]) -> dict[str, float]:
    return {name: round(value, 9) for name, value in scores.items()}
