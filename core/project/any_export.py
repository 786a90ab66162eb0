"""The one way by which a script, a command and the app write any of a project's exports."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from ..errors import LinkwiseError
from ..records import Progress, no_progress
from ..store import archive
from ..store.origins import origins_of
from . import exports
from .codebook import codebook_table
from .destinations import check_destination
from .report import write_report
from .saved_model import Model
from .shared_pages import write_map
from .state import ProjectState

ExportKind = Literal[
    "labels", "report", "codebook", "answers", "embedding", "map", "model", "project"
]
PAGES: tuple[ExportKind, ...] = ("report", "map")


def write_export(
    state: ProjectState,
    what: ExportKind,
    path: Path,
    exact: bool,
    progress: Progress,
    columns: Sequence[str],
) -> list[str]:
    """Returns what the user should know. One of `PAGES` also shows the `columns`."""
    check_destination(path, origins_of(state.store.folder))
    with state.store.keeping_data():
        return _write(state, what, path, exact, progress, columns)


def _write(
    state: ProjectState,
    what: ExportKind,
    path: Path,
    exact: bool,
    progress: Progress,
    columns: Sequence[str],
) -> list[str]:
    match what:
        case "labels":
            return exports.write_labels(state, path, exact, progress)
        case "report":
            return write_report(state, path, columns, progress)
        case "codebook":
            return _write_codebook(state, path, exact)
        case "answers":
            return exports.write_answers(state, path, exact)
        case "embedding":
            return exports.write_embedding(state, path, exact, progress)
        case "map":
            return write_map(state, path, columns, progress)
        case "model":
            Model._of(state)._save(path)
        case "project":
            archive.pack(state.store, path)
    return []


def _write_codebook(state: ProjectState, path: Path, exact: bool) -> list[str]:
    if (table := codebook_table(state)).empty:
        raise LinkwiseError("There is no codebook to export yet. Name or list some groups first.")
    # The reader takes one apostrophe off such a cell, whoever put it there.
    table = table.replace(r"^(?='+[=+\-@])", "'", regex=True)
    return exports.write_table(path, table, exact, no_progress)
