"""Groups: their tree, what sets each apart, and naming, merging, splitting and locking them."""

from dataclasses import asdict

import numpy as np

from ..core.hosting.workspace import Workspace
from ..core.project import arguments
from .widgets import codebook_routes
from .widgets.component import Json, Screen, ints, records, whole_number

_SAMPLES = 24


def _clusters(workspace: Workspace, _given: Json) -> list[Json]:
    table = workspace.project.clusters()
    suggested = {each.cluster: each.suggested for each in workspace.choices.previews().values()}
    return records(table.assign(suggested=table["cluster"].map(suggested)))


def _cluster(workspace: Workspace, given: Json) -> Json:
    return asdict(workspace.project.describe(whole_number(given, "id")))


def _split(workspace: Workspace, given: Json) -> list[Json]:
    """What stays, and what would leave."""
    own, project = whole_number(given, "id"), workspace.project
    leaving = project.preview_split(own)
    parts = np.setdiff1d(np.flatnonzero(project.labels() == own), leaving), leaving
    rng = np.random.default_rng(0)
    return [
        {"rows": ints(rows), "samples": rng.permutation(rows)[:_SAMPLES].tolist(), "name": name}
        for rows, name in zip(parts, workspace.contrast(*parts), strict=True)
    ]


def _suggested_parents(workspace: Workspace, _given: Json) -> list[object]:
    return [*workspace.suggested_parents().items()]


def _sorted(workspace: Workspace, given: Json) -> str:
    rows = arguments.rows(given.get("rows"), len(workspace.project))
    column, descending = str(given.get("column")), bool(given.get("descending"))
    return ints(workspace.sorted_rows(rows, column, descending))


SCREEN = Screen.in_browser(
    "groups",
    ("GET", "clusters", _clusters),
    ("GET", "cluster", _cluster),
    ("GET", "split", _split),
    ("GET", "suggested-parents", _suggested_parents),
    ("POST", "sorted", _sorted),
    *codebook_routes.ROUTES,
)
