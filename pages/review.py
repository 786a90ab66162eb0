"""Review: one suggested pair after another."""

from dataclasses import asdict

from ..core.hosting.workspace import Workspace
from .widgets.component import Json, Screen


def _questions(workspace: Workspace, given: Json) -> list[Json]:
    return [asdict(each) for each in workspace.dealer.deal(given["person"])]


SCREEN = Screen.in_browser("review", ("GET", "questions", _questions))
