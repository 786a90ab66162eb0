"""The groups under their parents. A parent is only a name, and lasts while a group is under it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

Node = int | str  # a group's id, or a parent's name
SEPARATOR = " > "


@dataclass(frozen=True)
class Tree:
    parents: Mapping[Node, str]  # without the nodes at the top

    @classmethod
    def of(cls, placed: Mapping[Node, str], groups: Iterable[int]) -> Self:
        """`placed` has parents as keys by their casefolded names, and "" for the top.

        Two people's undos can close a circle between them. Its last link is left out.
        """
        spellings = {name.casefold(): name for name in reversed([*placed.values()])}
        parents: dict[Node, str] = {}
        for group in groups:
            node: Node = group
            while node not in parents and (parent := placed.get(key_of(node))):
                parent = spellings[parent.casefold()]
                if node in (parent, *cls(parents).ancestors(parent)):
                    break
                parents[node], node = parent, parent
        return cls(parents)

    def __bool__(self) -> bool:
        return bool(self.parents)

    def ancestors(self, node: Node) -> list[str]:
        """From the top down."""
        found: list[str] = []
        while parent := self.parents.get(node):
            found.insert(0, node := parent)
        return found

    def children(self, parent: str) -> list[Node]:
        return [node for node, own in self.parents.items() if own == parent]

    def parent_named(self, name: str) -> str | None:
        return next((e for e in self.parents.values() if e.casefold() == name.casefold()), None)

    def paths(self, names: Mapping[int, str]) -> dict[int, str]:
        """Such as "Cards > lost card", for each of the named groups."""
        return {id: SEPARATOR.join([*self.ancestors(id), name]) for id, name in names.items()}


def key_of(node: Node) -> Node:
    return node.casefold() if isinstance(node, str) else node
