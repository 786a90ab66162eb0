"""The questions about whole groups, as Review shows them and takes their answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import get_args

from ..project import arguments, clusters, whole_groups
from ..project.state import ProjectState
from ..questions.whole_groups import GroupSet, WholeQuestion, kind_of
from ..store.log_writer import Author
from ..store.versions import DRAFT

_EXAMPLES = 12
_MOST_MARKED = 1000


@dataclass(frozen=True)
class Side:
    size: int
    suggested: str | None  # a name, for a side that is not a group yet
    examples: list[int]
    marked: list[int]  # a sample of its rows, for the map


class WholeGroups:
    """Any thread may use it."""

    def __init__(self, state: ProjectState) -> None:
        self._state = state
        self._sides = lru_cache(32)(self._describe)

    def sides(self, question: WholeQuestion) -> list[Side]:
        return self._sides(question.version, question.groups)

    def judge(
        self, version: object, groups: Sequence[object], said: object, author: Author
    ) -> None:
        answer: whole_groups.Said = arguments.choice(
            said, "The answer", get_args(whole_groups.Said)
        )
        ids = frozenset(map(arguments.cluster, groups))
        asked_in = arguments.integer(version, "The version", DRAFT, 2**62)
        whole_groups.judge(self._state, asked_in, ids, answer, author)

    def _describe(self, version: int, groups: GroupSet) -> list[Side]:
        state = self._state
        geometry, both = state.geometry(state.current()), whole_groups.sides(state, version, groups)
        names = clusters.names_for(state, both) if kind_of(groups) == "split" else [None, None]
        return [
            Side(
                len(rows),
                name,
                geometry.examples(rows, _EXAMPLES),
                [*rows[:: len(rows) // _MOST_MARKED + 1].tolist()],
            )
            for rows, name in zip(both, names, strict=True)
        ]
