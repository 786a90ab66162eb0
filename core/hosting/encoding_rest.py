"""Encodes the rest of a new project's rows in the background, while its draft is on show."""

import threading

from ..project import intake
from ..project.project import Project
from ..records import Progress
from ..store.jobs import Job
from ..store.store import Store
from .tasks import Task


class EarlyProject(Project):
    """Its `create` returns as soon as there are enough rows for a draft."""

    _MAY_LEAVE_REST = True


class EncodingRest:
    """It stands in for the project's job meanwhile. Any thread may use it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self.task: Task | None = None

    def start(self) -> None:
        """Unless every row is encoded, or it is under way."""
        with self._lock:
            if self._store.data().is_partial and (self.task is None or self.task.finished):
                self.task = Task.start(self._encode)

    def cancel(self) -> None:
        if self.task is not None:
            self.task.cancelled = True

    def as_job(self) -> Job | None:
        """None once every row is encoded."""
        if (task := self.task) is None or not self._store.data().is_partial:
            return None
        if task.problem is None:
            return Job("running", task.stage, task.fraction)
        return Job("cancelled") if task.cancelled else Job("failed", message=task.problem)

    def _encode(self, progress: Progress) -> None:
        for note in intake.encode_rest(self._store, progress):
            self._store.notices.add(note)
        self._store.jobs.request()
