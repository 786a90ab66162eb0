"""Progress: whether to go on, and an audit of the clusters."""

from dataclasses import asdict

from ..core.hosting.workspace import Workspace
from ..core.project.advice import standing_finding
from .widgets.component import Json, Screen

_AUDIT_AHEAD = 12


def _advice(workspace: Workspace, _given: Json) -> Json:
    finding = standing_finding(workspace.state, workspace.state.trained())
    return asdict(workspace.advice()) | {"poor_measure": finding and finding.measure}


def _curve(workspace: Workspace, _given: Json) -> list[Json]:
    return [
        {"answers": answers, "version": each.number, "moved": each.moved, "scores": each.scores}
        for answers, each in workspace.progress_curve()
    ]


def _quality(workspace: Workspace, _given: Json) -> Json | None:
    found = workspace.project.quality()
    return asdict(found) if found else None


def _audit(workspace: Workspace, _given: Json) -> list[Json]:
    return [{"a": q.a, "b": q.b} for q in workspace.project.audit_questions(_AUDIT_AHEAD)]


SCREEN = Screen.in_browser(
    "progress",
    ("GET", "advice", _advice),
    ("GET", "curve", _curve),
    ("GET", "quality", _quality),
    ("POST", "audit", _audit),
)
