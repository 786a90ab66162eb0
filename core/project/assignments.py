"""The answers to "which group?": storing and listing them, and the groups that they can name."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..data.values import label_key
from ..errors import LinkwiseError
from ..evidence.assignments import AssignedRows
from ..evidence.fixes import merged_into
from ..evidence.other import is_other, marked, other_group
from ..evidence.reliability import PRIOR_ERROR_RATE
from ..grouping.outset import Outset
from ..grouping.posterior import Chains
from ..records import ASIDE, Fix, Floats, Ints
from ..store.log_writer import Author
from ..store.standing import Standing
from .state import ProjectState


class Group(NamedTuple):
    """What a row can be assigned to."""

    cluster: int | None  # None for a name that is only listed
    name: str | None  # the user's


def groups(state: ProjectState) -> list[Group]:
    """With those that await a refinement, and without those that a fix has ended since."""
    names, standing = state.given_names(), state.store.log.standing()
    found = [Group(each, names.get(each)) for each in state.outset(standing).groups.tolist()]
    used = {label_key(each.name) for each in found if each.name}
    return found + [Group(None, n) for n in state.store.names.listed() if label_key(n) not in used]


def list_groups(state: ProjectState, names: Iterable[str], author: Author) -> None:
    distinct: dict[str, str] = {}
    for name in filter(None, names):
        distinct.setdefault(label_key(name), name)
    state.store.log.choose(author, {"list": [*distinct.values()]})


def assign(
    state: ProjectState, rows: Ints, group: int | str, by: str | None, key: str | None
) -> int:
    return state.store.log.add_fix(partial(planned, state, rows, group), by, key).id


def planned(state: ProjectState, rows: Ints, group: int | str, standing: Standing) -> Fix:
    outset, names = state.outset(standing), state.given_names()
    cluster, name = (
        _named(state, standing, rows, group)
        if isinstance(group, str)
        else (_numbered(outset, group), names.get(group, ""))
    )
    for lock in outset.fixes.locks:
        is_inside = np.isin(rows, lock.rows)
        if np.any(~is_inside & (rows < lock.size) if cluster == lock.cluster else is_inside):
            raise LinkwiseError(f"Cluster {lock.cluster} is locked. Unlock it first.")
    fix = Fix("assign", rows, cluster, len(outset.labels), name=name)
    return marked(fix, other_group(standing.actions), names)


def unsure_of(state: ProjectState, row: int) -> Fix:
    """Whoever says this is not asked about the row again."""
    return Fix("unsure", np.array([row]), ASIDE, state.store.data().rows)


def pass_over(state: ProjectState, row: int, by: str | None, key: str | None) -> int:
    return state.store.log.add_fix(lambda _: unsure_of(state, row), by, key).id


def likeliest_groups(state: ProjectState, rows: Ints) -> list[int]:
    outset = state.outset(state.store.log.standing())
    return state.row_questions(state.current()).offered(rows, outset)


def mistake_chances(state: ProjectState, outset: Outset) -> Floats:
    """For each line of `AssignedRows`. Before there are clusters, that of any answer."""
    if state.store.versions.shown(state.store.data().features_id) is None:
        return np.full(len(AssignedRows.of(outset.fixes)), PRIOR_ERROR_RATE)
    reliability = Chains.load((current := state.current()).clustering.regions).reliability
    return state.row_questions(current).mistaken(outset, reliability)


def assignment_table(state: ProjectState) -> pd.DataFrame:
    names, outset = state.given_names(), state.outset(state.store.log.standing())
    listed = [
        (each.id, row, names.get(cluster, cluster), each.by, each.at, 0.0, cluster)
        for each in outset.fixes.standing
        if each.kind == "assign"
        for cluster in [outset.fixes.heirs.get(each.cluster, each.cluster)]
        for row in each.rows.tolist()
    ]
    table = pd.DataFrame(listed, columns=["id", "row", "group", "by", "at", "mistaken", "cluster"])
    at = pd.to_datetime(table["at"].tolist(), unit="s", utc=True)
    return table.assign(at=at, mistaken=mistake_chances(state, outset))


def ids_by_name(state: ProjectState, standing: Standing) -> dict[str, int]:
    """By a name's `label_key`: the group that bears it, or else the one assigned to under it.

    "Other" never leads to the group that it was merged into.
    """
    now = merged_into(standing.actions)
    earlier = {
        each.name: each.cluster
        for each in standing.assignments
        if each.name and not (is_other(each.name) and each.cluster in now)
    }
    present = {name: cluster for cluster, name in groups(state) if name and cluster is not None}
    named = [*earlier.items(), *present.items()]
    return {label_key(name): now.get(cluster, cluster) for name, cluster in named}


def _numbered(outset: Outset, cluster: int) -> int:
    if cluster not in outset.groups and cluster not in outset.fixes.assigned_groups:
        raise LinkwiseError(f"There is no cluster {cluster}. It may have been merged away.")
    return cluster


def _named(state: ProjectState, standing: Standing, rows: Ints, name: str) -> tuple[int, str]:
    """A new name takes the cluster that most of its rows lie in, if that awaits a name."""
    if (cluster := ids_by_name(state, standing).get(label_key(name))) is not None:
        return cluster, state.given_names().get(cluster, "")
    names, outset = state.store.names, state.outset(standing)
    if is_other(name):
        return names.reserve_ids(), name
    name = next((each for each in names.listed() if label_key(each) == label_key(name)), name)
    counts = np.bincount(outset.labels[rows] - ASIDE)
    home = int(counts.argmax()) + ASIDE
    # A merge or a split says where a cluster ends, and leaves open what it is.
    fixes = outset.fixes
    taken = {ASIDE, *outset.named, *fixes.assigned_groups, *(each.cluster for each in fixes.locks)}
    is_free = home not in taken and home not in fixes.pinned.group and names.can_take(home, name)
    return home if is_free and 2 * counts.max() > len(rows) else names.reserve_ids(), name
