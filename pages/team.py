"""Team: who has answered, and how well they agree."""

from dataclasses import asdict

from ..core.hosting.disputes import open_disputes
from ..core.hosting.workspace import Workspace
from ..core.project.team import spot_checked
from .widgets.component import Json, Screen, records

_MOST_ROWS = 1000  # of one disagreement. The rest are listed once these are settled.


def _team(workspace: Workspace, given: Json) -> Json:
    project = workspace.project
    disputes = [*open_disputes(workspace.log.standing(), project.disagreements())]
    return {
        "people": records(project.people()),
        "spotChecked": spot_checked(workspace.state),
        "present": workspace.dealer.greet(given["person"]),
        "agreement": asdict(project.agreement()),
        "disagreements": [ids for ids, _ in disputes],
        "disputedRows": [
            None if rows is None else rows[:_MOST_ROWS].tolist() for _, rows in disputes
        ],
        "overlap": project.overlap,
    }


SCREEN = Screen.in_browser("team", ("GET", "team", _team), in_public_demo=False)
