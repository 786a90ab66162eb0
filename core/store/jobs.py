"""Whether a refinement is wanted, and how the latest one is going."""

import sqlite3
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .database import Database
from .locks import holding

QUIET_SECONDS = 0.03  # answers closer together than this are one burst

_WANTED = "requested OR (auto_refine AND changed_at IS NOT NULL)"
_MOST_KILLS = 3  # in a row: then the job itself is the likely cause
_GIVEN_UP = (
    f"The refinement was stopped {_MOST_KILLS} times before it finished, perhaps for lack of "
    "memory. The last version and every answer are kept."
)


@dataclass(frozen=True)
class Job:
    state: Literal["idle", "waiting", "running", "failed", "cancelled"]
    stage: str = ""
    fraction: float = 0.0
    message: str = ""


class Jobs:
    def __init__(self, database: Database, lock_file: Path) -> None:
        self._database = database
        self._lock_file = lock_file

    def latest(self) -> Job:
        """A job whose process has died is wanted again."""
        job = self._recorded()
        if job.state == "running":
            with holding(self._lock_file, wait=False) as abandoned:
                if abandoned:
                    with self._writing() as connection:
                        _take_up_killed(connection)
                    return self._recorded()
        return job

    def is_due(self) -> bool:
        with self._database.reading() as connection:
            last = "SELECT state FROM jobs ORDER BY id DESC LIMIT 1"
            query = f"SELECT {_WANTED}, requested, changed_at, ({last}) FROM state"
            wanted, requested, changed_at, state = connection.execute(query).fetchone()
        if state == "running":
            return self.latest().state == "waiting"
        # abs: a clock that was set back must not hold the job up.
        return bool(wanted and (requested or abs(time.time() - changed_at) >= QUIET_SECONDS))

    @property
    def auto_refine(self) -> bool:
        with self._database.reading() as connection:
            return bool(connection.execute("SELECT auto_refine FROM state").fetchone()[0])

    @auto_refine.setter
    def auto_refine(self, on: bool) -> None:
        self._write("UPDATE state SET auto_refine = ?", bool(on))

    def note_change(self) -> None:
        self._write("UPDATE state SET changed_at = ?", time.time())

    def request(self) -> None:
        self._write("UPDATE state SET requested = 1")

    def cancel(self) -> None:
        """Stop the job under way, and drop the one that is waiting."""
        with self._writing() as connection:
            (wanted,) = connection.execute(f"SELECT {_WANTED} FROM state").fetchone()
            running = connection.execute("UPDATE jobs SET cancelling = 1 WHERE state = 'running'")
            if wanted:
                connection.execute("UPDATE state SET requested = 0, changed_at = NULL")
                if not running.rowcount:
                    connection.execute("INSERT INTO jobs (state) VALUES ('cancelled')")

    # The rest is for the holder of the refinement lock.

    def begin(self) -> bool:
        """Returns whether someone asked for this job."""
        with self._writing() as connection:
            _take_up_killed(connection)
            (requested,) = connection.execute("SELECT requested FROM state").fetchone()
            connection.execute("UPDATE state SET requested = 0, changed_at = NULL")
            connection.execute("INSERT INTO jobs (state, stage) VALUES ('running', 'Starting')")
        return bool(requested)

    def settle(self) -> None:
        """A version was put in place by hand, so earlier requests and failures no longer count."""
        with self._writing() as connection:
            connection.execute("UPDATE state SET requested = 0, changed_at = NULL")
            connection.execute("INSERT INTO jobs (state) VALUES ('done')")

    def report(self, stage: str, fraction: float) -> None:
        self._write(
            "UPDATE jobs SET stage = ?, fraction = ? WHERE state = 'running'", stage, fraction
        )

    def is_cancelling(self) -> bool:
        with self._database.reading() as connection:
            query = "SELECT (SELECT cancelling FROM jobs ORDER BY id DESC LIMIT 1)"
            return bool(connection.execute(query).fetchone()[0])

    def end(self, state: Literal["done", "failed", "cancelled"], message: str = "") -> None:
        self._write(
            "UPDATE jobs SET state = ?, message = ? WHERE state = 'running'", state, message
        )

    def postpone(self) -> None:
        """Leave the job for the next worker."""
        with self._writing() as connection:
            connection.execute("UPDATE jobs SET state = 'postponed' WHERE state = 'running'")
            connection.execute("UPDATE state SET requested = 1")

    def _recorded(self) -> Job:
        with self._database.reading() as connection:
            (wanted,) = connection.execute(f"SELECT {_WANTED} FROM state").fetchone()
            last = connection.execute(
                "SELECT state, stage, fraction, message FROM jobs ORDER BY id DESC LIMIT 1"
            ).fetchone()
        state = last[0] if last else None
        if state == "running" or (state in ("failed", "cancelled") and not wanted):
            return Job(*last)
        return Job("waiting" if wanted else "idle", message=last[3] if state == "done" else "")

    def _write(self, statement: str, *values: object) -> None:
        with self._writing() as connection:
            connection.execute(statement, values)

    def _writing(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._database.writing(backed_up=False)


def _take_up_killed(connection: sqlite3.Connection) -> None:
    """For the holder of the refinement lock, to whom any running job is another's that died."""
    connection.execute("UPDATE jobs SET state = 'cancelled' WHERE state = 'running' AND cancelling")
    query = "SELECT state FROM jobs ORDER BY id DESC LIMIT ?"
    states = [state for (state,) in connection.execute(query, (_MOST_KILLS,))]
    ending = "UPDATE jobs SET state = ?, message = ? WHERE state = 'running'"
    if states[1:].count("killed") == _MOST_KILLS - 1:
        connection.execute(ending, ("failed", _GIVEN_UP))
    elif connection.execute(ending, ("killed", "")).rowcount:
        connection.execute("UPDATE state SET requested = 1")
