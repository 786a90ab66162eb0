"""A change of a project's data, which goes on in the background while a page follows it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import streamlit as st

from ...core.hosting.tasks import Task
from ...core.hosting.workspace import Workspace
from ...core.project.project import Project
from ...core.records import Progress
from .notices import show_notices
from .progress import follow
from .session import current_visitor, remembered
from .text import show_problem


@dataclass
class DataChanges:
    """Those that this tab makes on one screen. Other tabs' changes leave its entries alone."""

    workspace: Workspace
    screen: str
    failure: str  # what a notice says before the cause
    _done: int = 0
    _task: Task | None = None
    _is_just_started: bool = False

    @classmethod
    def of(cls, workspace: Workspace, screen: str, failure: str) -> Self:
        return remembered(f"changes-{screen}", workspace, lambda: cls(workspace, screen, failure))

    @property
    def key(self) -> str:
        """For the screen's widgets, which start afresh once their entries have been applied."""
        return f"{self.screen}-{self.workspace.name}-{self._done}"

    def start(self, change: Callable[[Project, Progress], object]) -> None:
        project = self.workspace.editor(current_visitor().name)

        def work(progress: Progress) -> None:
            change(project, progress)
            self.workspace.jobs.request()

        self._task = self.workspace.task = Task.start(work, self._give_notice)
        self._is_just_started = True
        st.rerun()

    def follow(self) -> bool:
        """Until any change under way has ended. Returns whether the user saw their own succeed."""
        with st.container():  # always there, or what is below would be drawn anew
            is_done = self._follow_own(self._task) if self._task else False
            anyones = self.workspace.task
            if anyones and not anyones.finished and not is_done:
                follow(anyones, key="stop-other-task")
            show_notices(self.workspace)
            return is_done

    def _follow_own(self, task: Task) -> bool:
        """The outcome of one that ended while the user was elsewhere is stale, or in a notice."""
        is_watched = self._is_just_started or not task.finished
        self._is_just_started = False
        follow(task)
        self._task = None
        if not task.problem:
            self._done += 1
        elif is_watched:
            show_problem(task.problem)
            self.workspace.notices.remove(self._notice(task.problem))
        return is_watched and not task.problem

    def _give_notice(self, problem: str) -> None:
        self.workspace.notices.add(self._notice(problem))

    def _notice(self, problem: str) -> str:
        return f"{self.failure} {problem}"
