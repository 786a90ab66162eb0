"""Hands out the groups' ids. None is used twice, so a name stays with its id for good."""

from .database import Database


class GroupIds:
    def __init__(self, database: Database) -> None:
        self._database = database

    def unused(self) -> int:
        """No cluster has had this id, or a higher one."""
        with self._database.reading() as connection:
            return int(connection.execute("SELECT unused_id FROM state").fetchone()[0])

    def reserve(self, count: int = 1) -> int:
        """The first of `count` ids in a row that nobody else will get."""
        with self._database.writing() as connection:
            (first,) = connection.execute("SELECT unused_id FROM state").fetchone()
            connection.execute("UPDATE state SET unused_id = ?", (first + count,))
        return int(first)
