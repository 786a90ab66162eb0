"""Data: second thoughts about the columns, and answers that are already known."""

import streamlit as st

from ..core.data.names import counted
from ..core.data.source import Source
from ..core.errors import LinkwiseError
from ..core.hosting.workspace import Workspace
from .widgets import encoder_comparison
from .widgets.component import Screen
from .widgets.data_change import follow_change, start_change
from .widgets.intake.columns import choose_columns
from .widgets.intake.reading import pick, read
from .widgets.intake.rows import show_rows, show_summary
from .widgets.session import current_visitor
from .widgets.text import show_problem

_DONE = (
    "Done. Your answers are kept, and so are the groups that you have named, assigned to, "
    "fixed or locked. The other clusters may change as the map is brought up to date. "
    "Undo takes this back, on the Map or in History."
)


def _show(workspace: Workspace) -> None:
    with st.container(key="sheet"):
        is_done = follow_change(workspace)
        with st.container():
            if is_done:
                st.success(_DONE)
        key = f"data-{workspace.data().name}"  # after a change, every widget starts afresh
        parts = {"Roles and encoders": _columns, "Import answers": _import_answers}
        if encoder_comparison.encoded_roles(workspace):
            parts["Compare encoders"] = encoder_comparison.show
        for tab, part in zip(st.tabs([*parts]), parts.values(), strict=True):
            with tab, st.container(border=True, key=f"card{part.__name__.replace('_', '-')}"):
                try:
                    part(workspace, key + part.__name__)
                except LinkwiseError as error:
                    show_problem(error)


def _columns(workspace: Workspace, key: str) -> None:
    data = workspace.data()
    main, side = st.columns([3, 1], gap="medium")
    with main:
        show_summary(data.source, [note for note in data.notes if note not in data.survey.warnings])
        chosen = choose_columns(key, data.name, data.source, data.survey.plan, side)
    if side.button("Apply changes", type="primary", disabled=not chosen) and chosen:
        start_change(
            workspace, lambda project, progress: project.revise(progress=progress, **chosen[0])
        )


def _import_answers(workspace: Workspace, key: str) -> None:
    st.write(
        "For pairs, a table with the columns `a`, `b` and `kind`. The first two hold your ids, or "
        "row numbers from 0. The kind is `must`, `cannot`, `should` or `should-not`. For rows' "
        "groups, a table with `group`, and `id` or `row`. Exported answers will do."
    )
    source = _table(key)
    if source is not None and st.button(f"Import {counted(len(source), 'answer')}", type="primary"):
        person = current_visitor().name
        added = workspace.editor(person).project.import_answers(source, by=person)
        known = f" The other {len(source) - added:,} stood already." * (added < len(source))
        st.success(f"Stored {counted(added, 'answer')}.{known}")


def _table(key: str) -> Source | None:
    picked = pick(key, side_by_side=True)
    if picked is None or (source := read(key, picked)) is None:
        return None
    show_summary(source, source.notes)
    show_rows(source, 6)
    return source


SCREEN = Screen(_show, in_public_demo=False)
