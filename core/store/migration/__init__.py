"""Brings a project to today's format. Only this package knows the older ones."""

import sqlite3
from pathlib import Path

from ...files import explained_os_errors
from .. import data_states
from ..data_files import DataFiles
from ..data_states import DataState, Stage
from ..database import Database
from ..schema import FORMAT
from .first_data import describe_data
from .group_choices import log_names, place_parents
from .known_pairs import drop_known_pairs
from .label_marks import mark_versions
from .lasting_groups import make_groups_last
from .old_claims import write_claims
from .side_files import upgrade_array_files, upgrade_data
from .sources import give_listed_names_ids, mark_sources
from .whole_verdicts import make_verdicts_evidence

# What each format added to the one before it.
_ADDED = {
    2: [
        "ALTER TABLE state ADD COLUMN data TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE versions ADD COLUMN edition TEXT NOT NULL DEFAULT ''",
        "CREATE TABLE names (cluster INTEGER UNIQUE, name TEXT NOT NULL, typical_row)",
    ],
    3: [
        """CREATE TABLE fixes (
            event INTEGER PRIMARY KEY REFERENCES events, kind TEXT NOT NULL,
            cluster INTEGER NOT NULL, size INTEGER NOT NULL, change INTEGER NOT NULL,
            rows BLOB NOT NULL, peers BLOB NOT NULL, rivals BLOB NOT NULL, strays BLOB NOT NULL,
            overruled BLOB NOT NULL)""",
        """CREATE TABLE audits (
            id INTEGER PRIMARY KEY, version INTEGER NOT NULL REFERENCES versions,
            a INTEGER NOT NULL, b INTEGER NOT NULL, stratum INTEGER NOT NULL,
            inside INTEGER NOT NULL, close INTEGER NOT NULL, far INTEGER NOT NULL,
            verdict TEXT, author TEXT, at REAL)""",
        "ALTER TABLE versions ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE versions ADD COLUMN origin INTEGER REFERENCES versions",
    ],
    4: [
        "ALTER TABLE events ADD COLUMN whose TEXT",
        "ALTER TABLE state ADD COLUMN overlap REAL NOT NULL DEFAULT 0.1",
    ],
    5: [
        """CREATE TABLE data_states (
            id INTEGER PRIMARY KEY, manifest TEXT NOT NULL UNIQUE, lineage TEXT NOT NULL)""",
        "ALTER TABLE versions ADD COLUMN learned_from_labels INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE versions ADD COLUMN data TEXT",
        "ALTER TABLE events ADD COLUMN insist INTEGER NOT NULL DEFAULT 1",
        "ALTER TABLE versions ADD COLUMN made_after INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE events ADD COLUMN data TEXT",
        "ALTER TABLE events ADD COLUMN chosen TEXT",
        "ALTER TABLE events ADD COLUMN part_of INTEGER REFERENCES events",
        "ALTER TABLE events ADD COLUMN version INTEGER",
        "ALTER TABLE events ADD COLUMN shown INTEGER",
        "ALTER TABLE events ADD COLUMN format INTEGER NOT NULL DEFAULT 4",
        "ALTER TABLE fixes ADD COLUMN name TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE fixes ADD COLUMN source INTEGER NOT NULL DEFAULT -1",
        "ALTER TABLE fixes DROP COLUMN rivals",
        "ALTER TABLE state ADD COLUMN unused_id INTEGER NOT NULL DEFAULT 0",
    ],
    6: [
        "ALTER TABLE events ADD COLUMN claims TEXT",
        "ALTER TABLE fixes ADD COLUMN labelled_by TEXT NOT NULL DEFAULT ''",
    ],
}
# What only the migration still needs.
_DROPPED = [
    "DROP TABLE names",
    "ALTER TABLE events DROP COLUMN format",
    "ALTER TABLE audits DROP COLUMN author",
    "ALTER TABLE audits DROP COLUMN at",
]


# A version that took in no event, though one before it had, is an adopted run. Its time tells.
_MADE_AFTER = """
    UPDATE versions SET made_after = CASE
        WHEN last_event = 0 AND origin IS NULL AND (learned_from_labels OR EXISTS (
            SELECT 1 FROM versions AS old WHERE old.number < versions.number AND old.last_event))
        THEN (SELECT coalesce(max(id), 0) FROM events WHERE events.at <= versions.at)
        ELSE last_event END"""


def migrate(database: Database, folder: Path) -> None:
    """One transaction decides it, so after a crash it is made again from the start."""
    with database.writing() as connection, explained_os_errors(f'bring "{folder}" up to date'):
        (found,) = connection.execute("PRAGMA user_version").fetchone()
        if found == FORMAT:  # another process has come first
            return
        for number in range(found + 1, FORMAT + 1):
            for statement in _ADDED[number]:
                connection.execute(statement)
        upgrade_array_files(folder)
        if found < 2:
            connection.execute("UPDATE state SET data = ?", (describe_data(folder / "data"),))
        upgrade_data(connection, folder)
        if found < 5:
            _fill_format_5(connection, folder)
        _fill_format_6(connection, folder)
        for statement in _DROPPED:
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {FORMAT}")


def _fill_format_5(connection: sqlite3.Connection, folder: Path) -> None:
    data = DataFiles(folder / "data", connection.execute("SELECT data FROM state").fetchone()[0])
    # The files of earlier features were not kept, so they count as having brought no rows.
    query = "SELECT edition FROM versions WHERE edition != ? GROUP BY edition ORDER BY min(number)"
    earlier = [Stage(each, 0) for (each,) in connection.execute(query, (data.features_id,))]
    lineage = *earlier, Stage(data.features_id, data.rows)
    data_states.add(connection, DataState(data.name, lineage))
    query = "UPDATE versions SET data = ? WHERE edition = ?"
    connection.execute(query, (data.name, data.features_id))
    mark_versions(connection, folder / "experiments")
    connection.execute(_MADE_AFTER)
    make_groups_last(connection, folder, data)


def _fill_format_6(connection: sqlite3.Connection, folder: Path) -> None:
    log = write_claims(connection, drop_known_pairs(connection, write_claims(connection)))
    make_verdicts_evidence(connection, folder)
    place_parents(connection)
    log_names(connection, log)
    give_listed_names_ids(connection)
    mark_sources(connection)
