"""What the app needs of a project beyond `Project`. It is not public, and any thread may use it."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..caching import last_result
from ..data import display
from ..data.display import Field
from ..data.facets import Facets
from ..data.features.measures import Measure
from ..data.sorting import sorted_rows
from ..data.source import Source
from ..errors import LinkwiseError
from ..evidence.tree import path_of
from ..map.projection import principal_plane
from ..project import arguments, assignments, clusters, intake, parents
from ..project.accuracy import Measurement, target
from ..project.answers import question_source
from ..project.any_export import ExportKind, write_export
from ..project.project import Project
from ..project.spot_checks import verdict_events
from ..project.state import CurrentVersion, ProjectState
from ..questions.dealing import Dealer
from ..questions.next_step import Outlook
from ..questions.stopping import Advice
from ..records import ASIDE, Clustering, Floats, Ints, Progress
from ..store.base_version import pending_changes
from ..store.data_files import DataFiles
from ..store.jobs import Job
from ..store.log_writer import Author
from ..store.recolouring import Recolouring
from ..store.standing import Standing
from ..store.store import Store
from ..store.versions import DRAFT, Version
from .contradictions import ConflictWatch, Unheeded, unheeded
from .curve import Point, progress_curve
from .editor import Editor
from .encoding_rest import EncodingRest
from .group_choices import GroupChoices
from .identity import identify, identity_of
from .inbox_contents import InboxContents, inbox_contents
from .own_maps import OwnMaps
from .returns import DataChange, data_changes
from .tasks import Task

_THUMBNAIL_SIDE = 384


@dataclass(frozen=True, kw_only=True, eq=False)
class VersionView(Version):
    """The current version, ready to draw. Its arrays are shared: do not change them."""

    data: DataFiles
    clustering: Clustering
    cluster_ids: Ints
    file_map: bool  # its coordinates are those that came with the data
    previous_scores: dict[str, float] | None
    moved_rows: Ints

    @property
    def current(self) -> CurrentVersion:
        return CurrentVersion(self.data, self, self.clustering)


class Workspace:
    """Making one opens the project in the app: from then on the worker refines it."""

    def __init__(self, folder: Path, name: str | None = None) -> None:
        self._store = Store.open(Path(folder))
        self._store.mark_opened()
        self.state = ProjectState(self._store)
        self._lock = threading.Lock()
        self._view: VersionView | None = None
        self._unheeded = last_result(partial(unheeded, self._store))
        self.project = Project(self.state)
        self.folder = self._store.folder
        self.name = name or Path(folder).name
        self.identity = identify(self.folder)
        self.sharing_reads = self._store.sharing_reads
        # For short reads that many tabs poll. Threads that run them at once only slow each other.
        self.turn = threading.Lock()
        self._encoding = EncodingRest(self._store)
        self._change: Task | None = None
        self.log, self.jobs, self.notices = self._store.log, self._store.jobs, self._store.notices
        self.audits = self._store.audits
        self.dealer = Dealer(partial(question_source, self.state))
        self.conflicts = ConflictWatch(self.state)
        self.choices = GroupChoices(self.state)
        self.own_maps = OwnMaps(self.state)
        self._preview = last_result(lambda data: principal_plane(data.features()))
        self._pending = last_result(lambda *_what_it_rests_on: pending_changes(self._store))
        self._inbox = last_result(lambda *_what_it_rests_on: inbox_contents(self.state))
        self._advice = last_result(lambda *_what_it_rests_on: self.project.advice())
        self._outlook = last_result(lambda *_what_it_rests_on: self._measure())
        self._levels = last_result(lambda data: display.levels(data.source))
        self._encoding.start()

    @property
    def task(self) -> Task | None:
        """The latest change of its data."""
        return self._change or self._encoding.task

    @task.setter
    def task(self, change: Task) -> None:
        self._change = change

    def job(self) -> Job:
        return self._encoding.as_job() or self.jobs.latest()

    def request_job(self) -> None:
        self._encoding.start()
        self.jobs.request()

    def cancel_job(self) -> None:
        self._encoding.cancel()
        self.jobs.cancel()

    def editor(self, person: str | None, key: str | None = None) -> Editor:
        """For one action of this person's. With a `key`, it is stored only once."""
        if identity_of(self.folder) != self.identity:  # a form outlives its project
            raise LinkwiseError(f'"{self.name}" has been deleted or renamed. Reload the page.')
        return Editor(self.state, Author(person, key, in_app=True))

    def data(self) -> DataFiles:
        return self._store.data()

    def version(self) -> VersionView | None:
        """The current trained version."""
        return view if (view := self.shown()) and view.number != DRAFT else None

    def shown(self) -> VersionView | None:
        """Or else the draft. Cheap to poll: it is the same object until it or its map changes."""
        versions = self._store.versions
        with self._lock:
            data, view = self._store.shown_data(), self._view
            current = versions.shown(data.features_id)
            if current is None:
                return None
            is_given = self.state.file_map() is not None
            if view and (view.number, view.file_map) == (current.number, is_given):
                return view
            latest, clustering = versions.latest(2), versions.clustering(current)
            self._view = VersionView(
                **vars(current),
                data=data,
                clustering=clustering,
                cluster_ids=np.unique(clustering.labels),
                file_map=is_given,
                previous_scores=latest[1].scores if len(latest) > 1 else None,
                moved_rows=versions.moved_rows(current),
            )
            return self._view

    def coordinates(self, view: VersionView) -> Floats:
        return self.state.coordinates(view.current)

    def has_stand_in_map(self, view: VersionView) -> bool:
        return self.state.has_stand_in_map(view.current)

    def markers(self, view: VersionView) -> dict[int, int]:
        return self.state.markers(view.current)

    def recolouring(self, job: Job, shown: VersionView | None) -> Recolouring | None:
        """What the refinement under way has already changed in that version's labels."""
        found = self._store.recolouring.get() if job.state == "running" else None
        return found if found and shown and found.version == shown.number else None

    def preview(self) -> Floats:
        """The features' two principal components: something to show before any version."""
        return self._preview(self.data())

    def names(self, view: VersionView | None) -> dict[int, str]:
        """Of that version's clusters, even if a later one has ended some."""
        return self.state.cluster_names(view.current, view.cluster_ids) if view else {}

    def likeliest_groups(self, rows: ArrayLike) -> list[int]:
        """Empty while there are no clusters."""
        chosen = arguments.rows(rows, self.data().rows)
        return assignments.likeliest_groups(self.state, chosen) if self.shown() else []

    def chosen_group(self, group: object, members: Sequence[int]) -> int | str:
        """What to assign to, for a person who chose `group` by these members of it."""
        chosen = arguments.group(group)
        if isinstance(chosen, str) or not members:
            return chosen
        return self.choices.successor(chosen, arguments.rows(members, self.data().rows))

    def held_groups(self) -> int:
        """How many groups are the user's own, which no number of clusters can end."""
        return sum(each.is_held for each in self.state.present_groups())

    def contrast(self, rows: Ints, others: Ints) -> list[str]:
        """A few words on what tells each of two sets of rows from the other."""
        return clusters.names_for(self.state, [rows, others])

    def suggested_parents(self) -> dict[int, str]:
        """The path of one for each group that has none, and is related to others."""
        tree, suggested = self.state.tree(), parents.suggested_parents(self.state).parent_of
        return {id: path_of(place) for id, place in suggested.items() if not tree.above(id)}

    def export_key(self) -> object:
        """Equal for as long as every export would be."""
        drawn = (view := self.version()) and (view.number, view.file_map)
        return self.data().name, drawn, self.log.last_event()

    def item(self, row: int) -> list[Field]:
        """The row's columns, without the true label."""
        row, data = self.state.checked_row(row), self.data()
        features, matrix = data.features()[row], data.source.matrix
        places = data.recipe.places()
        measures = {s.column: float(features[p][0]) for s, p in places if isinstance(s, Measure)}
        fields = display.fields(data.source, row, data.shown_columns, measures)
        if matrix and matrix.columns and len(data.recipe.steps) == 1:
            fields.append(display.highest_values(matrix, row, features))
        if not fields and matrix and matrix.role == "vector":
            return display.vector_fields(matrix, row, features)
        return fields

    def thumbnail(self, row: int) -> str | None:
        """A data URL, if the row has an image."""
        row, data = self.state.checked_row(row), self.data()
        image = display.picture(data.source, row, self._levels(data))
        return None if image is None else display.thumbnail(image, _THUMBNAIL_SIDE)

    def advice(self) -> Advice:
        """Every tab asks for it with each version."""
        version = self.version()
        return self._advice(version and version.number, self.log.last_event())

    def outlook(self) -> Outlook | None:
        """How right the current version is, and how far the target.

        Cheap to poll. An answer changes it only with the next version, so saving one stays quick.
        """
        version, standing = self.version(), self.log.standing()
        groups = *standing.groups.names.items(), *standing.groups.heirs.items()
        chosen = self.log.read(verdict_events), target(self.state)
        return self._outlook(version and version.number, standing.manifest, groups, chosen)

    def _measure(self) -> Outlook | None:
        version = self.version()
        if version is None or version.data.name != self.log.standing().manifest:
            return None
        has_rows = version.cluster_ids[-1] != ASIDE
        return Measurement(self.state, version.current).outlook() if has_rows else None

    def progress_curve(self) -> list[Point]:
        return progress_curve(self._store)

    def checked(self) -> set[str]:
        """What someone has confirmed: an answer's first id, or "ID-ROW" for an assigned row."""
        return {*self.log.read(lambda replay: replay.choices.in_force("checked"))}

    def data_changes(self) -> dict[int, DataChange]:
        return data_changes(self._store)

    def inbox(self) -> InboxContents | None:
        """None while there are no clusters."""
        version = self.version()
        return self._inbox(version.number, self.log.last_event()) if version else None

    def as_rows(self, new: Source) -> Source:
        return intake.as_rows(self.state, new)

    def repeated_ids_warning(self, new: Source) -> str | None:
        return intake.repeated_ids_warning(self.state, new)

    def sorted_rows(self, rows: Ints, column: str, descending: bool) -> Ints:
        data = self.data()
        return sorted_rows(data.source, self.state.facets(data), column, rows, descending)

    def facets(self) -> Facets:
        return self.state.facets(self.data())

    def pending(self) -> int:
        """How many changes the current version lacks. It is 0 only if that is up to date."""
        version = self._store.versions.current()
        return self._pending(version and version.number, self.log.last_event())

    def unheeded(self, standing: Standing) -> Unheeded:
        """What stands, and does not hold in the current version."""
        version = self.version()
        if version is None or version.data.name != standing.manifest:
            return Unheeded([], [])
        return self._unheeded(version.number, standing)

    def export(
        self,
        what: ExportKind,
        path: Path,
        exact: bool,
        progress: Progress,
        columns: Sequence[str] = (),
    ) -> list[str]:
        """As `Project` does, but with its progress and its notices."""
        return write_export(self.state, what, path, exact, progress, columns)
