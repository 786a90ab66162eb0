"""Inbox: where the latest batch's rows went, and the new groups that are proposed."""

from ..core.hosting.workspace import Workspace
from .widgets.component import Json, Screen, ints, records


def _inbox(workspace: Workspace, _given: Json) -> Json | None:
    if (found := workspace.inbox()) is None:
        return None
    return {
        "batch": found.batch,
        "first": found.rows.start,
        "size": len(found.rows),
        "proposals": [
            vars(each) | {"rows": ints(each.rows), "name": name} for each, name in found.proposals
        ],
        "doubtful": ints(found.doubtful),
        "changes": records(found.changes.reset_index()),
        "warnings": found.warnings,
        "canTakeOut": found.can_take_out,
    }


SCREEN = Screen.in_browser("inbox", ("GET", "inbox", _inbox), in_public_demo=False)
