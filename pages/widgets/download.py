"""Writes a file on request, says what there is to know of it, and hands it over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from ...core.data.writers.delimited import mark_as_utf8
from ...core.errors import LinkwiseError
from ...core.files import explained_os_errors
from ...core.hosting.workspace import Workspace
from ...core.records import Progress
from .download_link import PreparedFile, show_link
from .progress import progress_bar
from .saved_work import missing_work, wait_for_refinement
from .session import current_visitor
from .text import show_html, show_note, show_problem

# Takes the path, whether cells must be exact, and the progress. Returns notices.
Write = Callable[[Path, bool, Progress], list[str]]

_FOR_EXCEL = "for Excel"
_FORMATS = {
    ".csv": "CSV",
    _FOR_EXCEL: "CSV for Excel",
    ".tsv": "TSV",
    ".xlsx": "Excel",
    ".parquet": "Parquet",
    ".h5ad": "AnnData",
    ".npy": "NumPy",
}


@dataclass(frozen=True)
class Offer:
    """A file that can be written."""

    stem: str
    suffixes: Sequence[str]
    write: Write
    action: str = "Prepare the file"
    needs_clusters: bool = True
    inputs: object = None  # what it is made from, besides the project


@dataclass(frozen=True)
class _Request:
    name: str
    exact: bool
    is_for_excel: bool
    folder: str
    inputs: object


@dataclass(frozen=True)
class _Written:
    request: _Request
    export_key: object
    file: PreparedFile
    notices: list[str]


def show_offer(key: str, workspace: Workspace, offer: Offer) -> None:
    request = _choose(key, offer)
    is_waiting = st.session_state.get(f"{key}-write", False)
    # First, since it may refine. Until it ends, the last run's buttons stay on the page.
    with st.container():
        if is_waiting or st.session_state.get(f"{key}-write-now"):
            try:
                st.session_state[f"{key}-written"] = _write(workspace, offer, request, is_waiting)
            except LinkwiseError as error:
                show_problem(error)
    written: _Written | None = st.session_state.get(f"{key}-written")
    if written and written.request != request:
        written = None
    is_current = written is not None and written.export_key == workspace.export_key()
    missing = missing_work(workspace) if offer.needs_clusters else None
    with st.container():
        if missing:
            show_note(f'{missing} "{offer.action}" waits for a refinement.')
        if written and not is_current:
            show_note("The project has changed since the last file was prepared.")
    # Not in an `st.empty`: each rerun would draw the buttons anew, and lose a click under way.
    row = st.container(horizontal=True)
    with row.container(horizontal=True, width="content"):
        if missing or not is_current:
            st.button(offer.action, type="primary", key=f"{key}-write")
        if missing and not is_current and (version := workspace.version()):
            st.button(f"Use version {version.number} as it is", key=f"{key}-write-now")
    with row.container():  # a place of its own, so that a new link replaces the old one at once
        if written:
            _hand_over(workspace.name, written.file, is_current, is_complete=not missing)
    if written and is_current:
        if request.folder:
            show_html("<p>Saved as {}</p>", written.file.path)
        for notice in written.notices:
            show_note(notice)


def _choose(key: str, offer: Offer) -> _Request:
    offered = [*offer.suffixes, *[_FOR_EXCEL] * (".csv" in offer.suffixes)]
    suffixes = sorted(offered, key=lambda each: each not in (".csv", _FOR_EXCEL))
    suffix, exact, folder = suffixes[0], False, ""
    format_cell, folder_cell = st.columns([1, 2])
    if len(suffixes) > 1:
        suffix = format_cell.selectbox(
            "Format", suffixes, 0, _FORMATS.__getitem__, key=f"{key}-format"
        )
    if is_for_excel := suffix == _FOR_EXCEL:
        suffix = ".csv"
    if current_visitor().is_local:
        cell, label = (
            folder_cell if len(suffixes) > 1 else st,
            "Also save it in a folder on the server",
        )
        folder = cell.text_input(label, key=f"{key}-folder", placeholder="Optional").strip()
    if suffix in (".csv", ".tsv"):
        meaning = "Otherwise text such as =1+1 gets an apostrophe, so that no spreadsheet runs it."
        exact = st.checkbox(
            "Keep cells that look like formulas exact", key=f"{key}-exact", help=meaning
        )
    return _Request(offer.stem + suffix, exact, is_for_excel, folder, offer.inputs)


def _write(workspace: Workspace, offer: Offer, request: _Request, is_waiting: bool) -> _Written:
    with explained_os_errors(f'use "{request.folder}"'):
        folder = current_visitor().path(request.folder) if request.folder else None
        file = PreparedFile(workspace, request.name, folder)
        if file.path.exists():
            raise LinkwiseError(f'"{file.path}" already exists. Move it, or choose another folder.')
    with progress_bar() as progress:
        if is_waiting and offer.needs_clusters:
            wait_for_refinement(workspace, progress)
        progress("Preparing the file", 0)
        export_key = workspace.export_key()
        notices = offer.write(file.path, request.exact, progress)
        if request.is_for_excel:
            mark_as_utf8(file.path)
    return _Written(request, export_key, file, notices)


def _hand_over(project: str, file: PreparedFile, is_current: bool, is_complete: bool) -> None:
    """An earlier file stays on offer, as such: in a busy team none is current for long."""
    label = "Download" if is_complete else "Download without the changes"
    show_link(
        label if is_current else "Download the earlier file",
        "download",
        is_primary=is_current and is_complete,
        project=project,
        file=file.token,
    )
