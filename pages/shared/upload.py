"""The form that turns an uploaded file into a project."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ...core.errors import LinkwiseError
from ...core.home import column_names, project_folder
from ...core.project import Project
from .choices import USUAL_CLUSTERS, choose_clusters, choose_method
from .text import show_problem

# Offered as the true label, since such a column of numbers would otherwise be learned from.
_LABEL_NAMES = {"label", "labels", "class", "target", "true_label", "truth"}


def show(home: Path) -> str | None:
    """Return the project's name once it is created."""
    st.write(
        "A `.csv` table of numbers, or vectors or images as `.npy` or `.npz` (the data as `x`, "
        "true labels as an optional `y`). It stays on this computer."
    )
    file = st.file_uploader("Data file", ["csv", "npy", "npz"], label_visibility="collapsed")
    above_form = st.empty()  # below it, a message could be off the screen
    try:
        return None if file is None else _form(home, file)
    except LinkwiseError as error:
        with above_form:
            show_problem(error)
        return None


def _form(home: Path, file: UploadedFile) -> str | None:
    with _on_disk(file) as path:
        columns = column_names(path)
    with st.form(f"create-{file.file_id}", border=False):
        name_cell, method_cell = st.columns(2)
        name = name_cell.text_input("Project name", path.stem).strip()
        with method_cell:
            method = choose_method("guided", "new-method")
        clusters = choose_clusters(USUAL_CLUSTERS, "new-clusters")
        label, ignored = _column_roles(columns) if columns else (None, [])
        if not st.form_submit_button("Create project", type="primary"):
            return None
    folder = project_folder(home, name)
    with st.spinner("Reading the data…"), _on_disk(file) as path:
        Project.create(folder, path, clusters=clusters, label=label, ignore=ignored, method=method)
    return name


def _column_roles(columns: list[str]) -> tuple[str | None, list[str]]:
    label_cell, ignored_cell = st.columns(2)
    label = label_cell.selectbox(
        "True-label column",
        columns,
        index=next((i for i, name in enumerate(columns) if name.lower() in _LABEL_NAMES), None),
        placeholder="None",
        help="Only used to score the clusters. It is never learned from.",
    )
    ignored = ignored_cell.multiselect(
        "Columns to leave out",
        columns,
        placeholder="None",
        help="Such as ids and names. They are shown, but not learned from.",
    )
    return label, ignored


@contextmanager
def _on_disk(file: UploadedFile) -> Iterator[Path]:
    """The upload under its own name, which tells its format and appears in messages."""
    name = Path(re.sub(r'[/\\:*?"<>|\x00-\x1f]', "_", file.name))
    with TemporaryDirectory(prefix="linkwise-") as folder:
        path = Path(folder, name.stem[:50] + name.suffix)
        path.write_bytes(file.getbuffer())
        yield path
