"""Up to format 4 an id could slip to other rows or be used again. Fixes and names now trust it."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from itertools import count
from pathlib import Path

import numpy as np

from ...records import ASIDE, Fix, Ints
from ..data_files import DataFiles
from .known_assignments import assign_known_labels
from .old_project import OldProject


def make_groups_last(connection: sqlite3.Connection, folder: Path, data: DataFiles) -> None:
    old = OldProject(connection, folder)
    query = "SELECT cluster FROM names WHERE cluster IS NOT NULL"
    named = {cluster for (cluster,) in connection.execute(query)}
    fresh_ids = count(max([old.highest_id(), *named]) + 1)
    for fix, cluster in _real_clusters(old, fresh_ids):
        connection.execute("UPDATE fixes SET cluster = ? WHERE event = ?", (cluster, fix.id))

    for fix, source in _sources(old):
        connection.execute("UPDATE fixes SET source = ? WHERE event = ?", (source, fix.id))

    awaited = {fix.cluster for fix in old.standing_fixes if fix.id not in old.taken_in}
    in_use = {*old.ids, *named, *awaited, ASIDE}
    query = "SELECT rowid, typical_row FROM names WHERE cluster IS NULL"
    waiting = dict(connection.execute(query).fetchall())
    for entry, cluster in _ended_clusters(old, waiting, in_use).items():
        connection.execute("UPDATE names SET cluster = ? WHERE rowid = ?", (cluster, entry))
        in_use.add(cluster)
    connection.execute("ALTER TABLE names DROP COLUMN typical_row")

    assign_known_labels(connection, old, data, fresh_ids, in_use)
    connection.execute("UPDATE state SET unused_id = ?", (next(fresh_ids),))


def _real_clusters(old: OldProject, fresh_ids: Iterator[int]) -> Iterator[tuple[Fix, int]]:
    """Each fix that needs a look, with the id that its group has now or will have again."""
    in_place_of: dict[int, int] = defaultdict(fresh_ids.__next__)
    moved_later = np.zeros(old.log.data.rows, bool)
    for fix in reversed(old.fixes):
        stands, is_taken_in = fix.id in old.log.standing, fix.id in old.taken_in
        witnesses = [rows[~moved_later[rows]] for rows in (fix.rows, fix.peers) if is_taken_in]
        found = next(filter(len, (_labels_of(old, rows) for rows in witnesses)), None)
        if fix.cluster != ASIDE and found is not None:
            yield fix, int(np.bincount(found).argmax())
        elif fix.cluster != ASIDE and (is_taken_in or not stands) and _is_id_reused(old, fix):
            yield fix, in_place_of[fix.cluster]
        if is_taken_in and not fix.is_about_lock:
            moved_later[fix.rows] = True


def _sources(old: OldProject) -> Iterator[tuple[Fix, int]]:
    """The cluster that each split divided, and that each merge not yet taken in is to end."""
    labels = old.labels.copy()
    for fix in old.standing_fixes:
        is_awaited = fix.id not in old.taken_in
        rows = fix.peers if fix.kind == "split" else fix.rows
        found = labels[rows[rows < len(labels)]]
        found = found[(found != ASIDE) & (found != fix.cluster)]
        if len(found) and (fix.kind == "split" or (fix.kind == "merge" and is_awaited)):
            yield fix, int(np.bincount(found).argmax())
        if is_awaited and not fix.is_about_lock:
            labels[fix.rows[fix.rows < len(labels)]] = fix.cluster


def _is_id_reused(old: OldProject, fix: Fix) -> bool:
    """Whether the fix's id now belongs to a cluster that has little in common with its own."""
    if (then := old.first_labels_with(fix)) is not None:
        members: Ints = np.flatnonzero(then == fix.cluster)
    elif fix.founds:
        members = fix.rows
    else:
        return False
    shared, size = (np.sum(each == fix.cluster) for each in (_labels_of(old, members), old.labels))
    return bool(2 * shared < min(len(members), size))


def _labels_of(old: OldProject, rows: Ints) -> Ints:
    labels = old.labels[rows[rows < len(old.labels)]]
    return np.asarray(labels[labels != ASIDE])


def _ended_clusters(
    old: OldProject, typical_rows: Mapping[int, int], in_use: Set[int]
) -> dict[int, int]:
    """For each waiting name, the last cluster that held its row and has ended."""
    passed: dict[int, list[int]] = {entry: [] for entry in typical_rows}
    for labels in old.kept_labels() if typical_rows else ():
        for entry, row in typical_rows.items():
            passed[entry] += {*labels[row : row + 1].tolist()} - in_use - {*passed[entry]}
    found: dict[int, int] = {}
    # A row that went through several has passed through the clusters of other names.
    for entry in sorted(passed, key=lambda entry: len(passed[entry])):
        if free := [each for each in passed[entry] if each not in found.values()]:
            found[entry] = free[0]
    return found
