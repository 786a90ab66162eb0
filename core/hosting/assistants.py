"""The assistant in the app: which model the server may ask, and its task on each project.

All this is kept in memory only. After a restart a run goes on from the project's own replies.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from ..assistant.chat import chat_model
from ..assistant.endpoint import Endpoint
from ..errors import LinkwiseError
from ..project.assistant_proposals import CodebookProposal, NamingProposal, Proposed
from ..project.assisting import AssistantRun
from ..project.briefing import Preview
from ..records import Progress
from .options import Hosting
from .tasks import Task
from .workspace import Workspace

Errand = Literal["read", "propose", "name"]
Work = AssistantRun | CodebookProposal | NamingProposal

_POLL_SECONDS = 0.1
_CLOSING_SECONDS = 10
_NOTICE = "The assistant has stopped. {} Its answers so far are kept, and it can go on from Team."


@dataclass(frozen=True)
class Order:
    """What the user asks of the assistant."""

    errand: Errand
    rows: int = 0  # to read
    instruction: str = ""  # for a codebook


@dataclass
class Desk:
    """The assistant's latest task on one project."""

    order: Order
    terms: object  # that the user agreed to
    work: Work
    task: Task = field(default_factory=Task)
    stopped: threading.Event = field(default_factory=threading.Event)
    proposals: list[Proposed] = field(default_factory=list)

    def stop(self) -> None:
        if not self.task.finished:
            self.stopped.set()
            self.task.cancelled = True

    @property
    def state(self) -> str:
        if not self.task.finished:
            return "stopping" if self.stopped.is_set() else "running"
        if self.task.problem:
            return "stopped" if self.stopped.is_set() else "failed"
        return "done"


class Assistants:
    def __init__(self, hosting: Hosting) -> None:
        self.is_offered = not hosting.public_demo
        # Otherwise anyone who is signed in could have the server call any address.
        self.may_connect = not hosting.is_shared
        self.model = chat_model(hosting.assistant) if hosting.assistant else None
        self._lock = threading.Lock()
        self._desks: dict[str, Desk] = {}  # by the project's identity

    def connect(self, url: object, model: object, key: object) -> None:
        """It sends nothing. Without a key, the last one is kept only for the same address."""
        if not self.may_connect:
            raise LinkwiseError("Only whoever starts a shared server sets its assistant.")
        new, last = Endpoint.checked(url, model, key), self.model and self.model.connection.endpoint
        if last and new.key is None and new.url == last.url:
            new = Endpoint(new.url, new.model, last.key)
        self.model = chat_model(new)

    def preview(self, workspace: Workspace, order: Order) -> Preview:
        return self._prepared(workspace, order)[1]

    def start(self, workspace: Workspace, order: Order, terms: object) -> None:
        """`terms` are those of the preview that the user has seen."""
        work, preview = self._prepared(workspace, order)
        if terms != terms_of(preview):
            raise LinkwiseError("The address or the columns have changed. Look at them again.")
        with self._lock:
            if self.is_at_work(workspace):
                raise LinkwiseError("The assistant is at work on this project already.")
            self._forget(workspace)
            desk = self._desks[workspace.identity] = Desk(order, terms, work)
            desk.task = Task.start(partial(_carry_out, workspace, desk), _notifier(workspace, desk))

    def stop(self, workspace: Workspace) -> None:
        with self._lock:
            if desk := self.desk(workspace):
                desk.stop()

    def close(self) -> None:
        """As the server ends. The replies under way are paid for, so it waits a little for them."""
        desks, deadline = [*self._desks.values()], time.monotonic() + _CLOSING_SECONDS
        for desk in desks:
            desk.stop()
        for desk in desks:
            desk.task.ended.wait(deadline - time.monotonic())

    def dismiss(self, workspace: Workspace) -> None:
        """Forget a task that has ended, with its proposals."""
        with self._lock:
            if not self.is_at_work(workspace):
                self._forget(workspace)

    def desk(self, workspace: Workspace) -> Desk | None:
        return self._desks.get(workspace.identity)

    def is_at_work(self, workspace: Workspace) -> bool:
        desk = self.desk(workspace)
        return desk is not None and not desk.task.finished

    def _forget(self, workspace: Workspace) -> None:
        desk = self._desks.pop(workspace.identity, None)
        if desk and desk.state == "failed":
            workspace.notices.remove(_NOTICE.format(desk.task.problem))

    def _prepared(self, workspace: Workspace, order: Order) -> tuple[Work, Preview]:
        model, state = self.model, workspace.state
        if model is None:
            raise LinkwiseError("This server has no assistant.")
        if order.errand == "read":
            run = AssistantRun(state, model, order.rows, None)
            if not run.budget:
                raise LinkwiseError("No row is left to read.")
            return run, run.preview(model)
        if order.errand == "propose":
            codebook = CodebookProposal(state, model, order.instruction)
            return codebook, codebook.preview()
        naming = NamingProposal(state, model)
        if not (preview := naming.preview()).rows:
            raise LinkwiseError("Every group has a name and a description.")
        return naming, preview


def terms_of(preview: Preview) -> object:
    return [preview.url, preview.model, preview.columns]


def _carry_out(workspace: Workspace, desk: Desk, progress: Progress) -> None:
    if isinstance(desk.work, AssistantRun):
        desk.work.run(progress, partial(_wait_for_refinement, workspace))
    else:
        for each in desk.work.proposals(progress, desk.stopped):
            desk.proposals.append(each)


def _notifier(workspace: Workspace, desk: Desk) -> Callable[[str], None]:
    """A long run may fail while the user is on another screen, or away."""

    def notify(problem: str) -> None:
        if desk.order.errand == "read" and not desk.stopped.is_set() and workspace.folder.exists():
            workspace.notices.add(_NOTICE.format(problem))

    return notify


def _wait_for_refinement(workspace: Workspace, progress: Progress) -> None:
    """The worker refines, since the server does not train. Others may go on answering meanwhile."""
    before, wanted, has_asked = workspace.version(), workspace.log.standing().last_event, False
    while True:
        job, version = workspace.jobs.latest(), workspace.version()
        is_new = version is not None and (before is None or version.number > before.number)
        if version and ((is_new and version.last_event >= wanted) or not workspace.pending()):
            return
        if has_asked and job.state in ("failed", "cancelled"):
            raise LinkwiseError(job.message or "The refinement was cancelled.")
        if job.state not in ("waiting", "running"):
            workspace.jobs.request()
        has_asked = True
        progress(job.stage, job.fraction)
        time.sleep(_POLL_SECONDS)
