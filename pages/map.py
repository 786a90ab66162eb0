"""Map: pick pairs, colour by a column, find rows, and download the clusters."""

import numpy as np
from starlette.responses import Response

from ..core.data.facets import Scale
from ..core.data.features.recipe import role_of
from ..core.errors import LinkwiseError
from ..core.hosting.workspace import Workspace
from ..core.records import no_progress
from .widgets import cell_routes
from .widgets.component import Json, Screen, floats, ints, row_numbers, whole_number
from .widgets.download_link import PreparedFile

_MOST_LISTED = 200
_NEIGHBOURS = 40


def _columns(workspace: Workspace, _given: Json) -> list[str]:
    return workspace.facets().columns


def _contents(workspace: Workspace, _given: Json) -> Json:
    cells = workspace.facets().single_cells
    return {
        "genes": cells.genes is not None,
        "fileMap": cells.umap is not None,
        "texts": "text" in map(role_of, workspace.data().recipe.steps),
    }


def _column(workspace: Workspace, given: Json) -> Json:
    facet = workspace.facets().of(given.get("name", ""))
    if not isinstance(facet, Scale):
        return {"names": facet.names, "codes": ints(facet.codes)}
    known = facet.values[~np.isnan(facet.values)]
    # A few huge values must not take the whole colour scale.
    ends = np.quantile(known, [0.01, 0.99]).tolist() if len(known) else [0, 0]
    if len(known) and ends[0] == ends[1]:  # as of a gene that few cells express
        ends = [float(known.min()), float(known.max())]
    return {
        "values": floats(facet.values - ends[0]),  # 32 bits cannot hold a large offset
        "span": ends[1] - ends[0],
        "ends": [*map(facet.spell, ends)],
        "isDate": facet.is_date,
    }


def _find(workspace: Workspace, given: Json) -> str:
    project = workspace.project
    few = min(_MOST_LISTED, max(len(project) // 20, 10))
    match given:
        case {"by": "search", "text": text}:
            return ints(project.search(text))
        case {"by": "meaning", "text": text}:
            return ints(project.similar(text, _MOST_LISTED))
        case {"by": "filter", "column": name}:
            value, low, high = (given.get(each) or None for each in ("value", "low", "high"))
            return ints(project.filter(name, value, low=low, high=high))
        case {"by": "neighbours"}:
            row = whole_number(given, "row")
            return ints(np.r_[row, project.neighbours(row, _NEIGHBOURS)])
        case {"by": "outliers"}:
            return ints(project.outliers(few))
        case {"by": "aside"}:
            return ints(np.flatnonzero(project.labels() < 0))
    raise LinkwiseError("That is not a way to find rows.")


def _matches(workspace: Workspace, given: Json) -> list[list[Json]]:
    facets = workspace.facets()
    return [
        [
            {"column": column, "isText": facets.roles[column] == "text", "pieces": pieces}
            for column, pieces in excerpts
        ]
        for excerpts in facets.matches(given.get("text", ""), row_numbers(given))
    ]


def _export(workspace: Workspace, _given: Json) -> Response:
    file = PreparedFile(workspace, f"{workspace.name}-clusters.csv")
    workspace.export("labels", file.path, False, no_progress)
    return file.response()


SCREEN = Screen.in_browser(
    "map",
    ("GET", "columns", _columns),
    ("GET", "contents", _contents),
    ("GET", "column", _column),
    ("GET", "find", _find),
    ("GET", "matches", _matches),
    ("GET", "export", _export),
    *cell_routes.ROUTES,
)
