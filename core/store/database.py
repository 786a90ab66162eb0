"""Transactions on a project's SQLite file."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from ..errors import DamagedError, LinkwiseError, StorageError
from . import data_states
from .backup import Backup
from .connections import connected
from .schema import FILE_NAME, FORMAT, TABLES

_ADVICE = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space",
    sqlite3.SQLITE_READONLY: "its folder is read-only. Allow writing there, or use a copy",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Check its folder's permissions and free space",
    sqlite3.SQLITE_BUSY: "another program has kept it locked",
    sqlite3.SQLITE_IOERR: "the disk reported an error. It may be full",
}


class Database:
    """Opens a connection for each transaction, so that any thread may use it."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._backup = Backup(self._path)
        self._thread = threading.local()

    def create(self, settings: str, data: data_states.DataState) -> None:
        with self._connect("rwc") as connection:
            connection.executescript(f"BEGIN; {TABLES} PRAGMA user_version = {FORMAT};")
            query = "INSERT INTO state (settings, data) VALUES (?, ?)"
            connection.execute(query, (settings, data.manifest))
            data_states.add(connection, data)
            connection.commit()

    def format(self) -> int:
        with self.reading() as connection:
            (found,) = connection.execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            raise LinkwiseError(
                f'"{self._path.parent}" was saved by a newer Linkwise, in format {found}. '
                f"This one reads format {FORMAT}. Upgrade Linkwise to open it."
            )
        if found < 1:
            raise DamagedError(self._path)
        return int(found)

    def copy_to(self, folder: Path) -> None:
        with self.reading() as original, connected(folder / FILE_NAME, "rwc") as copy:
            original.backup(copy)

    def holds_only_tables(self) -> bool:
        """A view or a trigger would be code of whoever made the file."""
        query = (
            "SELECT count(*) FROM sqlite_master "
            "WHERE type != 'index' AND (type != 'table' OR rootpage = 0)"
        )
        with self.reading() as connection:
            return not connection.execute(query).fetchone()[0]

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._explained(), self._reader() as connection:
            connection.execute("BEGIN")
            try:
                yield connection
            finally:
                connection.rollback()

    @contextmanager
    def sharing_reads(self) -> Iterator[None]:
        """This thread's reads use one connection meanwhile. Opening one costs several queries."""
        if getattr(self._thread, "connection", None):
            yield
            return
        with self._connect("rw") as connection:
            self._thread.connection = connection
            try:
                yield
            finally:
                self._thread.connection = None

    @contextmanager
    def writing(self, backed_up: bool = True) -> Iterator[sqlite3.Connection]:
        with self._connect("rw") as connection:
            # The rollback journal stays on: WAL fails on network drives.
            connection.execute("PRAGMA synchronous = EXTRA")
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.commit()
            if backed_up:
                self._backup.follow(connection)

    def _reader(self) -> AbstractContextManager[sqlite3.Connection]:
        shared = getattr(self._thread, "connection", None)
        return (
            nullcontext(shared) if shared and not shared.in_transaction else connected(self._path)
        )

    @contextmanager
    def _connect(self, mode: str) -> Iterator[sqlite3.Connection]:
        with self._explained(), connected(self._path, mode) as connection:
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if (
                code not in _ADVICE or not self._path.exists()
            ) and self._backup.restore_if_needed():
                cause = "it was damaged. Its backup has taken its place, so try again"
            else:
                cause = _ADVICE.get(code, str(error))
            raise StorageError(f'Could not use "{self._path}": {cause}.') from error


def note_change(connection: sqlite3.Connection, at: float) -> None:
    """Record that the current version is out of date."""
    connection.execute("UPDATE state SET changed_at = ?", (at,))
