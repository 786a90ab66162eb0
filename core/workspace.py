"""What the app needs of a project beyond `Project`. It is not public, and any thread may use it."""

import threading
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd

from . import arguments, results
from .data import display
from .data.dataset import ItemKind
from .data.display import Field
from .data.truth import Truth
from .layout import provisional
from .project import Project
from .records import Floats, Ints, Method
from .store.answer_log import Answer
from .store.folder import Store
from .store.jobs import Job

__all__ = ["Answer", "Field", "Job", "Summary", "Truth", "VersionView", "Workspace"]


@dataclass(frozen=True)
class Summary:
    rows: int
    kind: ItemKind
    labelled: bool


@dataclass(frozen=True, eq=False)
class VersionView:
    """The current version, ready to draw. Its arrays are shared: do not change them."""

    number: int
    method: Method
    labels: Ints
    confidence: Floats
    coordinates: Floats
    provisional_map: bool  # the UMAP will replace the coordinates, under the same number
    scores: dict[str, float] | None
    previous_scores: dict[str, float] | None
    moved: Ints  # the rows that changed cluster
    error_rate: float | None
    last_event: int  # answers with a higher id came after this version's snapshot


class Workspace:
    """Making one opens the project in the app: from then on the worker refines it."""

    def __init__(self, folder: Path) -> None:
        self._store = Store(Path(folder))
        self._store.mark_opened()
        self._lock = threading.Lock()
        self._view: VersionView | None = None
        self.project = Project(self._store)
        self.name = Path(folder).name

    def summary(self) -> Summary:
        data = self._store.data
        return Summary(data.schema.rows, data.schema.kind, data.truth is not None)

    def version(self) -> VersionView | None:
        """Cheap to poll: it is the same object until the version or its map changes."""
        versions = self._store.versions
        with self._lock:
            latest = versions.latest(2)
            if not latest:
                return None
            current, view = latest[0], self._view
            is_provisional = not versions.has_map(current)
            if view and (view.number, view.provisional_map) == (current.number, is_provisional):
                return view
            clustering = versions.clustering(current)
            self._view = VersionView(
                number=current.number,
                method=current.method,
                labels=clustering.labels,
                confidence=clustering.confidence,
                coordinates=results.available_coordinates(self._store, current),
                provisional_map=is_provisional,
                scores=current.scores,
                previous_scores=latest[1].scores if len(latest) > 1 else None,
                moved=versions.moved_rows(current),
                error_rate=current.error_rate,
                last_event=current.last_event,
            )
            return self._view

    def preview(self) -> Floats:
        """The features' two principal components: something to show before any version."""
        return self._preview

    def truth(self) -> Truth | None:
        return self._store.data.truth

    def item(self, row: int) -> list[Field]:
        """The row's columns, without the true label. An image has none."""
        row, data = self._row(row), self._store.data
        schema, items = data.schema, data.items
        if schema.kind == "image":
            return []
        if isinstance(items, pd.DataFrame):
            shown = [name for name in items.columns if name != schema.label]
            cells = {name: items[name].iloc[row] for name in shown}
        else:
            cells = {f"x{place}": value for place, value in enumerate(items[row])}
        learned = zip(schema.columns or cells, data.features()[row].tolist(), strict=True)
        return display.fields(cells, dict(learned))

    def thumbnail(self, row: int) -> bytes | None:
        """A PNG, if the rows are images."""
        row, data = self._row(row), self._store.data
        if data.schema.kind != "image":
            return None
        return display.thumbnail_png(np.asarray(data.items[row]), *self._pixel_range)

    def undo(self, *, key: str | None = None) -> Answer | None:
        """Take back the newest standing answer and return it, or None if there is none."""
        return self._store.log.undo(key)

    def redo(self, *, key: str | None = None) -> Answer | None:
        """Restore the last answer undone, under its old id. A new answer ends the chance."""
        return self._store.log.redo(key)

    def can_undo(self) -> bool:
        return self._store.log.can_undo()

    def can_redo(self) -> bool:
        return self._store.log.can_redo()

    def request_refinement(self) -> None:
        self._store.jobs.request()

    def cancel(self) -> None:
        """Stop the job under way, and drop the one that is waiting."""
        self._store.jobs.cancel()

    def job(self) -> Job:
        return self._store.jobs.latest()

    @property
    def auto_refine(self) -> bool:
        return self._store.jobs.auto_refine()

    @auto_refine.setter
    def auto_refine(self, on: bool) -> None:
        self._store.jobs.set_auto_refine(bool(on))

    def pending(self) -> int:
        """How many answers, undos and the like the current version has not taken in."""
        version = self._store.versions.current()
        return self._store.log.count_after(version.last_event if version else 0)

    def export_csv(self) -> bytes:
        """As `Project.export`, but with the map as it is shown, even if provisional."""
        version, file = results.current_version(self._store), BytesIO()
        coordinates = results.available_coordinates(self._store, version)
        results.write_export(file, self._store, version, coordinates)
        return file.getvalue()

    @cached_property
    def _preview(self) -> Floats:
        return provisional.principal_plane(self._store.data.features())

    @cached_property
    def _pixel_range(self) -> tuple[float, float]:
        return display.pixel_range(np.asarray(self._store.data.items))

    def _row(self, row: int) -> int:
        return arguments.integer(row, "A row number", 0, len(self.project) - 1)
