"""One job: takes a snapshot from the store, refines it, and has the store publish the result."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from ..errors import DamagedError, LinkwiseError
from ..grouping.cluster_ids import are_kept, new_id_count, with_new_ids_moved
from ..map.drawing import draw
from ..records import Arrays, Clustering, Ints, Map, Progress
from ..store.base_version import (
    base_clustering,
    is_shown_as_it_is,
    publish_copy,
    up_to_date_version,
)
from ..store.data_files import DataFiles
from ..store.jobs import Jobs
from ..store.locks import holding
from ..store.recolouring import Recolouring
from ..store.standing import Standing
from ..store.store import Store
from ..store.versions import DRAFT, Version
from .describing import describe

if TYPE_CHECKING:
    from .snapshot import Snapshot

_REPORT_SECONDS = 0.25


class Cancelled(LinkwiseError):
    """Someone cancelled the refinement in the app."""


def refine(store: Store, progress: Progress | None = None) -> Version:
    """Refine in this process, after any refinement under way. The map is left for later."""
    with holding(store.refinement_lock):
        store.jobs.begin()
        return _run(store, progress, is_watched=False, is_requested=True)


def refine_holding_lock(
    store: Store, progress: Progress | None = None, is_watched: bool = True
) -> Version:
    """The job that is due. It trains nothing if its changes cancel out, unless it was asked for.

    One that `is_watched` in the app shows what it can before training, and draws the map.
    """
    return _run(store, progress, is_watched, is_requested=store.jobs.begin())


def _run(store: Store, progress: Progress | None, is_watched: bool, is_requested: bool) -> Version:
    try:
        store.versions.sound()  # sets a damaged one aside
        standing = store.log.standing()
        with suppress(DamagedError):  # that version is passed over from now on
            found = up_to_date_version(store, standing)
            if found and not is_shown_as_it_is(store, found):
                return publish_copy(store, found, standing)
            if found and not is_requested:
                store.jobs.end("done")
                return found.version
        return _refine(store, _Reporter(store.jobs, progress), is_watched)
    except (Cancelled, KeyboardInterrupt):
        store.jobs.end("cancelled")
        raise
    except LinkwiseError as error:
        store.jobs.end("failed", str(error))
        raise
    except BaseException as error:
        store.jobs.end("failed", f"{type(error).__name__}: {error}")
        raise
    finally:
        store.recolouring.remove()


def _refine(
    store: Store, progress: Progress, is_watched: bool, is_first_look: bool = True
) -> Version:
    store.recolouring.remove()  # left by a job that died, or by the last attempt
    standing = store.log.standing()
    with store.readers.keeping(standing.manifest):
        return _refine_from(store, standing, progress, is_watched, is_first_look)


def _refine_from(
    store: Store, standing: Standing, progress: Progress, is_watched: bool, is_first_look: bool
) -> Version:
    from .snapshot import Snapshot  # torch, which the server never needs

    versions = store.versions
    settings, data = store.settings(standing), store.data(standing)
    previous, since = base_clustering(store, standing)
    features = data.features().reshape(-1, *data.recipe.shape)
    snapshot = Snapshot(features, data.features_id, standing.work, settings, since, progress)
    if data.is_partial:
        return _only_draft(store, data, snapshot)
    if (pretrained := store.pretrained.get(data.features_id, settings.method)) is None:
        pretrained = _pretrain(store, data, snapshot, is_watched)
        if is_watched and is_first_look:  # to go on from the draft, with what was done meanwhile
            del pretrained
            return _refine(store, progress, is_watched, is_first_look=False)

    def show(labels: Ints) -> None:
        if (shown := versions.sound(data.features_id)) is not None:
            rows = np.flatnonzero(labels != versions.clustering(shown).labels)
            changes = Recolouring(shown.number, standing.last_event, rows, labels[rows])
            store.recolouring.put(changes)

    is_blurred = bool(pretrained["regions.is_blurred"])
    described = describe(data, standing.work, settings, is_blurred, progress)
    clustering = snapshot.refined(pretrained, described, previous, show if is_watched else None)
    # The user may have named a cluster meanwhile that this has ended or broken up.
    named = store.log.standing().groups.named - standing.groups.named
    if previous and not are_kept(previous.labels, clustering.labels, named):
        return _refine(store, progress, is_watched, is_first_look)
    clustering = _with_ids_reserved(store, clustering, since.unused_id)
    drawn = _draw(store, data, clustering, progress) if is_watched else None
    _stop_if_cancelled(store.jobs)
    return versions.publish(data, clustering, settings, standing.last_event, drawn)


def _only_draft(store: Store, data: DataFiles, snapshot: "Snapshot") -> Version:
    """Training waits until all the rows are encoded, which asks for another job."""
    if store.versions.are_none():
        _publish_draft(store, data, snapshot, snapshot.graph(None))
    store.jobs.end("done")
    return store.versions.entry(DRAFT).version


def _pretrain(store: Store, data: DataFiles, snapshot: "Snapshot", is_watched: bool) -> Arrays:
    """Stores the model at once, so that a later failure does not cost the slow part."""
    files, method = store.pretrained, snapshot.settings.method
    before_appends = (files.get(each, method) for each in store.state_of(data).grown_from()[1:])
    earlier = next(filter(None, before_appends), None)
    graph = files.get(data.features_id, None) or snapshot.graph(earlier)
    if is_watched and store.versions.are_none():
        _publish_draft(store, data, snapshot, graph)
    files.add(data.features_id, method, pretrained := snapshot.pretrained(graph, earlier))
    return pretrained


def _publish_draft(store: Store, data: DataFiles, snapshot: "Snapshot", graph: Arrays) -> None:
    store.pretrained.add(data.features_id, None, graph)
    draft = _with_ids_reserved(store, snapshot.draft(graph, data.is_partial), 0)
    drawn = _draw(store, data, draft, snapshot.progress)
    store.versions.publish_draft(data, draft, snapshot.settings, drawn)


def _with_ids_reserved(store: Store, clustering: Clustering, first_new: int) -> Clustering:
    if taken := new_id_count(clustering, first_new):
        return with_new_ids_moved(clustering, first_new, store.ids.reserve(taken))
    return clustering


def _draw(store: Store, data: DataFiles, clustering: Clustering, progress: Progress) -> Map:
    progress("Drawing the map", 0.0)
    last = store.versions.last_map(store.state_of(data).grown_from())
    return draw(clustering.embedding, clustering.labels, last)


class _Reporter:
    """Passes progress to the caller at every step, and to the store a few times a second."""

    def __init__(self, jobs: Jobs, progress: Progress | None) -> None:
        self._jobs = jobs
        self._progress = progress
        self._stage = ""
        self._next_report = 0.0

    def __call__(self, stage: str, fraction: float) -> None:
        if self._progress is not None:
            self._progress(stage, fraction)
        if stage != self._stage or time.monotonic() >= self._next_report:
            _stop_if_cancelled(self._jobs)
            self._jobs.report(stage, float(fraction))
            self._stage, self._next_report = stage, time.monotonic() + _REPORT_SECONDS


def _stop_if_cancelled(jobs: Jobs) -> None:
    if jobs.is_cancelling():
        raise Cancelled("The refinement was cancelled in the app.")
