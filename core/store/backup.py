"""A second database that follows the first, write by write, and takes its place if it is damaged.

It is written only under the first one's write lock, and is not synced: after a power cut the
first is whole, and a damaged backup is made again.
"""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from ..errors import LinkwiseError
from ..files import explained_os_errors, move, new_draft, sync_folder
from .connections import address_of, connected, is_damaged
from .locks import holding
from .notices import Notices

BACKUP_NAME = "backup.db"

_IS_BEHIND_THE_SAME_LOG = """
    SELECT (SELECT at FROM backup.events ORDER BY id DESC LIMIT 1)
    IS (SELECT at FROM main.events WHERE id = (SELECT max(id) FROM backup.events))"""
_KEYS = {
    "events": "id",
    "fixes": "event",
    "data_states": "id",
    "versions": "number",
    "audits": "id",
}
_CATCH_UP = [
    *(
        f"INSERT INTO backup.{table} SELECT * FROM main.{table} "
        f"WHERE {key} > (SELECT coalesce(max({key}), -1) FROM backup.{table})"
        for table, key in _KEYS.items()
    ),
    "DELETE FROM backup.state",
    "INSERT INTO backup.state SELECT * FROM main.state",
]
# Only a choice, or its undo, changes rows that are there: a version's pin, or an audit's verdict.
_LACKS_A_CHOICE = """
    SELECT count(*) FROM main.events AS new LEFT JOIN main.events AS own
    ON new.action IN ('undo', 'redo') AND own.id = new.target
    WHERE new.id > (SELECT coalesce(max(id), 0) FROM backup.events)
    AND coalesce(new.chosen, own.chosen) IS NOT NULL"""
_COPY_CHOICES = [
    f"REPLACE INTO backup.{table} SELECT * FROM main.{table} EXCEPT SELECT * FROM backup.{table}"
    for table in ("versions", "audits")
]

_log = logging.getLogger("linkwise")


class Backup:
    def __init__(self, database: Path) -> None:
        self._database = database
        self._path = database.with_name(BACKUP_NAME)

    def follow(self, connection: sqlite3.Connection) -> None:
        """After a commit. A failure is only logged, since the write itself is safe."""
        try:
            if not self._catch_up(connection):
                self._renew()
        except (sqlite3.Error, OSError) as error:
            _log.warning('Could not bring "%s" up to date: %s', self._path, error)

    def renew_if_needed(self) -> None:
        if is_damaged(self._path):
            with suppress(sqlite3.Error, OSError):  # a read-only project still opens
                self._renew()

    def restore_if_needed(self) -> bool:
        """Whether the database was damaged, and is now whole. The damaged file is kept."""
        if not (self._path.exists() and is_damaged(self._database)):
            return False
        action = f'replace the damaged "{self._database}" with its backup'
        with explained_os_errors(action), holding(self._path.with_suffix(".lock")):
            if not is_damaged(self._database):
                return True  # by another process
            if is_damaged(self._path):
                raise LinkwiseError(
                    f'"{self._database}" and its backup are both damaged. Restore one from a copy.'
                )
            try:
                _replace(self._database, self._path)
            except sqlite3.Error as error:
                raise LinkwiseError(f"Could not {action}: {error}.") from error
        Notices(self._database.parent).add(
            "The project's database was damaged. Its automatic backup, which follows every "
            "answer, has taken its place."
        )
        return True

    def _catch_up(self, connection: sqlite3.Connection) -> bool:
        """False if the backup is missing or damaged, or is of another format or another log."""
        try:
            with _attached(connection, self._path), connection:
                connection.execute("PRAGMA backup.synchronous = OFF")
                connection.execute("BEGIN IMMEDIATE")
                formats = [f"PRAGMA {each}.user_version" for each in ("main", "backup")]
                if len({connection.execute(each).fetchone() for each in formats}) > 1:
                    return False
                if not connection.execute(_IS_BEHIND_THE_SAME_LOG).fetchone()[0]:
                    return False
                (lacks_a_choice,) = connection.execute(_LACKS_A_CHOICE).fetchone()
                for statement in _CATCH_UP + _COPY_CHOICES * bool(lacks_a_choice):
                    connection.execute(statement)
        except sqlite3.DatabaseError:
            if is_damaged(self._path):
                return False
            raise
        return True

    def _renew(self) -> None:
        with connected(self._database) as connection:
            connection.execute("BEGIN IMMEDIATE")
            if not is_damaged(self._database):
                _replace(self._path, self._database)


@contextmanager
def _attached(connection: sqlite3.Connection, path: Path) -> Iterator[None]:
    connection.execute("ATTACH ? AS backup", (address_of(path, "rw"),))
    try:
        yield
    finally:
        connection.execute("DETACH backup")  # Windows cannot replace a file that is open


def _replace(target: Path, source: Path) -> None:
    """What was there stays under another name, since it may hold what the other lacks."""
    mark, draft = uuid4().hex[:8], new_draft(target.parent)
    try:
        with connected(source) as original, connected(draft, "rwc") as copy:
            original.backup(copy)
        for suffix in ("-journal", ""):
            with suppress(FileNotFoundError):
                move(Path(f"{target}{suffix}"), Path(f"{target}.old-{mark}{suffix}"))
        move(draft, target)
        sync_folder(target.parent)
    finally:
        draft.unlink(missing_ok=True)
