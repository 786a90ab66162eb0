"""Team: who has answered, and how well they agree."""

from dataclasses import asdict

from ..core.hosting.workspace import Workspace
from .widgets.component import Json, Screen, records


def _team(workspace: Workspace, given: Json) -> Json:
    project = workspace.project
    return {
        "people": records(project.people()),
        "present": workspace.dealer.greet(given["person"]),
        "agreement": asdict(project.agreement()),
        "disagreements": project.disagreements(),
        "overlap": project.overlap,
    }


SCREEN = Screen.in_browser("team", ("GET", "team", _team), in_public_demo=False)
