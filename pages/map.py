"""The Map: click two points, say whether they belong together, and watch the clusters change."""

from ..core.workspace import Workspace
from .shared.component import mount


def show(workspace: Workspace) -> None:
    mount("map", workspace.name)
