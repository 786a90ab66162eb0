"""Progress: what to do next, and how right the groups are, by a spot check or an audit."""

from dataclasses import asdict

from ..core.hosting.workspace import Workspace
from ..core.project.accuracy import Measurement, has_named_groups
from ..core.project.advice import standing_finding
from ..core.project.audits import ENOUGH_TO_REPLACE
from ..core.project.clusters import shown_names
from .widgets.component import Json, Screen

_AHEAD = 12  # rows or pairs that the browser has in hand


def _advice(workspace: Workspace, _given: Json) -> Json:
    state, advice, outlook = workspace.state, workspace.advice(), workspace.outlook()
    current = state.trained()
    finding = standing_finding(state, current)
    return asdict(advice) | {
        "poor_measure": finding and finding.measure,
        "named": has_named_groups(state, current),
        "reached": outlook is not None and outlook.is_reached,
    }


def _curve(workspace: Workspace, _given: Json) -> list[Json]:
    return [
        {"answers": answers, "version": each.number, "scores": each.scores}
        for answers, each in workspace.progress_curve()
    ]


def _findings(workspace: Workspace, _given: Json) -> Json:
    measurement = Measurement(workspace.state, workspace.state.trained())
    accuracy, table = measurement.accuracy(), measurement.share_table()
    names = dict(zip(table["cluster"], table["name"], strict=True))
    if not names.keys() <= workspace.state.groups().names.keys():
        names |= shown_names(workspace.state)
    groups = table.astype(object).where(table.notna(), None).to_dict("records")
    for group in groups:
        right = accuracy.groups.get(group["cluster"])
        group.update(name=names[group["cluster"]], right=right and right._asdict())
    confusions = [
        {"label": names[each.cluster], "verdict": names[each.verdict], "rows": each.rows}
        for each in accuracy.confusions
    ]
    overall = {"estimate": accuracy.estimate, "low": accuracy.low, "high": accuracy.high}
    return {"overall": overall, "groups": groups, "confusions": confusions}


def _spot_check(workspace: Workspace, _given: Json) -> list[Json]:
    """The likeliest groups go by id, so that their order does not give the row's label away."""
    rows = workspace.project.spot_check_rows(_AHEAD)
    return [{"row": row, "likeliest": sorted(workspace.likeliest_groups([row]))} for row in rows]


def _quality(workspace: Workspace, _given: Json) -> Json | None:
    if (found := workspace.project.quality()) is None:
        return None
    judged = workspace.audits.judged()
    newer = judged[max(judged)] if max(judged) != found.version else 0
    return asdict(found) | {"newer": newer, "replaces_at": min(ENOUGH_TO_REPLACE, found.pairs)}


def _audit(workspace: Workspace, _given: Json) -> list[Json]:
    return [{"a": q.a, "b": q.b} for q in workspace.project.audit_questions(_AHEAD)]


SCREEN = Screen.in_browser(
    "progress",
    ("GET", "advice", _advice),
    ("GET", "curve", _curve),
    ("GET", "findings", _findings),
    ("POST", "spot-check", _spot_check),
    ("GET", "quality", _quality),
    ("POST", "audit", _audit),
)
