"""New rows: the one way in for further data, to add it to the project or only to label it."""

import streamlit as st

from ..core.data.names import counted
from ..core.data.source import Source
from ..core.data.writers.any_format import suffixes_for
from ..core.errors import LinkwiseError
from ..core.hosting.workspace import Workspace
from .widgets.component import Screen
from .widgets.data_change import DataChanges
from .widgets.download import Offer, show_offer
from .widgets.intake.reading import pick, read
from .widgets.intake.rows import show_rows, show_summary
from .widgets.saved_work import redraw_on_change, situation
from .widgets.session import open_screen, remembered
from .widgets.text import show_note, show_problem

_ADD, _LABEL = "Add them to this project", "Only label them"
_MEANINGS = {
    _ADD: "The rows join the map, and the model learns from them. The inbox then shows what is "
    "doubtful and which new groups are proposed. You can take them out again.",
    _LABEL: "You get the file back with a group for each row. Its columns also mark unusual "
    "rows, and number any new groups. The project stays as it is.",
}


def _show(workspace: Workspace) -> None:
    with st.container(key="sheet"):
        changes = DataChanges.of(workspace, "new-rows", "The new rows were not added.")
        if changes.follow():
            open_screen("inbox", workspace.name)
        drawn_in = situation(workspace)
        with st.container(border=True, key="card-new-rows"):
            try:
                _take_in(workspace, changes)
            except LinkwiseError as error:
                show_problem(error)
        redraw_on_change(workspace, drawn_in)


def _take_in(workspace: Workspace, changes: DataChanges) -> None:
    st.subheader("Bring in new rows", anchor=False)
    way = st.radio("What to do with them", _MEANINGS, captions=[*_MEANINGS.values()])
    st.caption("They need the columns that are learned from. The others may be missing.")
    picked = pick(changes.key, side_by_side=True)
    if picked is None or (given := read(changes.key, picked)) is None:
        return
    basis = [given, workspace.data().name]
    source = remembered("turned-rows", basis, lambda: workspace.as_rows(given))
    show_summary(source, source.notes)
    show_rows(source, 3)
    if way == _ADD:
        _add(workspace, source, changes)
    else:
        _label(workspace, source, picked.path.name.partition(".")[0])


def _add(workspace: Workspace, source: Source, changes: DataChanges) -> None:
    basis = [source, workspace.data().name]
    warning = remembered("repeated-ids", basis, lambda: workspace.repeated_ids_warning(source))
    if warning:
        show_note(warning)
    words = f"Add {counted(len(source), 'row')}{' all the same' * bool(warning)}"
    if st.button(words, type="secondary" if warning else "primary"):
        changes.start(lambda project, progress: project.append(source, progress=progress))


def _label(workspace: Workspace, source: Source, stem: str) -> None:
    offer = Offer(
        f"{stem}-labelled",
        suffixes_for(source),
        lambda path, exact, progress: workspace.project.model().apply(
            source, path, exact=exact, propose=True, progress=progress
        ),
        action="Label the rows",
        inputs=source,
    )
    show_offer("apply", workspace, offer)


SCREEN = Screen(_show, in_public_demo=False)
