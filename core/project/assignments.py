"""The answers to "which group?": storing and listing them, and the groups that they can name."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import LinkwiseError
from ..records import ASIDE, Fix, Ints
from ..store.answer_log import Standing
from .state import ProjectState


class Group(NamedTuple):
    """What a row can be assigned to."""

    cluster: int | None  # None for a name that is only listed
    name: str | None  # the user's


def groups(state: ProjectState) -> list[Group]:
    """With those that await a refinement, and without those that a fix has ended since."""
    names, standing = state.given_names(), state.store.log.standing()
    ids = {each.cluster for each in standing.assignments}
    if state.store.versions.sound(state.store.data().features_id):
        ids |= {*state.current().clustering.labels.tolist()}
    found = [Group(each, names.get(each)) for each in sorted(ids - {ASIDE})]
    used = {each.name.casefold() for each in found if each.name}
    return found + [Group(None, n) for n in state.store.names.listed() if n.casefold() not in used]


def list_groups(state: ProjectState, names: Iterable[str]) -> None:
    distinct: dict[str, str] = {}
    for name in filter(None, names):
        distinct.setdefault(name.casefold(), name)
    state.store.names.list_only(distinct.values())


def assign(
    state: ProjectState, rows: Ints, group: int | str, by: str | None, key: str | None
) -> int:
    def plan(standing: Standing) -> Fix:
        size = state.store.data().rows
        for cluster, name in groups(state):
            if (
                cluster is not None and str(group).casefold() == (name or "").casefold()
            ) or group == cluster:
                return Fix("assign", rows, cluster, size, name=name or "")
        if not isinstance(group, str):
            raise LinkwiseError(f"There is no cluster {group}.")
        return Fix("assign", rows, state.store.names.reserve_ids(), size, name=group)

    return state.store.log.add_fix(plan, by, key).id


def pass_over(state: ProjectState, row: int, by: str | None, key: str | None) -> int:
    """The person is unsure of this row's group, and is not asked about it again."""
    unsure = Fix("unsure", np.array([row]), ASIDE, state.store.data().rows)
    return state.store.log.add_fix(lambda _: unsure, by, key).id


def likeliest_groups(state: ProjectState, rows: Ints) -> list[int]:
    labels = state.current().clustering.labels
    return [*dict.fromkeys([*labels[rows].tolist(), *np.unique(labels).tolist()])][:5]


def assignment_table(state: ProjectState) -> pd.DataFrame:
    names = state.given_names()
    listed = [
        (each.id, row, names.get(each.cluster, each.cluster), each.by, each.at, 0.05, each.cluster)
        for each in state.store.log.standing().assignments
        if each.kind == "assign"
        for row in each.rows.tolist()
    ]
    table = pd.DataFrame(listed, columns=["id", "row", "group", "by", "at", "mistaken", "cluster"])
    return table.assign(at=pd.to_datetime(table["at"].tolist(), unit="s", utc=True))
