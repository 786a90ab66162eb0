"""The groups under their parents. A parent is a place in the tree, which lasts while in use."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..data.values import label_key
from ..errors import LinkwiseError
from ..records import ASIDE

Place = tuple[str, ...]  # the names of a parent and of those above it, from the top down
Node = int | Place  # a group's id, or a parent
TOP: Place = ()
SEPARATOR = " > "
DEEPEST = 50  # levels of parents


class Limb(NamedTuple):
    """A group, or a parent with all that is under it."""

    node: Node
    size: int
    children: Sequence["Limb"] = ()


@dataclass(frozen=True)
class Tree:
    parent_of: Mapping[int, Place]  # for each group

    def __bool__(self) -> bool:
        return bool(self.places)

    @cached_property
    def places(self) -> list[Place]:
        """Every parent."""
        own = dict.fromkeys(self.parent_of.values())
        return [*dict.fromkeys(each[: end + 1] for each in own for end in range(len(each)))]

    @property
    def names(self) -> list[str]:
        """Of the parents."""
        return [each[-1] for each in self.places]

    def above(self, group: int) -> Place:
        return self.parent_of.get(group, TOP)

    def find(self, text: str) -> Place | None:
        """The parent with that whole path or, failing that, the only one of that name."""
        wanted = label_key(text)
        for place in self.places:
            if label_key(path_of(place)) == wanted:
                return place
        named = [each for each in self.places if label_key(each[-1]) == wanted]
        if len(named) > 1:
            paths = " or ".join(f'"{path_of(each)}"' for each in named[:3])
            raise LinkwiseError(
                f'{len(named)} parents are called "{text}". Give its path: {paths}.'
            )
        return named[0] if named else None

    def child(self, place: Place, name: str) -> Place:
        """The parent of that name under `place`, as it is spelled there. It need not exist."""
        known = (each for each in self.places if each[:-1] == place)
        return next((e for e in known if label_key(e[-1]) == label_key(name)), (*place, name))

    def by_name(self) -> dict[int | str, str]:
        """Each node's parent. A parent whose name another shares goes by its path."""
        counts = Counter(label_key(each[-1]) for each in self.places)

        def name_of(place: Place) -> str:
            return place[-1] if counts[label_key(place[-1])] == 1 else path_of(place)

        of_groups = {id: name_of(place) for id, place in self.parent_of.items() if place}
        of_parents = {name_of(each): name_of(each[:-1]) for each in self.places if each[:-1]}
        return dict([*of_groups.items(), *of_parents.items()])

    def limbs(self, sizes: Mapping[int, int], depth: int = 0) -> list[Limb]:
        """The top of the tree over these groups: parents first, and then the largest."""
        limbs: list[Limb] = []
        under: dict[Place, dict[int, int]] = defaultdict(dict)
        for id, size in sizes.items():
            if len(self.above(id)) > depth:
                under[self.above(id)[: depth + 1]][id] = size
            else:
                limbs.append(Limb(id, size))
        for place, own in under.items():
            limbs.append(Limb(place, sum(own.values()), self.limbs(own, depth + 1)))
        return sorted(limbs, key=lambda each: (each.node == ASIDE, not each.children, -each.size))

    def paths(self, names: Mapping[int, str]) -> dict[int, str]:
        """Such as "Cards > lost card", for each of the named groups."""
        return {id: path_of((*self.above(id), name)) for id, name in names.items()}


def path_of(place: Place) -> str:
    return SEPARATOR.join(place)
