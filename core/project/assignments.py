"""The answers to "which group?": storing and listing them."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import LinkwiseError
from ..evidence.assignments import AssignedRows
from ..evidence.other import is_other, marked
from ..evidence.reliability import PRIOR_ERROR_RATE
from ..grouping.nearest import sampled
from ..grouping.outset import Outset
from ..grouping.posterior import Chains
from ..grouping.selections import stand_for_cluster
from ..records import ASIDE, Assignment, Floats, Ints, Source, source_by_size
from ..store.answer_log import Write
from ..store.log_writer import Author, LogWriter
from ..store.standing import Standing
from . import group_names
from .answering import standing_with
from .state import ProjectState

_COMPARED = 20_000  # rows of a cluster


def assign(
    state: ProjectState,
    author: Author,
    rows_of: Mapping[int | str, Ints],
    replacing: int | None = None,
    name: str = "",
    source: Source | None = None,
) -> int:
    """One action, with an assignment for each group. Returns its id.

    A single assignment may be `replacing` another, and may give `name` to a group that has none.
    Without a `source`, several rows in one group are a selection.
    """

    def plan(standing: Standing) -> Write:
        new: list[Assignment] = []
        taken = {_known_id(state, group) for group in rows_of}
        for group, rows in rows_of.items():
            own = planned(state, rows, group, standing, taken)
            new.append(replace(own, source=source or own.source))
            taken.add(new[-1].cluster)
        first = new[0]
        takes_name = bool(name) and not first.name
        takes_name = takes_name and not group_names.shared_name(state, {first.cluster: name})

        def write(log: LogWriter) -> None:
            if replacing is not None:
                standing_with(log.replay, replacing)
            if len(new) > 1:
                log.append("assign")
            for each in new:
                log.give(each, replacing)
            if takes_name:
                log.choose({f"name/{first.cluster}": name})

        return write

    return state.store.log.act_on_plan(author, plan, "assign") or 0


def planned(
    state: ProjectState,
    rows: Ints,
    group: int | str,
    standing: Standing,
    taken: Collection[int | None] = (),
) -> Assignment:
    """A name that is not in use founds a group, whose id is none of those `taken`."""
    outset, groups = state.outset(standing), standing.groups
    cluster = _known_id(state, group)
    if cluster is None:
        name = str(group)
        home = _cluster_to_name(state, outset, rows, name, taken)
        cluster = state.store.ids.reserve() if home is None else home
    elif cluster in outset.ids or groups[cluster].is_assigned:
        name = groups[cluster].name
    elif cluster in groups.listed_ids:
        name = groups[cluster].name
        if not state.store.data().recipe.text_columns:  # so the name has brought it no rows
            home = _cluster_to_name(state, outset, rows, name, taken)
            cluster = cluster if home is None else home
    else:
        raise groups.missing(cluster)
    for lock in groups.locks:
        is_inside = np.isin(rows, lock.rows)
        if np.any(~is_inside & (rows < lock.size) if cluster == lock.cluster else is_inside):
            raise LinkwiseError(f"{groups[lock.cluster].title} is locked. Unlock it first.")
    new = Assignment(rows, cluster, len(outset.labels), name, source=source_by_size(rows))
    return marked(new, groups)


def pass_over(state: ProjectState, author: Author, row: int) -> None:
    """Whoever is unsure of a row is not asked about it again."""
    unsure = Assignment(np.array([row]), ASIDE, state.store.data().rows)
    state.store.log.act(author, lambda log: log.give(unsure), "assign")


def likeliest_groups(state: ProjectState, rows: Ints) -> list[int]:
    outset = state.outset(state.store.log.standing())
    return state.row_questions(state.current()).offered(rows, outset)


def mistake_chances(state: ProjectState, outset: Outset) -> Floats:
    """For each line of `AssignedRows`. Before there are clusters, that of any answer."""
    if state.store.shown_version() is None:
        return np.full(len(AssignedRows.of(outset.placements)), PRIOR_ERROR_RATE)
    reliability = Chains.load((current := state.current()).clustering.regions).reliability
    return state.row_questions(current).mistaken(outset, reliability)


def assignment_table(state: ProjectState) -> pd.DataFrame:
    standing = state.store.log.standing()
    groups = standing.groups
    listed = [
        (each.id, row, groups[cluster].name or cluster, each.by, each.at, 0.0, cluster, each.source)
        for each in standing.assignments
        if each.is_decided
        for cluster in [groups.heir(each.cluster)]
        for row in each.rows.tolist()
    ]
    columns = ["id", "row", "group", "by", "at", "mistaken", "cluster", "labelled_by"]
    table = pd.DataFrame(listed, columns=columns)
    at = pd.to_datetime(table["at"].tolist(), unit="s", utc=True)
    return table.assign(at=at, mistaken=mistake_chances(state, state.outset(standing)))


def _known_id(state: ProjectState, group: int | str) -> int | None:
    return group_names.find(state, group) if isinstance(group, str) else group


def _cluster_to_name(
    state: ProjectState, outset: Outset, rows: Ints, name: str, taken: Collection[int | None]
) -> int | None:
    """A new name takes the cluster that most of its rows lie in, if that awaits a name.

    Rows that were picked out of the cluster, as a search's hits are, found a group beside it.
    """
    counts = np.bincount(outset.labels[rows] - ASIDE)
    home = outset.groups[int(counts.argmax()) + ASIDE]
    # A merge, a split or a verdict says where a cluster ends, and leaves open what it is.
    is_taken = home.is_named or home.is_assigned or home.is_listed or bool(home.lock)
    is_taken = is_taken or home.id in (ASIDE, *taken)
    is_free = not is_taken and home.id not in outset.placements.pinned.group
    is_free = is_free and state.store.log.read(lambda replay: replay.can_take_name(home.id, name))
    if not is_free or 2 * counts.max() <= len(rows) or is_other(name):
        return None
    if len(rows) > 1 and (points := state.points()) is not None:
        in_home = outset.labels == home.id
        if not stand_for_cluster(points[rows[in_home[rows]]], points[sampled(in_home, _COMPARED)]):
            return None
    return home.id
