"""A change of a project's data, which goes on in the background while a page follows it."""

from collections.abc import Callable

import streamlit as st

from ...core.hosting.tasks import Task
from ...core.hosting.workspace import Workspace
from ...core.project.project import Project
from ...core.records import Progress
from .progress import follow
from .session import current_visitor
from .text import show_problem


def start_change(workspace: Workspace, change: Callable[[Project, Progress], object]) -> None:
    project = workspace.editor(current_visitor().name).project

    def work(progress: Progress) -> None:
        change(project, progress)
        workspace.jobs.request()

    workspace.task = Task.start(work)
    st.rerun()


def follow_change(workspace: Workspace) -> bool:
    """Until any change under way has ended. Returns whether there was one, and it succeeded."""
    with st.container():  # always there, or what is below would be drawn anew
        if (task := workspace.task) is None:
            return False
        follow(task)
        workspace.task = None
        if task.problem:
            show_problem(task.problem)
        return not task.problem
