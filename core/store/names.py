"""The groups' ids and names. An id is never used twice, so a name stays with its id for good."""

from collections.abc import Iterable

from ..records import Fix
from . import choices
from .database import Database


class Names:
    def __init__(self, database: Database) -> None:
        self._database = database

    def given(self, assignments: Iterable[Fix]) -> dict[int, str]:
        """By id, also of groups that have ended. A rename outranks what `assignments` say."""
        names = {each.cluster: each.name for each in assignments if each.name} | self._renamed()
        return {cluster: name for cluster, name in names.items() if name}

    def named(self) -> set[int]:
        """The ids that have a name from a rename."""
        return {cluster for cluster, name in self._renamed().items() if name}

    def can_take(self, cluster: int, name: str) -> bool:
        """Whether the id has never gone by another name, even in an action since undone."""
        query = "SELECT name FROM fixes WHERE cluster = ? AND name != ''"
        with self._database.reading() as connection:
            used = {each.casefold() for (each,) in connection.execute(query, (cluster,))}
        return used <= {name.casefold()} and cluster not in self._renamed()

    def listed(self) -> list[str]:
        """The names that the user has listed in advance. They have no id of their own."""
        with self._database.reading() as connection:
            return list(choices.read(connection, "list"))

    def unused_id(self) -> int:
        """No cluster has had this id, or a higher one."""
        with self._database.reading() as connection:
            return int(connection.execute("SELECT unused_id FROM state").fetchone()[0])

    def reserve_ids(self, count: int = 1) -> int:
        """The first of `count` ids in a row that nobody else will get."""
        with self._database.writing() as connection:
            (first,) = connection.execute("SELECT unused_id FROM state").fetchone()
            connection.execute("UPDATE state SET unused_id = ?", (first + count,))
        return int(first)

    def _renamed(self) -> dict[int, str]:
        """With an empty name where one was taken away."""
        with self._database.reading() as connection:
            query = "SELECT cluster, name FROM names WHERE cluster IS NOT NULL"
            return dict(connection.execute(query).fetchall())
