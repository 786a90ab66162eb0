"""The routes of the dialog in which a group, or a parent, has a map of its own."""

import numpy as np

from ...core.errors import LinkwiseError
from ...core.hosting.own_maps import MOST_DRAWN, MOST_PARTS
from ...core.hosting.workspace import Workspace
from ...core.project import arguments
from .component import Handler, Json, floats, ints


def _own_map(workspace: Workspace, given: Json) -> Json:
    if not isinstance(groups := given.get("clusters"), list) or not groups:
        raise LinkwiseError("Say which groups to lay out.")
    found = workspace.own_maps.open([*map(arguments.cluster, groups)])
    arrays = {name: ints(getattr(found, name)) for name in ("rows", "present", "proposed")}
    places = {"x": floats(found.places[:, 0]), "y": floats(found.places[:, 1])}
    facts = {"size": found.size, "since": found.since, "isStandIn": found.is_stand_in}
    return arrays | places | facts | {"mostParts": MOST_PARTS}


def _parts(workspace: Workspace, given: Json) -> Json:
    """Describes the `parts` of the map's `rows`, after making `count` of them if that is given."""
    rows, numbers = arguments.rows(given.get("rows"), workspace.data().rows), given.get("parts")
    if not isinstance(numbers, list) or not len(numbers) == len(rows) <= MOST_DRAWN:
        raise LinkwiseError("Each row of the map needs the number of its part.")
    parts = np.array([arguments.integer(each, "A part", 0, MOST_PARTS - 1) for each in numbers])
    if (count := given.get("count")) is not None:
        count = arguments.integer(count, "The number of parts", 1, MOST_PARTS)
        parts = workspace.own_maps.with_count(rows, parts, count)
    found = workspace.own_maps.described(rows, parts)
    names = {"taken": found.taken, "ended": found.ended}
    return {"parts": ints(parts), "described": [*map(vars, found.parts)]} | names


ROUTES: list[tuple[str, str, Handler]] = [
    ("POST", "own-map", _own_map),
    ("POST", "own-map-parts", _parts),
]
