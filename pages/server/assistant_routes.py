"""The routes of the assistant's panel. No reply ever holds the key."""

from dataclasses import asdict
from typing import get_args

from ...core.assistant.endpoint import USUAL_ROWS
from ...core.hosting.assistants import Assistants, Desk, Errand, Order, terms_of
from ...core.hosting.workspace import Workspace
from ...core.project import arguments, team
from ...core.project.assistant_proposals import NamingProposal
from ...core.project.assisting import AssistantRun
from ..widgets.component import Handler, Json

_SHOWN_OF_A_ROW = 200


class AssistantRoutes:
    def __init__(self, assistants: Assistants) -> None:
        self._assistants = assistants

    def all(self) -> list[tuple[str, str, Handler]]:
        return [
            ("GET", "assistant", self._status),
            ("POST", "assistant-connect", self._connect),
            ("POST", "assistant-preview", self._preview),
            ("POST", "assistant-start", self._start),
            ("POST", "assistant-stop", self._stop),
            ("POST", "assistant-dismiss", self._dismiss),
        ]

    def _status(self, workspace: Workspace, _given: Json) -> Json:
        assistants, standing = self._assistants, workspace.log.standing()
        model, desk = assistants.model, assistants.desk(workspace)
        return {
            "isOffered": assistants.is_offered,
            "mayConnect": assistants.may_connect,
            "model": model and {"url": model.url, "name": model.model},
            "usualRows": USUAL_ROWS,
            "hasAnswered": bool(team.assistants(standing)),
            "listed": [each.name for each in standing.groups.listed],
            "closed": standing.groups.is_closed,
            "task": desk and _task(desk),
        }

    def _connect(self, workspace: Workspace, given: Json) -> Json:
        self._assistants.connect(given.get("url"), given.get("model"), given.get("key"))
        return self._status(workspace, given)

    def _preview(self, workspace: Workspace, given: Json) -> Json:
        preview = self._assistants.preview(workspace, _order(given))
        return asdict(preview) | {"amount": preview.amount, "terms": terms_of(preview)}

    def _start(self, workspace: Workspace, given: Json) -> Json:
        self._assistants.start(workspace, _order(given), given.get("terms"))
        return self._status(workspace, given)

    def _stop(self, workspace: Workspace, given: Json) -> Json:
        self._assistants.stop(workspace)
        return self._status(workspace, given)

    def _dismiss(self, workspace: Workspace, given: Json) -> Json:
        self._assistants.dismiss(workspace)
        return self._status(workspace, given)


def _order(given: Json) -> Order:
    errand: Errand = arguments.choice(given.get("errand"), '"errand"', get_args(Errand))
    if errand == "read":
        return Order(errand, rows=arguments.integer(given.get("rows"), "The number of rows", 1))
    instruction = arguments.optional_text(given.get("instruction"), "The instruction")
    return Order(errand, instruction=instruction or "")


def _task(desk: Desk) -> Json:
    state, task, work = desk.state, desk.task, desk.work
    described = {
        "errand": desk.order.errand,
        "terms": desk.terms,
        "state": state,
        "stage": task.stage,
        "fraction": task.fraction,
        "problem": task.problem if state == "failed" else None,
        "proposals": [each._asdict() for each in [*desk.proposals]],
    }
    if isinstance(work, NamingProposal):
        typical = {id: texts[0][:_SHOWN_OF_A_ROW] for id, texts in work.samples.items() if texts}
        return described | {"typical": typical}
    if not isinstance(work, AssistantRun):
        return described
    tally = work.tally
    counts = {"budget": work.budget, "read": len(tally.readings), "assigned": tally.assigned}
    return described | counts | {"notes": tally.notes()}
