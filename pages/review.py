"""Review: one suggested question after another, and the groups that an answer can name."""

from dataclasses import asdict
from typing import get_args

from ..core.hosting.checking import Checking
from ..core.hosting.workspace import Workspace
from ..core.project import arguments
from ..core.questions.dealing import SECOND_OPINION, AnyQuestion, Ask
from ..core.records import Question
from .widgets import own_map
from .widgets.component import Json, Screen, row_numbers


def _questions(workspace: Workspace, given: Json) -> list[Json]:
    ask: Ask = arguments.choice(given.get("ask", "pairs"), '"ask"', get_args(Ask))
    if ask != "pairs" and _awaits_listed_groups(workspace):
        return []
    questions = workspace.dealer.deal(given["person"], ask)
    checking, are_checks = Checking(workspace.state), ask in ("checks", "batch")
    described = [_described(workspace, checking, each, are_checks) for each in questions]
    if not are_checks or not checking.grid_size:
        return described
    usual = "grid" if checking.is_pictured else "single"
    view = arguments.choice(given.get("view", usual), '"view"', ("single", "grid"))
    if view == "grid" and described and "check" in described[0]:
        described = [_grid(checking, described[0], only_batch=ask == "batch")]
    return [each | {"view": view} for each in described]


def _awaits_listed_groups(workspace: Workspace) -> bool:
    """A draft knows nothing of a codebook, and an answer would keep one of its own clusters."""
    is_read = workspace.state.groups().listed and workspace.data().recipe.text_columns
    return bool(is_read) and workspace.version() is None


def _described(
    workspace: Workspace, checking: Checking, question: AnyQuestion, is_check: bool
) -> Json:
    # A second opinion must not give the first away, which the clusters have learned.
    described = asdict(question) | {"blind": question.reason == SECOND_OPINION}
    if isinstance(question, Question):
        return described
    row, ids = question.row, sorted(question.offered) if described["blind"] else question.offered
    offered = workspace.choices.previews_of(ids)
    is_check = is_check or checking.labelled_by(row) == "assistant"
    # A refinement may just have ended the row's group, which then cannot be accepted.
    if is_check and not described["blind"] and offered and offered[0].cluster == ids[0]:
        described["check"] = vars(checking.check(row, ids))
    return described | {"offered": [*map(vars, offered)]}


def _grid(checking: Checking, first: Json, only_batch: bool) -> Json:
    """A row that is the only doubtful one of its group stays a question of its own."""
    rows, group = checking.grid_around(first["row"], only_batch), first["offered"][0]
    if len(rows) == 1:
        return first
    checks = [vars(checking.check(row, [group["cluster"]])) for row in rows]
    reason = "These are the most doubtful rows of one group."
    return {"rows": rows, "checks": checks, "group": group, "reason": reason}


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
