"""Sampled pairs and the verdicts on them. Training never reads these."""

from collections.abc import Callable, Sequence

from ..records import AuditPair, RowPair
from .database import Database


class Audits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def sample(
        self, version: int, more: Callable[[list[AuditPair]], Sequence[AuditPair]]
    ) -> list[AuditPair]:
        """The version's pairs in the order drawn, after adding `more(those so far)`."""
        with self._database.writing() as connection:
            drawn = [AuditPair(*row) for row in connection.execute(_OF_VERSION, (version,))]
            added = more(drawn)
            connection.executemany(
                "INSERT INTO audits (version, a, b, stratum, inside, close, far) "
                "VALUES (?, ?, ?, ?, ?, ?, ?)",
                [(version, *pair[:-1]) for pair in added],
            )
        return [*drawn, *added]

    def pairs(self, version: int) -> list[AuditPair]:
        with self._database.reading() as connection:
            return [AuditPair(*row) for row in connection.execute(_OF_VERSION, (version,))]

    def last_sampled(self, a: int, b: int) -> int | None:
        """The id under which the pair's verdict is a choice."""
        query = "SELECT max(id) FROM audits WHERE a = ? AND b = ?"
        with self._database.reading() as connection:
            found: int | None = connection.execute(query, (min(a, b), max(a, b))).fetchone()[0]
        return found

    def pair(self, sampled: int) -> RowPair:
        with self._database.reading() as connection:
            a, b = connection.execute("SELECT a, b FROM audits WHERE id = ?", (sampled,)).fetchone()
        return a, b

    def judged(self) -> dict[int, int]:
        """For each version that has sampled pairs, how many are judged the same or different."""
        query = "SELECT version, total(verdict IN ('same', 'different')) FROM audits GROUP BY 1"
        with self._database.reading() as connection:
            return {version: int(count) for version, count in connection.execute(query)}


_OF_VERSION = (
    "SELECT a, b, stratum, inside, close, far, verdict FROM audits WHERE version = ? ORDER BY id"
)
