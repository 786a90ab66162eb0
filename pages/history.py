"""History: every version, and the rows that moved between two."""

import pandas as pd

from ..core.hosting.workspace import Workspace
from .widgets.component import Json, Screen, ints, records, whole_number

_SAMPLES = 24
_MOST_FLOWS = 50


def _history(workspace: Workspace, _given: Json) -> list[Json]:
    changes = {number: vars(change) for number, change in workspace.data_changes().items()}
    versions = records(workspace.project.history())
    return [each | {"data_change": changes.get(each["version"])} for each in versions]


def _moved(workspace: Workspace, given: Json) -> Json:
    table = workspace.project.moved_between(*(whole_number(given, n) for n in ("first", "second")))
    rows = table.groupby(["before", "after"])["row"]
    present = len(workspace.project)  # a return may have taken out rows that both versions have
    samples = rows.agg(lambda some: some[some < present].head(_SAMPLES).tolist())
    flows = pd.DataFrame({"size": rows.size(), "samples": samples})
    largest = flows.nlargest(_MOST_FLOWS, "size").reset_index()
    return {"rows": ints(table["row"]), "flows": records(largest)}


SCREEN = Screen.in_browser("history", ("GET", "history", _history), ("GET", "moved", _moved))
