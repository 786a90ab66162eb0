"""The one way by which a script, a command and the app write any of a project's exports."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from ..records import Progress
from ..store import archive
from ..store.origins import origins_of
from . import exports
from .destinations import check_destination
from .report import write_report
from .saved_model import Model
from .state import ProjectState

ExportKind = Literal["labels", "report", "answers", "embedding", "map", "model", "project"]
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
            write_report(state, path, columns, progress)
        case "answers":
            return exports.write_answers(state, path, exact)
        case "embedding":
            return exports.write_embedding(state, path, exact, progress)
        case "map":
            return exports.write_map(state, path, columns, progress)
        case "model":
            Model._of(state)._save(path)
        case "project":
            archive.pack(state.store, path)
    return []
