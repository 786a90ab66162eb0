"""Stores and lists fixes: actions on many rows at once, each of which is one event in the log."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from ..grouping.fix_plans import Planner
from ..grouping.regions import Regions
from ..grouping.splitting import split_off
from ..records import Fix, Ints
from ..store.answer_log import Write
from ..store.log_writer import Author
from ..store.standing import Standing
from .state import ProjectState


@dataclass(frozen=True)
class Receipt:
    """A stored fix. It shows in the labels after the next refinement."""

    id: int  # for `retract`
    cluster: int  # the id that its rows will have
    rows: int
    left_out: list[int]  # selected rows that were taken for strays, or are locked
    overruled: list[int]  # the ids of earlier answers that it goes against


def add(state: ProjectState, plan: Callable[[Planner], Fix], author: Author) -> Receipt:
    def give(standing: Standing) -> Write:
        new = plan(planner(state, standing))
        return lambda log: log.give(new)

    event = state.store.log.act_on_plan(author, give, "fix") or 0
    fix = state.store.log.read(lambda replay: replay.given[event])
    assert isinstance(fix, Fix)
    return Receipt(fix.id, fix.cluster, len(fix.rows), fix.strays.tolist(), fix.overruled.tolist())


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
        state.outset(standing), lambda: state.geometry(current).neighbours, state.store.ids.reserve
    )
