"""One job: takes a snapshot from the store, refines it, and has the store publish the result."""

import time
from contextlib import suppress
from functools import partial

from ..errors import DamagedError, LinkwiseError
from ..grouping.cluster_ids import are_kept, new_id_count, with_new_ids_moved
from ..records import Progress
from ..store.base_version import (
    base_clustering,
    is_shown_as_it_is,
    publish_copy,
    up_to_date_version,
)
from ..store.jobs import Jobs
from ..store.locks import holding
from ..store.store import Store
from ..store.versions import Draw, Version
from .dask.choice import chosen_dask

_REPORT_SECONDS = 0.25


class Cancelled(LinkwiseError):
    """Someone cancelled the refinement in the app."""


def refine(store: Store, progress: Progress | None = None) -> Version:
    """Refine in this process, after any refinement under way. The map is left for later."""
    with holding(store.refinement_lock):
        store.jobs.begin()
        return _run(store, progress, None, is_requested=True)


def refine_holding_lock(
    store: Store, draw: Draw | None, progress: Progress | None = None
) -> Version:
    """The job that is due. It trains nothing if its changes cancel out, unless it was asked for."""
    return _run(store, progress, draw, is_requested=store.jobs.begin())


def _run(store: Store, progress: Progress | None, draw: Draw | None, is_requested: bool) -> Version:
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
        return _refine(store, _Reporter(store.jobs, progress), draw)
    except (Cancelled, KeyboardInterrupt):
        store.jobs.end("cancelled")
        raise
    except LinkwiseError as error:
        store.jobs.end("failed", str(error))
        raise
    except BaseException as error:
        store.jobs.end("failed", f"{type(error).__name__}: {error}")
        raise


def _refine(store: Store, progress: Progress, draw: Draw | None) -> Version:
    from .snapshot import Snapshot, run_here, run_on_dask  # torch, which the server never needs

    versions, standing = store.versions, store.log.standing()
    settings = store.settings(standing)
    data = store.data(standing)
    last_alike = versions.sound(data.features_id)
    previous, since = base_clustering(store, standing)
    features = data.features().reshape(-1, *data.recipe.shape)
    pretrained = store.pretrained.get(data.features_id, settings.method)
    snapshot = Snapshot(
        features, standing.work, settings, previous, pretrained, not last_alike, since
    )
    run = partial(run_on_dask, dask, data.features_id) if (dask := chosen_dask()) else run_here
    keep_pretrained = partial(store.pretrained.add, data.features_id, settings.method)
    clustering = run(snapshot, progress, keep_pretrained)
    # The user may have named a cluster meanwhile that this has ended or broken up.
    named = store.vouched_groups() - {*since.named}
    if previous and not are_kept(previous.labels, clustering.labels, named):
        return _refine(store, progress, draw)
    if taken := new_id_count(clustering, since.unused_id):
        first = store.names.reserve_ids(taken)
        clustering = with_new_ids_moved(clustering, since.unused_id, first)

    drawn = None
    if draw is not None:
        progress("Drawing the map", 0.0)
        drawn = draw(clustering, versions.last_map(last_alike) if last_alike else None)
    _stop_if_cancelled(store.jobs)
    return versions.publish(data, clustering, settings, standing.last_event, drawn)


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
