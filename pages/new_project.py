"""Bring your own data: choose it, check how it is read, and make a project of it."""

from collections.abc import Collection
from pathlib import Path

import streamlit as st

from ..core.data.readers.folders import FOLDER
from ..core.data.survey import Plan, likely_label
from ..core.errors import LinkwiseError
from ..core.hosting.home import project_folder
from ..core.hosting.workspaces import Workspaces
from ..core.project.project import Project
from ..core.store.archive import is_archive, unpack
from .widgets.intake.codebook import choose_codebook
from .widgets.intake.columns import choose_columns
from .widgets.intake.reading import Picked, is_picked, pick, read
from .widgets.intake.rows import show_summary
from .widgets.progress import follow
from .widgets.session import current_visitor
from .widgets.settings import choose_method
from .widgets.text import show_note, show_problem

_KEY = "new"
_CREATING = "creating"


def is_begun() -> bool:
    return is_picked(_KEY)


def show(workspaces: Workspaces) -> str | None:
    """Return the project's name once it is created, and its notes have been seen."""
    with st.container(border=True, key="card-upload"):
        if not is_begun():
            st.subheader("Bring your own data", anchor=False)
            st.session_state.pop(_CREATING, None)
            st.write(
                "A table (CSV, Excel, Parquet, JSON), images or texts (several files, a zip "
                "or a folder), or ready vectors (NumPy, AnnData), or a project's archive. It "
                "stays on the computer that Linkwise runs on."
            )
        try:
            picked = pick(_KEY, side_by_side=is_begun())
            if picked and is_archive(picked.path):
                return _unpack(workspaces, picked.path)
            return _preview(workspaces, picked) if picked else None
        except LinkwiseError as error:
            show_problem(error)
            return None


def _unpack(workspaces: Workspaces, archive: Path) -> str | None:
    st.write("This is the archive of a project, with its data, answers and history.")
    name = st.text_input("Project name", archive.stem.removesuffix("-project")).strip()
    if not st.button("Open the project", type="primary"):
        return None
    with st.spinner("Unpacking"):
        unpack(archive, project_folder(workspaces.home, name), current_visitor().encoder)
    return name


def _preview(workspaces: Workspaces, picked: Picked) -> str | None:
    """The fields stay while the data cannot be read, or they would lose what was typed."""
    source, chosen = read(_KEY, picked), None
    main, side = st.columns([3, 1], gap="medium")
    top = side.container()  # first, since the choices can outgrow a laptop's screen
    name = side.text_input("Project name", picked.path.name.partition(".")[0]).strip()
    data_part, codebook_part = main.container(), main.container()
    if source is not None:
        label = FOLDER if FOLDER in source.usual_roles else likely_label(source.cells.names)
        with data_part:
            show_summary(source, source.notes)
            chosen = choose_columns(_KEY, picked, source, Plan(label=label), side)
    with codebook_part:
        listed = choose_codebook("new-codebook")
    with side:
        clusters = st.number_input(
            "Number of clusters",
            min_value=2,
            value=None,
            placeholder="Find it for me",
            help="Without a number Linkwise proposes one, and your answers change it.",
            key="new-clusters",
        )
        method = choose_method("guided", "new-method")
    # Not in an `st.empty`: each rerun would draw the button anew, and lose a click under way.
    with top:
        is_asked = st.session_state.get("create") and _CREATING not in st.session_state
        if is_asked and chosen and listed and source is not None:
            choices, found = chosen
            choices |= {"method": method, "clusters": clusters, **listed}
            try:
                workspaces.create(name, source, choices)
                st.session_state[_CREATING] = (name, [*source.notes, *found.warnings])
            except LinkwiseError as error:
                show_problem(error)
        if _CREATING in st.session_state:
            return _finish(workspaces, *st.session_state[_CREATING])
        is_ready = bool(chosen and listed)
        st.button(
            "Create project", "create", type="primary", disabled=not is_ready, width="stretch"
        )
    return None


def _finish(workspaces: Workspaces, name: str, seen: Collection[str]) -> str | None:
    if task := workspaces.creations.get(name):
        follow(task)
        workspaces.creations.pop(name, None)
        if task.problem:
            del st.session_state[_CREATING]
            show_problem(task.problem)
            st.button("Go back")
            return None
    unseen = [note for note in Project.open(workspaces.home / name).notes if note not in seen]
    for note in unseen:
        show_note(note)
    if unseen and not st.button("Open the map", type="primary"):
        return None
    del st.session_state[_CREATING]
    return name
