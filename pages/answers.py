"""Answers: those that stand, their contradictions, and the probable mistakes."""

from ..core.hosting.workspace import Workspace
from .widgets.component import Json, Screen, records

_MOST_SUSPECT_ROWS = 300


def _suspects(workspace: Workspace, _given: Json) -> list[Json]:
    table, checked = workspace.project.suspects(), workspace.checked()
    first_ids = workspace.log.read(lambda replay: [*map(replay.first_id, table["id"].tolist())])
    return records(table.loc[[str(each) not in checked for each in first_ids], ["id", "mistaken"]])


def _suspect_rows(workspace: Workspace, _given: Json) -> list[Json]:
    """The most doubtful assigned rows. One that was given its group twice has been checked."""
    table = workspace.project.assignments()
    is_checked = table.duplicated(["row", "cluster"], keep=False)
    is_checked |= (table["id"].astype(str) + "-" + table["row"].astype(str)).isin(
        workspace.checked()
    )
    in_force = table[~is_checked & ~table.duplicated("row", keep="last")].dropna(subset="mistaken")
    doubtful = in_force.sort_values("mistaken", ascending=False, kind="stable")
    return records(doubtful[["id", "row", "mistaken"]].head(_MOST_SUSPECT_ROWS))


SCREEN = Screen.in_browser(
    "answers", ("GET", "suspects", _suspects), ("GET", "suspect-rows", _suspect_rows)
)
