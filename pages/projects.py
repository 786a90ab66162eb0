"""Projects: open, delete or restore one, bring data, or try the sample."""

import math
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from ..core.data.names import counted
from ..core.errors import LinkwiseError
from ..core.hosting.home import (
    KEPT_DAYS,
    Trash,
    create_comments_sample,
    create_digits_sample,
    free_name,
    list_projects,
    summary,
)
from ..core.hosting.tasks import Task
from ..core.hosting.workspaces import Workspaces
from . import new_project
from .widgets.progress import follow
from .widgets.text import show_entry, show_problem

OpenProject = Callable[[str], None]

_SAMPLE = "creating-sample"


def show(workspaces: Workspaces, open_project: OpenProject) -> None:
    with st.container(key="projects"):
        if new_project.is_begun():
            created = new_project.show(workspaces)
        else:
            created = _welcome(workspaces, open_project)
    if created:
        open_project(created)


def _welcome(workspaces: Workspaces, open_project: OpenProject) -> str | None:
    st.header("Group your data, with you in the loop", anchor=False)
    st.write(
        "Linkwise clusters your rows and draws them on a map. Say which rows belong "
        "together, or in which group, and it learns the grouping that you have in mind."
    )
    left, right = st.columns([2, 3], gap="medium")
    with left:
        with st.container(border=True, key="card-sample"):
            created = _samples(workspaces)
        _list(workspaces, open_project)
    with right:
        new_project.show(workspaces)
    return created


def _samples(workspaces: Workspaces) -> str | None:
    st.subheader("Try a sample", anchor=False)
    st.write("1,797 handwritten digits with their true labels, so you can watch the scores rise.")
    if st.button("Try the digits", type="primary", icon=":material/play_arrow:"):
        try:
            return create_digits_sample(workspaces.home)
        except LinkwiseError as error:
            show_problem(error)
    st.write(
        "300 made-up comments on a railway, with a codebook. Answer some in Review, make a spot "
        "check under Quality, and export a report."
    )
    return _comments_sample(workspaces)


def _comments_sample(workspaces: Workspaces) -> str | None:
    """It is made in a task, since the first texts wait for their encoder's download."""
    is_asked = st.button("Try the comments", icon=":material/play_arrow:")
    if is_asked and _SAMPLE not in st.session_state:
        st.session_state[_SAMPLE] = name = free_name(workspaces.home, "made-up-comments")
        if not workspaces.is_changing(name):
            work = partial(create_comments_sample, workspaces.home / name)
            workspaces.creations[name] = Task.start(work)
    if (task := workspaces.creations.get(st.session_state.get(_SAMPLE, ""))) is not None:
        follow(task, "stop-sample")
    created: str | None = st.session_state.pop(_SAMPLE, None)
    workspaces.creations.pop(created or "", None)
    if task and task.problem:
        show_problem(task.problem)
        return None
    return created


@st.fragment(run_every=1)
def _show_creation(name: str, task: Task) -> None:
    """For a project that another tab began."""
    if task.finished and not task.problem:
        st.rerun()
    state = task.problem or f"{task.stage}: {task.fraction:.0%}"
    show_entry(name, state)


def _list(workspaces: Workspaces, open_project: OpenProject) -> None:
    home = workspaces.home
    with st.container(border=True, key="card-list"):
        st.subheader("Your projects", anchor=False)
        names = list_projects(home)
        for name, task in list(workspaces.creations.items()):
            if name not in names and (task.problem or not task.finished):
                _show_creation(name, task)
        if not names:
            st.caption("None yet. Try the digits, or upload a file.")
        for name in names:
            with st.container(horizontal=True, vertical_alignment="center"):
                show_entry(name, _facts(home / name))
                if st.button("Open", key=f"open-{name}"):
                    open_project(name)
                delete = partial(_try, workspaces.delete, name)
                st.button("Delete", key=f"delete-{name}", type="tertiary", on_click=delete)
        if problem := st.session_state.pop("list-problem", None):
            show_problem(problem)
    _list_deleted(Trash(home))


def _list_deleted(trash: Trash) -> None:
    if not (contents := trash.contents()):
        return
    with st.container(border=True, key="card-deleted"):
        st.subheader("Deleted", anchor=False)
        for each in contents:
            left = math.ceil(KEPT_DAYS - (time.time() - each.at) / (24 * 3600))
            with st.container(horizontal=True, vertical_alignment="center"):
                show_entry(each.name, f"Goes for good in {counted(left, 'day')}")
                restore = partial(_try, trash.restore, each)
                st.button("Restore", key=f"restore-{each.at}", on_click=restore)


def _try(action: Callable[..., object], *given: object) -> None:
    try:
        action(*given)
    except LinkwiseError as error:
        st.session_state["list-problem"] = error


def _facts(folder: Path) -> str:
    try:
        rows, answers, method = summary(folder)
    except LinkwiseError as error:
        return str(error)
    return f"{rows:,} rows · {counted(answers, 'answer')} · {method}"
