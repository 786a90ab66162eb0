"""Review: one suggested pair after another, one key each."""

from ..core.workspace import Workspace
from .shared.component import mount


def show(workspace: Workspace) -> None:
    mount("review", workspace.name)
