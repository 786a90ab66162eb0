"""The states that a project's data has been in, and which grew from which.

After a return to earlier data, other rows can be appended in place of those that went. A row's
number alone therefore does not say which row it is: its batch does.
"""

import json
import sqlite3
from itertools import pairwise, takewhile
from typing import NamedTuple


class Stage(NamedTuple):
    features_id: str
    rows: int


class DataState(NamedTuple):
    manifest: str
    lineage: tuple[Stage, ...]  # the features that it grew from, oldest first, and then its own

    @property
    def rows(self) -> int:
        return self.lineage[-1].rows

    def batch_of(self, row: int) -> str | None:
        """The id of the first features that had this row. None if there is no such row."""
        return next((each.features_id for each in self.lineage if 0 <= row < each.rows), None)

    def rows_shared_with(self, other: "DataState") -> int:
        return max((each.rows for each in {*self.lineage} & {*other.lineage}), default=0)

    def grown_from(self) -> list[str]:
        """The ids of its features and of those that only appending lies between, newest first."""
        steps = takewhile(lambda step: step[0].rows > step[1].rows, pairwise(self.lineage[::-1]))
        return [self.lineage[-1].features_id, *(older.features_id for _, older in steps)]

    def followed_by(self, manifest: str, stage: Stage) -> "DataState":
        is_new = stage != self.lineage[-1]
        return DataState(manifest, (*self.lineage, stage) if is_new else self.lineage)


def add(connection: sqlite3.Connection, state: DataState) -> None:
    query = "INSERT INTO data_states (manifest, lineage) VALUES (?, ?)"
    connection.execute(query, (state.manifest, json.dumps(state.lineage)))


def make_present(connection: sqlite3.Connection, state: DataState) -> None:
    connection.execute("UPDATE state SET data = ?", (state.manifest,))


def first(connection: sqlite3.Connection) -> DataState:
    return _read(connection, "ORDER BY id LIMIT 1")[0]


def present(connection: sqlite3.Connection) -> DataState:
    return _read(connection, "WHERE manifest = (SELECT data FROM state)")[0]


def named(connection: sqlite3.Connection, manifest: str) -> DataState:
    return _read(connection, "WHERE manifest = ?", manifest)[0]


def every(connection: sqlite3.Connection) -> list[DataState]:
    return _read(connection, "")


def _read(connection: sqlite3.Connection, clause: str, *values: str) -> list[DataState]:
    found = connection.execute(f"SELECT manifest, lineage FROM data_states {clause}", values)
    return [
        DataState(manifest, tuple(Stage(*each) for each in json.loads(lineage)))
        for manifest, lineage in found
    ]
