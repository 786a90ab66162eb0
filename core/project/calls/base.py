"""What the calls of every subject stand on."""

from ...store.log_writer import Author
from .. import arguments, group_names
from ..state import ProjectState

_A_SCRIPT = Author()


class Calls:
    def __init__(self, state: ProjectState, author: Author = _A_SCRIPT) -> None:
        self._state, self._store = state, state.store
        self._author = author  # of whatever is done without a `by`

    def __len__(self) -> int:
        return self._store.data().rows

    def _signed(self, by: object, key: object = None) -> Author:
        if by is None and key is None:
            return self._author
        return self._author._replace(by=arguments.person(by), key=arguments.key(key))

    def _id(self, group: object) -> int:
        return group_names.group_id(self._state, group)


def count(n: object, most: int | None = None) -> int:
    return arguments.integer(n, "`n`", 0, most)
