"""The tree of groups as the exported pages show it, and the marker of each on their maps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...records import Floats, Ints
from ..palette import COLOURS, colour_of, first_free, spare_marker

# SVG paths about 10 across, relative to their middle. Past these, the shapes come again hollow.
_SHAPES = (
    "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0z",
    "m0-6l6 11h-12z",
    "m-4-4h8v8h-8z",
    "m-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z",
    "m0-6l6 6l-6 6l-6-6z",
    "m0 6l6-11h-12z",
    "m-3-6l3 3l3-3l3 3l-3 3l3 3l-3 3l-3-3l-3 3l-3-3l3-3l-3-3z",
    "m0-7l2 5l5 2l-5 2l-2 5l-2-5l-5-2l5-2z",
)


@dataclass(frozen=True, eq=False)
class Branch:
    """A group, or a parent with its `children`."""

    name: str
    rows: Ints
    cluster: int | None = None
    is_suggested: bool = False  # the name is not the user's
    marker: int | None = None  # of a group, unless it is the rows set aside
    picture: str | None = None  # a data URL, for a group of images that has no name
    children: Sequence["Branch"] = ()

    @property
    def ids(self) -> list[int]:
        """Its cluster, or all those under it."""
        return [each.cluster for each, _ in walk([self]) if each.cluster is not None]


class Marker(NamedTuple):
    colour: str
    shape: str
    is_hollow: bool = False


def walk(branches: Sequence[Branch], depth: int = 0) -> Iterator[tuple[Branch, int]]:
    """Each with its depth, a parent before its children."""
    for each in branches:
        yield each, depth
        yield from walk(each.children, depth + 1)


def groups_in(branches: Sequence[Branch]) -> list[Branch]:
    return [each for each, _ in walk(branches) if not each.children]


def centre_of(places: Floats) -> Floats:
    """The place with the most others near it, since a mean may lie between two islands."""
    some = places[:: 1 + len(places) // 300]
    distances = np.linalg.norm(some[:, None] - some, axis=2)
    return np.asarray(some[np.median(distances, axis=1).argmin()])


def markers_for(branches: Sequence[Branch]) -> dict[Branch, Marker]:
    """As the app draws them side by side, where a parent is folded."""
    return {each: _marker(number) for each, number in _numbers(branches).items()}


def markers_for_tree(tops: Sequence[Branch]) -> dict[Branch, Marker]:
    """All different, since any parent may be folded. The `tops` have the app's colours."""
    numbers, at_top = _numbers(groups_in(tops)), _numbers(tops)
    for parent in (each for each, _ in walk(tops) if each.children):
        used = {each for each in numbers.values() if each is not None}
        wanted = at_top.get(parent)
        numbers[parent] = spare_marker(used) if wanted is None else first_free(wanted, used)
    return {each: _marker(number) for each, number in numbers.items()}


def _numbers(branches: Sequence[Branch]) -> dict[Branch, int | None]:
    numbers = {each: each.marker for each in branches}
    used = {each.marker for each in branches if each.marker is not None}
    for parent in sorted((e for e in branches if e.children), key=lambda e: e.name.casefold()):
        number = spare_marker(used)
        numbers[parent] = number
        used.add(number)
    return numbers


def _marker(number: int | None) -> Marker:
    if number is None:
        return Marker("#8b93a1", _SHAPES[0])
    turn, shape = divmod(number // len(COLOURS), len(_SHAPES))
    return Marker(COLOURS[colour_of(number)], _SHAPES[shape], bool(turn % 2))
