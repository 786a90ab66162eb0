"""Up to format 4 known labels were only pairs, and named whichever cluster held most of them."""

import sqlite3
from collections.abc import Iterator, Set

import numpy as np

from ...data.known_labels import author_of, group_name
from ...data.truth import Classes
from ...records import Answer, Assignment, Ints, pair_of
from .. import events
from ..data_files import DataFiles
from .old_project import OldProject


def assign_known_labels(
    connection: sqlite3.Connection,
    old: OldProject,
    data: DataFiles,
    fresh_ids: Iterator[int],
    ids_in_use: Set[int],
) -> None:
    """The assignments come last in the log, so they leave out each row that the user has overruled.

    The pairs of such a row go on counting as they did.
    """
    column = data.survey.plan.known
    if column is None or (known := data.known) is None:
        return
    first_pairs = _first_pairs_of_intact_rows(old, known, column)
    labels = np.pad(old.labels, (0, data.rows - len(old.labels)), constant_values=-1)
    homes = _homes(known, old.labels)
    (changed_at,) = connection.execute("SELECT changed_at FROM state").fetchone()
    for code, name in enumerate(map(group_name, known.names)):
        rows = np.flatnonzero((known.codes == code) & (first_pairs > 0))
        is_news = np.array([pair not in old.taken_in for pair in first_pairs[rows].tolist()], bool)
        if code not in homes and len(rows) and is_news.all():
            homes[code] = next(fresh_ids)
        if code not in homes:
            _name(connection, _ended_home(old, known, code, ids_in_use), name)
        elif len(rows := rows[is_news | (labels[rows] == homes[code])]):
            assignment = Assignment(rows, homes[code], data.rows, name)
            restated = int(first_pairs[rows[0]])
            event = events.append(
                connection, "fix", by=author_of(column), target=restated, format=5
            )
            events.add_rows(connection, event, assignment)
        else:
            _name(connection, homes[code], name)
    connection.execute("UPDATE state SET changed_at = ?", (changed_at,))  # nothing new to learn


def _first_pairs_of_intact_rows(old: OldProject, known: Classes, column: str) -> Ints:
    """For each row the id of its first pair, or 0 if a fix or a retraction has overruled it."""
    given = map(old.log.given.__getitem__, old.log.given_by(author_of(column)))
    pairs = [each for each in given if isinstance(each, Answer)]
    standing = {pair_of(each): each.id for each in pairs if each.id in old.log.standing}
    first = np.zeros(len(known.codes), np.int64)
    for pair, event in reversed(standing.items()):
        first[[*pair]] = event
    withdrawn = (each for each in pairs if pair_of(each) not in standing)
    first[[each.b for each in withdrawn]] = 0
    for fix in old.standing_fixes:
        first[fix.rows] *= fix.is_about_lock
    return first


def _homes(known: Classes, labels: Ints) -> dict[int, int]:
    """A class named the cluster with most of its rows, if they were most of those known there."""
    codes = known.codes[: len(labels)]
    rows = (codes >= 0) & (labels >= 0)
    counts = np.zeros((labels.max(initial=0) + 1, len(known.names)))
    np.add.at(counts, (labels[rows], codes[rows]), 1)
    return {
        code: int(cluster)
        for code, cluster in enumerate(counts.argmax(0))
        if 2 * counts[cluster, code] > counts[cluster].sum()
    }


def _ended_home(old: OldProject, known: Classes, code: int, ids_in_use: Set[int]) -> int | None:
    homes = (_homes(known, labels).get(code) for labels in old.kept_labels())
    last = next((each for each in homes if each is not None), None)
    return None if last in ids_in_use else last


def _name(connection: sqlite3.Connection, cluster: int | None, name: str) -> None:
    if cluster is not None:
        connection.execute("INSERT OR IGNORE INTO names VALUES (?, ?)", (cluster, name))
