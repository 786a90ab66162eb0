"""Stores and lists fixes: actions on many rows at once, each of which is one event in the log."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypedDict

import pandas as pd
from numpy.typing import ArrayLike

from ..grouping.fix_plans import Planner
from ..grouping.regions import Regions
from ..grouping.splitting import split_off
from ..records import Fix, FixKind, Ints
from ..store.standing import Standing
from . import arguments
from .state import ProjectState


class Signature(TypedDict, total=False):
    """As for `answer`."""

    by: str | None
    key: str | None


@dataclass(frozen=True)
class Receipt:
    """A stored fix. It shows in the labels after the next refinement."""

    id: int  # for `retract`
    kind: FixKind
    cluster: int  # the id that its rows will have
    rows: int
    left_out: list[int]  # selected rows that were taken for strays, or are locked
    overruled: list[int]  # the ids of earlier answers that it goes against


def add(state: ProjectState, plan: Callable[[Planner], Fix], sign: Signature) -> Receipt:
    if unknown := sign.keys() - {"by", "key"}:
        raise TypeError(f"Unexpected keyword argument {unknown.pop()!r}")
    by, key = arguments.signature(sign.get("by"), sign.get("key"))
    fix = state.store.log.add_fix(lambda standing: plan(planner(state, standing)), by, key)
    lists = fix.strays.tolist(), fix.overruled.tolist()
    return Receipt(fix.id, fix.kind, fix.cluster, len(fix.rows), *lists)


def place(
    state: ProjectState,
    kind: FixKind,
    rows: ArrayLike,
    cluster: int | None,
    exact: bool,
    sign: Signature,
) -> Receipt:
    chosen = arguments.rows(rows, state.store.data().rows)
    return add(state, lambda now: now.place(kind, chosen, cluster, exact), sign)


def preview_split(state: ProjectState, cluster: int) -> Ints:
    now = planner(state, state.store.log.standing())
    regions = Regions.load(state.current().clustering.regions)
    return split_off(now.members(cluster), regions, now.neighbours())


def fix_table(standing: Standing) -> pd.DataFrame:
    listed = [(f.id, f.kind, f.cluster, len(f.rows), f.by, f.at) for f in standing.fixes]
    table = pd.DataFrame(listed, columns=["id", "kind", "cluster", "rows", "by", "at"])
    return table.assign(at=pd.to_datetime(table["at"].tolist(), unit="s", utc=True))


def planner(state: ProjectState, standing: Standing) -> Planner:
    current = state.current()
    return Planner(
        state.outset(standing),
        standing.work,
        lambda: state.geometry(current).neighbours,
        state.store.names.reserve_ids,
    )
