"""The state of an open project: its store, and what is slow to derive from that."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..caching import last_result
from ..data.facets import Facets
from ..data.traits import Traits
from ..errors import LinkwiseError
from ..evidence.groups import Group, Groups
from ..evidence.tree import Tree
from ..grouping.geometry import ClusterGeometry
from ..grouping.outset import Outset
from ..grouping.posterior import Chains
from ..grouping.regions import Regions
from ..jobs import umap_compiler
from ..map import given, umap_layout
from ..map.colours import markers_on
from ..map.drawing import draw
from ..questions.checks import Checks
from ..questions.rows import AskableRows, RowQuestions
from ..records import Clustering, Floats, Ints, Map, ids_in
from ..store.base_version import base_clustering
from ..store.data_files import DataFiles
from ..store.locks import holding
from ..store.standing import Standing
from ..store.store import Store
from ..store.versions import DRAFT, Version
from . import arguments


@dataclass(frozen=True, eq=False)
class CurrentVersion:
    """The data, with the latest version on it. Take it once for one task."""

    data: DataFiles
    version: Version
    clustering: Clustering


class ProjectState:
    """`Project` and the app's `Workspace` share one. Any thread may use it.

    Data and versions never change once stored, so the caches are keyed on them and never go stale.
    """

    def __init__(self, store: Store) -> None:
        self.store = store
        self.facets = last_result(self._read_facets)
        self.traits = last_result(self._read_traits)
        self._inputs_and_neighbours = last_result(self._read_inputs_and_neighbours)
        self._geometry = last_result(self._read_geometry)
        self._askable = last_result(self._read_askable)
        self._row_questions = last_result(self._read_row_questions)
        self._file_map = last_result(self._read_file_map)
        self._last_map = last_result(self._read_or_draw_map)
        self._outset: tuple[object, Outset] | None = None

    def checked_row(self, row: object) -> int:
        return arguments.integer(row, "A row number", 0, self.store.data().rows - 1)

    def current(self) -> CurrentVersion:
        """Before the first version, it may be the draft that the app shows."""
        data, versions = self.store.shown_data(), self.store.versions
        if (version := versions.shown(data.features_id)) is None:
            state = "data has changed" if versions.current() else "clusters are not there yet"
            raise LinkwiseError(f"This project's {state}. Refine it first.")
        return CurrentVersion(data, version, versions.clustering(version))

    def trained(self) -> CurrentVersion:
        """For scores, exports and the model."""
        if (current := self.current()).version.number == DRAFT:
            raise LinkwiseError("This project's clusters are not trained yet. Refine it first.")
        return current

    def geometry(self, current: CurrentVersion) -> ClusterGeometry:
        return self._geometry(current.data.features_id, current.version.number)

    def points(self) -> Floats | None:
        """The rows' reduced features, once there are clusters to show."""
        features_id = self.store.shown_data().features_id
        is_shown = self.store.versions.shown(features_id) is not None
        return self._inputs_and_neighbours(features_id)[0] if is_shown else None

    def outset(self, standing: Standing) -> Outset:
        """The clusters as all the work so far leaves them, before any further refinement."""
        versions, data = self.store.versions, self.store.data(standing)
        version = versions.draft([data.features_id]) or versions.current()
        basis = standing, version and version.number, self.store.settings(standing)
        kept = self._outset
        if kept is None or kept[0] != basis:
            previous, since = base_clustering(self.store, standing)
            kept = self._outset = basis, Outset.of(previous, standing.work, since, data.rows)
        return kept[1]

    def chains(self, standing: Standing) -> Chains:
        """The current version's sampler chains, brought up to date with every fix so far."""
        saved, outset = self.current().clustering.regions, self.outset(standing)
        regions = Regions.load(saved).without(outset.placements.aside)
        return Chains.resume(saved, regions, self.store.settings(standing).clusters, outset)

    def row_questions(self, current: CurrentVersion) -> RowQuestions:
        return self._row_questions(current.data.features_id, current.version.number)

    def checks(self, current: CurrentVersion, standing: Standing) -> Checks:
        reliability = Chains.load(current.clustering.regions).reliability
        rows = self.row_questions(current)
        return Checks(current.clustering, rows, self.outset(standing), reliability)

    def groups(self) -> Groups:
        """As the log has them now, with those that have ended or await a refinement."""
        return self.store.log.standing().groups

    def present_ids(self) -> list[int]:
        """Of the groups that have rows, as all the work so far leaves the current version."""
        return [*self.outset(self.store.log.standing()).ids.tolist()]

    def present_groups(self) -> list[Group]:
        groups = self.groups()
        return [groups[id] for id in self.present_ids()]

    def present_names(self) -> dict[int, str]:
        return {each.id: each.name for each in self.present_groups() if each.name}

    def cluster_names(self, current: CurrentVersion, ids: Ints | None = None) -> dict[int, str]:
        """The user's name, or else the number. By default of ids in use."""
        groups = self.groups()
        wanted = np.unique(current.clustering.labels if ids is None else ids).tolist()
        return {each: groups[each].shown_name for each in wanted}

    def tree(self) -> Tree:
        """Over the groups as the work so far leaves them, with those of the current version."""
        standing = self.store.log.standing()
        placed = {each.id: each.parent for each in standing.groups if each.parent}
        if not placed:
            return Tree({})
        outset = self.outset(standing)
        ids = [*np.union1d(outset.ids, ids_in(outset.before)).tolist(), *outset.groups.listed_ids]
        return Tree({id: placed[id] for id in ids if id in placed})

    def file_map(self) -> Floats | None:
        """The UMAP that came with the data, if the user has made it the project's map."""
        is_chosen = self.store.log.read(lambda replay: replay.choices.value("file_map"))
        return self._file_map(self.store.data()) if is_chosen else None

    def coordinates(self, current: CurrentVersion) -> Floats:
        """The file's map if it was chosen, or else the UMAP, which is drawn if nobody has yet."""
        if (chosen := self.file_map()) is not None:
            return chosen
        return self._map(current).coordinates

    def markers(self, current: CurrentVersion) -> dict[int, int]:
        """The number of each cluster's marker, on the map that `coordinates` gives."""
        labels, chosen = current.clustering.labels, self.file_map()
        drawn = self._map(current) if chosen is None else Map(chosen, labels[:0])
        pairs = drawn.markers
        if not len(pairs):
            pairs = markers_on(drawn.coordinates, labels, pairs)
        return dict(pairs[np.isin(pairs[:, 0], labels)].tolist())

    def has_stand_in_map(self, current: CurrentVersion) -> bool:
        """Whether `coordinates` are rough ones, which a UMAP will replace."""
        return self.file_map() is None and bool(self._map(current).is_stand_in)

    def _map(self, current: CurrentVersion) -> Map:
        drawn = self._last_map(current.data, current.version.number, umap_layout.is_compiled())
        if drawn.is_stand_in:
            umap_compiler.start()
        return drawn

    def _read_or_draw_map(self, data: DataFiles, number: int, has_umap: bool) -> Map:
        versions = self.store.versions

        def final(drawn: Map | None) -> Map | None:
            return None if drawn is None or (drawn.is_stand_in and has_umap) else drawn

        if drawn := final(stored := versions.maps.get(number)):
            return drawn
        clustering = versions.clustering(version := versions.entry(number).version)
        last = stored or versions.last_map(self.store.state_of(data).grown_from())
        drawn = draw(clustering.embedding, clustering.labels, last)
        with suppress(LinkwiseError), holding(versions.map_lock):  # the folder may be read-only
            if others := final(versions.maps.get(number)):
                return others
            versions.add_map(version, drawn)
        return drawn

    def _read_facets(self, data: DataFiles) -> Facets:
        return Facets(data.source, data.columns, self.store.batch_ends(data), data.telltales)

    def _read_traits(self, data: DataFiles) -> Traits:
        return Traits(data.source, self.facets(data))

    def _read_askable(self, features_id: str) -> AskableRows:
        return AskableRows.of(*self._inputs_and_neighbours(features_id))

    def _read_inputs_and_neighbours(self, features_id: str) -> tuple[Floats, Ints]:
        read = self.store.pretrained.shared_array
        return read(features_id, "reduced"), read(features_id, "neighbours")

    def _read_file_map(self, data: DataFiles) -> Floats | None:
        if (umap := self.facets(data).single_cells.umap) is None:
            return None
        return given.completed(umap, data.features())

    def _read_geometry(self, features_id: str, number: int) -> ClusterGeometry:
        versions = self.store.versions
        labels = versions.clustering(versions.entry(number).version).labels
        return ClusterGeometry(labels, *self._inputs_and_neighbours(features_id))

    def _read_row_questions(self, features_id: str, number: int) -> RowQuestions:
        versions = self.store.versions
        clustering = versions.clustering(versions.entry(number).version)
        return RowQuestions(clustering, self._askable(features_id))
