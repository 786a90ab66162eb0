"""Review: one suggested question after another, and the groups that an answer can name."""

from dataclasses import asdict
from typing import get_args

from ..core.hosting.workspace import Workspace
from ..core.project import arguments
from ..core.questions.dealing import SECOND_OPINION, AnyQuestion, Ask
from ..core.records import Question
from .widgets import own_map
from .widgets.component import Json, Screen, row_numbers


def _questions(workspace: Workspace, given: Json) -> list[Json]:
    def describe(question: AnyQuestion) -> Json:
        # A second opinion must not give the first away, which the clusters have learned.
        described = asdict(question) | {"blind": question.reason == SECOND_OPINION}
        if isinstance(question, Question):
            return described
        ids = sorted(question.offered) if described["blind"] else question.offered
        return described | {"offered": [*map(vars, workspace.choices.previews_of(ids))]}

    ask: Ask = arguments.choice(given.get("ask", "pairs"), '"ask"', get_args(Ask))
    return [*map(describe, workspace.dealer.deal(given["person"], ask))]


def _groups(workspace: Workspace, _given: Json) -> list[Json]:
    return [*map(vars, workspace.choices.previews().values())]


def _likeliest(workspace: Workspace, given: Json) -> list[Json]:
    likeliest = workspace.likeliest_groups(row_numbers(given))
    return [*map(vars, workspace.choices.previews_of(likeliest))]


SCREEN = Screen.in_browser(
    "review",
    ("GET", "questions", _questions),
    ("GET", "groups", _groups),
    ("GET", "likeliest", _likeliest),
    *own_map.ROUTES,
)
