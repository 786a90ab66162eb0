"""Answers: those that stand, their contradictions, and the probable mistakes."""

from ..core.hosting.workspace import Workspace
from .widgets.component import Json, Screen, records


def _suspects(workspace: Workspace, _given: Json) -> list[Json]:
    return records(workspace.project.suspects()[["id", "mistaken"]])


SCREEN = Screen.in_browser("answers", ("GET", "suspects", _suspects))
