"""Writes a file on request, says what there is to know of it, and hands it over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from ...core.errors import LinkwiseError
from ...core.files import explained_os_errors
from ...core.records import Progress
from .progress import progress_bar
from .session import current_visitor
from .text import show_html, show_note, show_problem

# Takes the path, whether cells must be exact, and the progress. Returns notices.
Write = Callable[[Path, bool, Progress], list[str]]

_FORMATS = {
    ".csv": "CSV",
    ".tsv": "TSV",
    ".xlsx": "Excel",
    ".parquet": "Parquet",
    ".h5ad": "AnnData",
    ".npy": "NumPy",
}


@dataclass(frozen=True)
class _Written:
    request: object
    path: Path
    notices: list[str]
    scratch: TemporaryDirectory[str]


def offer(
    key: str,
    stem: str,
    suffixes: Sequence[str],
    state: object,
    write: Write,
    action: str = "Prepare the file",
) -> None:
    """A file that was written under another `state` is out of date, and is not offered."""
    suffix, exact, folder = suffixes[0], False, ""
    format_cell, folder_cell = st.columns([1, 2])
    if len(suffixes) > 1:
        suffix = format_cell.selectbox(
            "Format", suffixes, 0, _FORMATS.__getitem__, key=f"{key}-format"
        )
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
    request, name = (stem, suffix, exact, folder, state), stem + suffix
    if st.session_state.get(f"{key}-write"):
        try:
            st.session_state[f"{key}-written"] = _write(request, folder, name, exact, write)
        except LinkwiseError as error:
            show_problem(error)
    written: _Written | None = st.session_state.get(f"{key}-written")
    if written is None or written.request != request:
        # Not in an `st.empty`: each rerun would draw the button anew, and lose a click under way.
        st.button(action, type="primary", key=f"{key}-write")
        return
    st.download_button(
        "Download",
        written.path.read_bytes,
        name,
        key=f"{key}-download",
        type="primary",
        icon=":material/download:",
        on_click="ignore",
    )
    if folder:
        show_html("<p>Saved as {}</p>", written.path)
    for notice in written.notices:
        show_note(notice)


def _write(request: object, folder: str, name: str, exact: bool, write: Write) -> _Written:
    scratch = TemporaryDirectory(prefix="linkwise-")
    with explained_os_errors(f'use "{folder}"'):
        path = (current_visitor().path(folder) if folder else Path(scratch.name)) / name
        if path.exists():
            raise LinkwiseError(f'"{path}" already exists. Move it, or choose another folder.')
    with progress_bar() as progress:
        progress("Preparing the file", 0)
        return _Written(request, path, write(path, exact, progress), scratch)
