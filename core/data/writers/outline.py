"""The tree of groups as the exported pages show it, and the marker of each on their maps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...records import ASIDE, Floats, Ints

# The app's colours, which stay apart under the common kinds of colour blindness.
_COLOURS = "#0573e4 #f8b70d #870704 #2bb881 #9644a2 #89cfe5 #f16b00 #c582d1 #193781 #546e4c".split()  # noqa: SIM905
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
    children: Sequence["Branch"] = ()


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


def markers_for(branches: Sequence[Branch], places: Floats) -> dict[Branch, Marker]:
    """All different up to 160, and with one colour's users as far apart on the map as can be."""
    markers = {each: Marker("#8b93a1", _SHAPES[0]) for each in branches if each.cluster == ASIDE}
    users: list[list[Floats]] = [[] for _ in _COLOURS]
    wanting = sorted((e for e in branches if e not in markers), key=lambda each: -len(each.rows))
    for branch in wanting:
        centre, fewest = centre_of(places[branch.rows]), min(map(len, users))
        room = [
            min((float(np.linalg.norm(centre - each)) for each in others), default=np.inf)
            if len(others) == fewest
            else -1
            for others in users
        ]
        users[colour := int(np.argmax(room))].append(centre)
        turn, shape = divmod(fewest, len(_SHAPES))
        markers[branch] = Marker(_COLOURS[colour], _SHAPES[shape], bool(turn % 2))
    return markers
