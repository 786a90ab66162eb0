"""What a project of format 4 had reached, for the migration to read."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...errors import DamagedError
from ...records import Fix, Ints
from ..array_files import read_one_array
from ..versions import read_labels, version_file
from .old_claims import write_claims


class OldProject:
    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self._folder = folder
        self.log = write_claims(connection)
        self.fixes = [each for each in self.log.given.values() if isinstance(each, Fix)]
        self.standing_fixes = [each for each in self.fixes if each.id in self.log.standing]
        query = "SELECT number, last_event FROM versions ORDER BY number DESC"
        self._last_events: dict[int, int] = dict(connection.execute(query).fetchall())
        number, labels = next(self._versions(), (0, np.empty(0, np.int64)))
        self.labels: Ints = labels
        self.ids = {*np.unique(self.labels).tolist()}  # of the current version's clusters
        self.taken_in = self.log.effects.standing_after(self._last_events.get(number, 0))

    def kept_labels(self) -> Iterator[Ints]:
        """Newest first."""
        return (labels for _, labels in self._versions())

    def first_labels_with(self, fix: Fix) -> Ints | None:
        later = [number for number, last in self._last_events.items() if last >= fix.id]
        stood = self.log.effects.standing_after
        if not later or fix.id not in stood(self._last_events[min(later)]):
            return None
        return read_labels(self._folder, min(later))

    def highest_id(self) -> int:
        """In any version or fix. A network also has ids for clusters without rows."""
        ids = [*(fix.cluster for fix in self.fixes), *(each.max() for each in self.kept_labels())]
        for file in (version_file(self._folder, number) for number in self._last_events):
            with suppress(DamagedError):
                ids += [read_one_array(file, "network.ids").max()] if file.exists() else []
        return int(max(ids, default=-1))

    def _versions(self) -> Iterator[tuple[int, Ints]]:
        for number in self._last_events:
            if (labels := read_labels(self._folder, number)) is not None:
                yield number, labels
