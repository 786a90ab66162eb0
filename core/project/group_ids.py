"""Which group an assignment means: by its name, or after the merges since."""

import numpy as np

from ..records import ASIDE, Fix
from ..store.answer_log import Standing
from ..store.store import Store
from .assignments import groups
from .state import ProjectState


def ids_by_name(state: ProjectState, standing: Standing) -> dict[str, int]:
    """By casefolded name: the group that bears it, or else that which was assigned to under it."""
    earlier = {each.name: each.cluster for each in standing.assignments if each.name}
    present = {name: cluster for cluster, name in groups(state) if name and cluster is not None}
    now = surviving_ids(state.store, standing)
    named = [*earlier.items(), *present.items()]
    return {name.casefold(): now.get(cluster, cluster) for name, cluster in named}


def surviving_ids(store: Store, standing: Standing) -> dict[int, int]:
    """For each group that was merged away, the one that it is now a part of."""
    survivors: dict[int, int] = {}
    for merge in standing.fixes if standing.assignments else ():
        if merge.kind == "merge" and (gone := _merged_away(store, standing, merge)) is not None:
            survivors = {
                old: merge.cluster if new == gone else new for old, new in survivors.items()
            }
            survivors[gone] = merge.cluster
    return survivors


def _merged_away(store: Store, standing: Standing, merge: Fix) -> int | None:
    """The id that its rows had just before."""
    seen = next((each for each in store.versions.latest(-1) if each.last_event < merge.id), None)
    labels = np.full(store.data(standing).rows, ASIDE)
    if seen and (kept := store.versions.labels(seen.number)) is not None:
        labels[: len(kept)] = kept
    for fix in standing.actions:
        if (seen.last_event if seen else 0) < fix.id < merge.id and fix.cluster != ASIDE:
            labels[fix.rows] = fix.cluster
    before = labels[merge.rows]
    before = before[(before != ASIDE) & (before != merge.cluster)]
    return int(np.bincount(before).argmax()) if len(before) else None
