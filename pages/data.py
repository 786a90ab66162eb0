"""Data: second thoughts about the columns, and answers that are already known."""

import streamlit as st

from ..core.data.names import counted
from ..core.data.source import Source
from ..core.errors import LinkwiseError
from ..core.hosting.workspace import Workspace
from .widgets import encoder_comparison
from .widgets.component import Screen
from .widgets.data_change import DataChanges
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
        changes = DataChanges.of(workspace, "data", "The roles and encoders were not changed.")
        is_done = changes.follow()
        with st.container():
            if is_done:
                st.success(_DONE)
        parts = {"Roles and encoders": _columns, "Import answers": _import_answers}
        if encoder_comparison.encoded_roles(workspace):
            parts["Compare encoders"] = _compare_encoders
        for tab, part in zip(st.tabs([*parts]), parts.values(), strict=True):
            with tab, st.container(border=True, key=f"card{part.__name__.replace('_', '-')}"):
                try:
                    part(workspace, changes)
                except LinkwiseError as error:
                    show_problem(error)


def _columns(workspace: Workspace, changes: DataChanges) -> None:
    """Only what the user has edited is applied, on top of whatever others have changed."""
    data, key = workspace.data(), changes.key
    main, side = st.columns([3, 1], gap="medium")
    with main:
        show_summary(data.source, [note for note in data.notes if note not in data.survey.warnings])
        chosen = choose_columns("data-columns", key, data.source, data.survey.plan, side)
    if side.button("Apply changes", f"{key}-apply", type="primary", disabled=not chosen) and chosen:
        choices, found = chosen
        if found.plan == data.survey.plan:
            side.caption("There is nothing to apply: the project is already set up like this.")
        else:
            changes.start(lambda project, progress: project.revise(progress=progress, **choices))


def _compare_encoders(workspace: Workspace, changes: DataChanges) -> None:
    encoder_comparison.show(workspace, f"compare-{workspace.data().name}")


def _import_answers(workspace: Workspace, changes: DataChanges) -> None:
    st.write(
        "For pairs, a table with the columns `a`, `b` and `kind`. The first two hold your ids, or "
        "row numbers from 0. The kind is `must`, `cannot`, `should` or `should-not`. For rows' "
        "groups, a table with `group`, and `id` or `row`. Exported answers will do."
    )
    source = _table(f"{changes.key}-import")
    if source is not None and st.button(f"Import {counted(len(source), 'answer')}", type="primary"):
        person = current_visitor().name
        added = workspace.editor(person).import_answers(source)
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
