"""A project's versions: listing and comparing them, returning to one, and adopting one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import LinkwiseError
from ..grouping.cluster_ids import with_steady_ids
from ..records import Clustering, Ints, Settings
from ..store.base_version import pending_changes, publish_copy, settle_jobs
from ..store.data_files import DataFiles
from ..store.effects import Counts
from ..store.locks import holding
from ..store.log_writer import Author, LogWriter
from ..store.store import Store
from ..store.versions import FEATURES_KEPT, RECENT_KEPT, Entry, Version
from .settings import as_choices
from .state import ProjectState

_SCORES = ("acc", "nmi", "ari")


def counts_of(store: Store, entries: Sequence[Entry]) -> list[Counts]:
    """What stood when each version was made."""
    events = [each.made_after for each in entries]
    return store.log.read(lambda replay: replay.effects.counts_after(events))


def history_table(store: Store) -> pd.DataFrame:
    entries = store.versions.history()
    counts = counts_of(store, entries)
    listed = [
        (
            *(version.number, version.method, version.clusters, then.answers, then.fixes),
            version.moved,
            *((version.scores or {}).get(name, np.nan) for name in _SCORES),
            *(entry.pinned, _obstacle_to_return(store, entry) is None),
        )
        for entry, then in zip(entries, counts, strict=True)
        for version in [entry.version]
    ]
    names = ["version", "method", "clusters", "answers", "fixes", "moved", *_SCORES]
    return pd.DataFrame(listed, columns=[*names, "pinned", "restorable"]).assign(
        copy_of=pd.array([entry.origin for entry in entries], "Int64"),
        at=pd.to_datetime([entry.at for entry in entries], unit="s", utc=True),
        assignments=np.array([each.assigned_rows for each in counts], int),
        learned_from_labels=np.array([e.version.learned_from_labels for e in entries], bool),
    )


def moved_table(store: Store, first: int, second: int) -> pd.DataFrame:
    before, after = _labels_of(store, first), _labels_of(store, second)
    shared = store.versions.shared_rows(first, second) or min(len(before), len(after))
    rows = np.flatnonzero(before[:shared] != after[:shared])
    return pd.DataFrame({"row": rows, "before": before[rows], "after": after[rows]})


def pin(store: Store, number: int, pinned: bool, author: Author) -> None:
    store.versions.entry(number)  # refuses an unknown version
    with holding(store.refinement_lock):
        if pinned and not store.versions.is_whole(number):
            raise LinkwiseError(f"Only the labels of version {number} are left.")
        store.log.choose(author, {f"pin/{number}": pinned})


def adopt(
    store: Store,
    clustering: Clustering,
    settings: Settings,
    features_id: str,
    last_event: int,
    author: Author,
) -> Version:
    """Publish what was trained elsewhere on these features, and take on its settings."""
    with holding(store.refinement_lock):
        if (data := store.data()).features_id != features_id:
            raise LinkwiseError("The project's data has changed since this was trained.")
        if last := store.versions.sound(features_id):
            before = store.versions.clustering(last).labels
            unused_id = store.ids.reserve(len(clustering.network["ids"]))
            clustering = with_steady_ids(clustering, before, unused_id)
            clustering = _with_groups_kept(ProjectState(store), clustering)

        def write(log: LogWriter) -> None:
            log.append("adopt", shown=last.number if last else None)
            log.choose(as_choices(settings))

        made_after = store.log.act(author, write)
        version = store.versions.publish(
            data, clustering, settings, last_event, None, made_after=made_after
        )
        settle_jobs(store)
        return version


def _with_groups_kept(state: ProjectState, clustering: Clustering) -> Clustering:
    """Assigned rows stay where they are. It refuses to take most of the rows of a user's group."""
    current, standing = state.current(), state.store.log.standing()
    before, labels = current.clustering.labels, clustering.labels.copy()
    for cluster, name in state.cluster_names(current).items():
        if (
            standing.groups[cluster].is_held
            and np.mean(labels[before == cluster] == cluster) <= 0.5
        ):
            raise LinkwiseError(
                f'Adopting would break up your group "{name}", since the run knew nothing of it. '
                "Take back its name and its assignments first, or change the project's method, "
                "which keeps it."
            )
    assigned = standing.work.assigned.rows[standing.work.assigned.decided]
    kept = assigned[np.isin(before[assigned], clustering.network["ids"])]
    labels[kept] = before[kept]
    return replace(clustering, labels=labels)


def _copy_on_show(store: Store, number: int) -> Version | None:
    """The current version, if it is a copy of that one and nothing has changed since."""
    current = store.versions.current()
    is_copy = current is not None and store.versions.entry(current.number).origin == number
    return current if is_copy and not pending_changes(store) else None


def return_to(store: Store, number: int, author: Author) -> Version:
    """Publish a copy of an earlier version, with its data, its settings and what stood then.

    In the app it cancels the refinement in its way, and a second click returns no further.
    """
    versions, entry = store.versions, store.versions.entry(number)
    if author.in_app and (shown := _copy_on_show(store, number)):
        return shown
    if author.in_app and not _obstacle_to_return(store, entry):
        store.jobs.cancel()
    with holding(store.refinement_lock), holding(store.data_lock, wait=False) as is_data_at_rest:
        if obstacle := _obstacle_to_return(store, entry):
            raise LinkwiseError(obstacle)
        if not is_data_at_rest:
            raise LinkwiseError("The project's data is being changed. Return once that is done.")
        last, data = versions.sound(), _data_to_return_to(store, entry)
        versions.clustering(entry.version)  # refuses a damaged file before anything is logged
        then = store.log.last_event_at(entry.at)
        codebook = store.log.read(lambda replay: replay.choices.codebook_after(then))
        if entry.settings.wording == store.settings().wording:
            codebook = {}

        def write(log: LogWriter) -> None:
            log.return_to(entry.made_after, data.name, number, last.number if last else None)
            log.choose(as_choices(entry.settings) | codebook)

        store.log.act(author, write)
        copy = publish_copy(store, entry, store.log.standing(), last)
        settle_jobs(store)
        return copy


def _obstacle_to_return(store: Store, entry: Entry) -> str | None:
    number = entry.version.number
    if not store.versions.is_whole(number):
        return (
            f"Only the labels of version {number} are left. Pinned versions are kept whole. "
            f"On the latest {FEATURES_KEPT} states of the data, so are the first, the last, and "
            f"those among the newest {RECENT_KEPT}."
        )
    if not store.has_data(entry.manifest):
        return f"Version {number} was trained before the data changed, and that data was not kept."
    return None


def _data_to_return_to(store: Store, entry: Entry) -> DataFiles:
    """A later choice that had no part in training, such as the true labels' column, stays."""
    now, then = store.data(), store.kept_data(entry.manifest or "")
    is_alike = (now.features_id, now.survey.plan.known) == (
        then.features_id,
        then.survey.plan.known,
    )
    return now if is_alike else then


def _labels_of(store: Store, number: int) -> Ints:
    store.versions.entry(number)  # refuses an unknown version
    if (labels := store.versions.labels(number)) is None:
        raise LinkwiseError(f"The labels of version {number} were not kept.")
    return labels
