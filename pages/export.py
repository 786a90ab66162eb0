"""Export: name the clusters, and take the results away."""

from collections.abc import Mapping
from functools import partial
from uuid import uuid4

import numpy as np
import pandas as pd
import streamlit as st

from ..core.data.names import counted
from ..core.data.sharing import withheld_columns
from ..core.data.writers.any_format import TABLE_SUFFIXES, suffixes_for
from ..core.errors import LinkwiseError
from ..core.hosting.workspace import Workspace
from ..core.project.any_export import PAGES, ExportKind
from ..core.records import ASIDE
from .widgets import download_link
from .widgets.component import Screen
from .widgets.download import Offer, show_offer
from .widgets.intake.rows import ROW_HEIGHT, table_height
from .widgets.notices import show_notices
from .widgets.quote_picker import show_quote_picker
from .widgets.saved_work import redraw_on_change, situation
from .widgets.session import current_visitor, open_screen, remembered
from .widgets.text import show_note, show_problem

_TITLES: Mapping[ExportKind, tuple[str, str]] = {
    "labels": ("Labelled rows", "Your rows as they were, with group, confidence and labeller."),
    "report": ("Report", "One page to send on or print: shares with margins, method and quotes."),
    "codebook": ("Codebook", "Names, descriptions, keywords and parents, for your next project."),
    "answers": ("Answers", "With your own ids. Another project can import them."),
    "embedding": ("Embedding", "The learned vector of each row."),
    "map": ("Map", "One web page that needs no server. It shows a few cells of each row."),
    "model": ("Model", "One file that labels new data outside the app. Here, use the Inbox."),
    "project": ("Whole project", "One archive with data, answers and history, to open elsewhere."),
}


def _show(workspace: Workspace) -> None:
    drawn_in = situation(workspace)
    with st.container(key="sheet"):
        show_notices(workspace)
        left, right = st.columns([3, 2], gap="medium")
        with right:
            if st.session_state.get("export-kind") == "report":
                with st.container(border=True, key="card-quotes"):
                    show_quote_picker(workspace)
            else:
                with st.container(border=True, key="card-names"):
                    _names(workspace)
        with left, st.container(border=True, key="card-export"):
            _take_away(workspace)
        redraw_on_change(workspace, drawn_in)


def _names(workspace: Workspace) -> None:
    st.subheader("Name the clusters", anchor=False)
    if (version := workspace.version()) is None:
        st.caption("There are none yet. The Map shows how the refinement is going.")
        return
    names, labels = workspace.names(version), version.clustering.labels
    clusters, sizes = np.unique(labels[labels != ASIDE], return_counts=True)
    key = _editor_key(workspace.name, {cluster: names[cluster] for cluster in clusters.tolist()})

    def rename() -> None:
        edits = st.session_state[key]["edited_rows"].items()
        typed = {int(clusters[int(place)]): edit["Name"] for place, edit in edits}
        try:
            # The editor sends its earlier edits too, which someone may have replaced just now.
            changed = {cluster: name for cluster, name in typed.items() if name != names[cluster]}
            workspace.editor(current_visitor().name).rename_all(changed)
        except LinkwiseError as error:
            st.session_state["name-problem"] = error

    table = pd.DataFrame({"Cluster": clusters, "Rows": sizes, "Name": map(names.get, clusters)})
    st.data_editor(
        table,
        key=key,
        on_change=rename,
        column_config={"Name": st.column_config.TextColumn("Name", width="medium")},
        disabled=["Cluster", "Rows"],
        hide_index=True,
        row_height=ROW_HEIGHT,
        height=table_height(min(len(table), 7)),
    )
    st.caption("Double-click a name to change it. Groups suggests names.")
    if problem := st.session_state.pop("name-problem", None):
        show_problem(problem)


def _editor_key(project: str, names: Mapping[int, str]) -> str:
    """An editor shows its edits, and sends them again, for as long as it keeps its key.

    So it gets a new one once its rows are other clusters, or an edit is not what is saved.
    """
    rows, saved = (project, *names), [*names.values()]
    key: str = remembered("names-key", rows, lambda: f"names-{uuid4().hex}")
    edits = st.session_state.get(key, {}).get("edited_rows", {})
    if all(saved[int(place)] == edit["Name"] for place, edit in edits.items()):
        return key
    del st.session_state["names-key"]
    return _editor_key(project, names)


def _take_away(workspace: Workspace) -> None:
    st.subheader("Take it away", anchor=False)
    what = st.radio(
        "What to export",
        _TITLES,
        format_func=lambda each: _TITLES[each][0],
        horizontal=True,
        label_visibility="collapsed",
        key="export-kind",
    )
    st.caption(_TITLES[what][1])
    suffixes = {
        "labels": suffixes_for(workspace.data().source),
        "codebook": TABLE_SUFFIXES,
        "answers": TABLE_SUFFIXES,
        "embedding": (*TABLE_SUFFIXES, ".npy"),
        "report": (".html",),
        "map": (".html",),
        "model": (".linkwise",),
        "project": (".zip",),
    }[what]
    columns = _choose_columns(workspace) if what in PAGES else []
    with st.container():
        if warning := _unnamed_warning(workspace, what):
            show_note(warning)
        if what == "report":
            _ask_for_spot_check(workspace)
    offer = Offer(
        f"{workspace.name}-{what}",
        suffixes,
        partial(workspace.export, what, columns=columns),
        needs_clusters=what not in ("codebook", "answers", "project"),
        inputs=columns,
    )
    show_offer("export", workspace, offer)


def _choose_columns(workspace: Workspace) -> list[str]:
    data = workspace.data()
    if not (withheld := withheld_columns(data.source, data.survey)):
        return []
    return st.multiselect(
        "It holds only what is learned from. Also show these columns",
        withheld,
        placeholder="None",
        key=f"export-columns-{workspace.name}",
    )


def _ask_for_spot_check(workspace: Workspace) -> None:
    if workspace.version() is None or not workspace.log.standing().groups.names:
        return
    accuracy = workspace.project.accuracy()
    if not accuracy.checked:
        show_note("The shares will have no margins until you have made a spot check.")
    elif accuracy.due:
        show_note(f"The spot check lacks {counted(accuracy.due, 'new row')}, so margins are wide.")
    else:
        return
    if st.button("Go to the spot check"):
        open_screen("progress", workspace.name)


def _unnamed_warning(workspace: Workspace, what: ExportKind) -> str | None:
    names = workspace.names(workspace.version())
    names.pop(ASIDE, None)
    unnamed = [name for cluster, name in names.items() if name == f"Cluster {cluster}"]
    if what not in ("labels", "model", *PAGES) or 2 * len(unnamed) <= len(names):
        return None
    outcome = "shows suggested names" if what in PAGES else f'has names such as "{unnamed[0]}"'
    return (
        f"Still unnamed: {len(unnamed):,} of {counted(len(names), 'group')}. For those the file "
        f"{outcome}. Name them in Groups."
    )


SCREEN = Screen(_show, [download_link.ROUTE])
