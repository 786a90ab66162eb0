"""Data: second thoughts about the columns, further rows, and answers that are already known."""

from collections.abc import Callable

import streamlit as st

from ..core.data.names import counted
from ..core.data.source import Source
from ..core.errors import LinkwiseError
from ..core.hosting.tasks import Task
from ..core.hosting.workspace import Workspace
from ..core.project.project import Project
from ..core.records import Progress
from .widgets.component import Screen
from .widgets.intake.columns import choose_columns
from .widgets.intake.reading import pick, read
from .widgets.intake.rows import show_rows, show_summary
from .widgets.progress import follow
from .widgets.session import current_visitor
from .widgets.text import show_problem

Work = Callable[[Progress], object]


def _show(workspace: Workspace) -> None:
    with st.container(key="sheet"):
        with st.container():  # always there, or the tabs below would be drawn anew
            if task := workspace.task:
                _follow(task, workspace)
                workspace.task = None
        key = f"data-{workspace.data().name}"  # after a change, every widget starts afresh
        parts = {
            "Roles and encoders": _columns,
            "Add rows": _add_rows,
            "Import answers": _import_answers,
        }
        work = None
        for tab, part in zip(st.tabs([*parts]), parts.values(), strict=True):
            with tab, st.container(border=True, key=f"card{part.__name__.replace('_', '-')}"):
                try:
                    work = part(workspace, key + part.__name__) or work
                except LinkwiseError as error:
                    show_problem(error)
    if work:
        workspace.task = Task.start(work)
        st.rerun()


def _follow(task: Task, workspace: Workspace) -> None:
    follow(task)
    if task.problem:
        show_problem(task.problem)
    else:
        workspace.jobs.request()
        st.success(
            "Done. Your answers are kept, and so are the groups that you have named, assigned to, "
            "fixed or locked. The other clusters may change as the map is brought up to date. "
            "Undo takes this back, on the Map or in History."
        )


def _columns(workspace: Workspace, key: str) -> Work | None:
    data = workspace.data()
    main, side = st.columns([3, 1], gap="medium")
    with main:
        show_summary(data.source, [note for note in data.notes if note not in data.survey.warnings])
        chosen = choose_columns(key, data.name, data.source, data.survey.plan, side)
    if not side.button("Apply changes", type="primary", disabled=not chosen) or not chosen:
        return None
    project = _as_visitor(workspace)
    return lambda progress: project.revise(progress=progress, **chosen[0])


def _add_rows(workspace: Workspace, key: str) -> Work | None:
    st.write("They go after the present rows, and need the columns that are learned from.")
    source = _table(key)
    if source is None or not st.button(f"Add {counted(len(source), 'row')}", type="primary"):
        return None
    project = _as_visitor(workspace)
    return lambda progress: project.append(source, progress=progress)


def _import_answers(workspace: Workspace, key: str) -> None:
    st.write(
        "For pairs, a table with the columns `a`, `b` and `kind`. The first two hold your ids, or "
        "row numbers from 0. The kind is `must`, `cannot`, `should` or `should-not`. For rows' "
        "groups, a table with `group`, and `id` or `row`. Exported answers will do."
    )
    source = _table(key)
    if source is not None and st.button(f"Import {counted(len(source), 'answer')}", type="primary"):
        added = _as_visitor(workspace).import_answers(source, by=current_visitor().name)
        known = f" The other {len(source) - added:,} stood already." * (added < len(source))
        st.success(f"Stored {counted(added, 'answer')}.{known}")


def _as_visitor(workspace: Workspace) -> Project:
    return workspace.editor(current_visitor().name).project


def _table(key: str) -> Source | None:
    picked = pick(key, side_by_side=True)
    if picked is None or (source := read(key, picked)) is None:
        return None
    show_summary(source, source.notes)
    show_rows(source, 6)
    return source


SCREEN = Screen(_show, in_public_demo=False)
