"""A project's versions: listing and comparing them, returning to one, and adopting one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import LinkwiseError
from ..grouping.cluster_ids import with_steady_ids
from ..questions.stopping import Advice, advise
from ..records import METHODS_WITHOUT_ANSWERS, Clustering, Ints, Settings
from ..store.locks import holding
from ..store.store import Store
from ..store.versions import RECENT_KEPT, Version
from .state import ProjectState

_SCORES = ("acc", "nmi", "ari")


def history_table(store: Store) -> pd.DataFrame:
    versions, features_id = store.versions, store.data().features_id
    entries = versions.history()
    counts = store.log.counts_after([entry.version.last_event for entry in entries])
    listed = [
        (
            *(version.number, version.method, version.clusters, answers, fixes, version.moved),
            *((version.scores or {}).get(name, np.nan) for name in _SCORES),
            *(pinned, own_features == features_id and versions.is_whole(version.number)),
        )
        for (version, _, own_features, _, pinned, _), (answers, fixes) in zip(
            entries, counts, strict=True
        )
    ]
    names = ["version", "method", "clusters", "answers", "fixes", "moved", *_SCORES]
    return pd.DataFrame(listed, columns=[*names, "pinned", "restorable"]).assign(
        copy_of=pd.array([entry.origin for entry in entries], "Int64"),
        at=pd.to_datetime([entry.at for entry in entries], unit="s", utc=True),
        learned_from_labels=np.array([e.version.learned_from_labels for e in entries], bool),
    )


def moved_table(store: Store, first: int, second: int) -> pd.DataFrame:
    before, after = _labels_of(store, first), _labels_of(store, second)
    shared = min(len(before), len(after))
    rows = np.flatnonzero(before[:shared] != after[:shared])
    return pd.DataFrame({"row": rows, "before": before[rows], "after": after[rows]})


def pin(store: Store, number: int, pinned: bool) -> None:
    store.versions.entry(number)  # refuses an unknown version
    with holding(store.refinement_lock):
        if pinned and not store.versions.is_whole(number):
            raise LinkwiseError(f"Only the labels of version {number} are left.")
        store.versions.pin(number, pinned)


def advice(state: ProjectState) -> Advice:
    """Compares the current labels with those of earlier versions of its method and features."""
    current, versions = state.current(), state.store.versions
    method, clustering = current.version.method, current.clustering
    if method in METHODS_WITHOUT_ANSWERS:
        return Advice(True, f"The method {method} uses no answers.", None, None, None)
    alike = [
        each for each in versions.latest(-1, current.data.features_id) if each.method == method
    ]
    given = [*map(sum, state.store.log.counts_after([each.last_event for each in alike]))]

    def change(back: int) -> tuple[int, float] | None:
        for earlier, then in zip(alike, given, strict=True):
            if given[0] - then >= back and (old := versions.labels(earlier.number)) is not None:
                return given[0] - then, float(np.mean(old != clustering.labels))
        return None

    doubt = clustering.regions.get("doubt") if method == "guided" else None
    return advise(given[0], None if doubt is None else max(doubt.item(), 0.0), change)


def adopt(
    store: Store, clustering: Clustering, settings: Settings, features_id: str, last_event: int
) -> Version:
    """Publish what was trained elsewhere on these features, and take on its settings."""
    with holding(store.refinement_lock):
        if (data := store.data()).features_id != features_id:
            raise LinkwiseError("The project's data has changed since this was trained.")
        if last := store.versions.sound(features_id):
            clustering = with_steady_ids(clustering, store.versions.clustering(last).labels)
        store.change_settings(lambda _: settings)
        version = store.versions.publish(data, clustering, settings, last_event, None)
        store.jobs.settle(store.log.standing().last_event)
        return version


def return_to(store: Store, number: int, by: str | None) -> Version:
    """Publish a copy of an earlier version, with its settings and the answers that stood then."""
    versions = store.versions
    with holding(store.refinement_lock):
        entry, data = versions.entry(number), store.data()
        if entry.features_id != data.features_id:
            raise LinkwiseError(f"Version {number} was trained before the data changed.")
        if not versions.is_whole(number):
            raise LinkwiseError(
                f"Only the labels of version {number} are left. The first, the pinned and the "
                f"last {RECENT_KEPT} versions are kept whole."
            )
        old = entry.version
        clustering, drawn = versions.clustering(old), versions.maps.get(number)
        last_event = store.log.return_to(old.last_event, by)
        store.change_settings(lambda now: replace(entry.settings, device=now.device))
        version = versions.publish(data, clustering, entry.settings, last_event, drawn, number)
        store.jobs.settle(last_event)
        return version


def _labels_of(store: Store, number: int) -> Ints:
    store.versions.entry(number)  # refuses an unknown version
    if (labels := store.versions.labels(number)) is None:
        raise LinkwiseError(f"The labels of version {number} were not kept.")
    return labels
