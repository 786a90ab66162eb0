"""The latest batch's rows, and the new groups that are proposed."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from ..errors import LinkwiseError
from ..grouping.fix_plans import Planner
from ..grouping.new_groups import new_groups
from ..records import ASIDE, Ints
from ..store.answer_log import Write
from ..store.log_writer import Author, LogWriter
from ..store.standing import Standing
from . import assignments
from .state import ProjectState

NO_PROPOSAL = -1


@dataclass(frozen=True, eq=False)
class Proposal:
    """A group that the project may lack."""

    number: int
    rows: Ints  # the most typical first
    nearest: int | None  # the id of the most similar cluster, if there is any other
    origin: Literal["batch", "other"]


def inbox_table(state: ProjectState) -> pd.DataFrame:
    """The latest batch's rows. It has none before anything is appended."""
    current = state.current()
    rows = np.arange(_batch_start(state), current.data.rows)
    candidate = np.full(current.data.rows, NO_PROPOSAL)
    for each in proposals(state):
        candidate[each.rows] = each.number
    isolation = state.geometry(current).isolation
    return pd.DataFrame(
        {
            "row": rows,
            "cluster": current.clustering.labels[rows],
            "confidence": current.clustering.confidence[rows],
            "unusual": isolation[rows] > np.quantile(isolation, 0.98),
            "candidate": candidate[rows],
        }
    )


def proposals(state: ProjectState) -> list[Proposal]:
    """Those that nobody has dealt with yet."""
    geometry = state.geometry(current := state.current())
    is_new = np.arange(current.data.rows) >= _batch_start(state)
    is_placed = state.outset(state.store.log.standing()).fixes.pinned.event > 0
    dismissed = state.store.log.read(lambda replay: replay.choices.values("dismissed"))
    found = []
    for number, rows in enumerate(new_groups(geometry.points, geometry.neighbours, is_new)):
        if is_placed[rows].mean() < 0.5 and f"{current.data.features_id}-{number}" not in dismissed:
            around = geometry.labels[geometry.nearest_rows(rows[0])]
            nearest = next((int(each) for each in around[len(rows) :] if each != ASIDE), None)
            found.append(Proposal(number, rows[~is_placed[rows]], nearest, "batch"))
    return found


def accept(state: ProjectState, number: int, name: int | str, author: Author) -> int:
    """Makes it a group of that name, or a part of the group with that name or id.

    Returns the id of the fix, for `retract`.
    """

    def plan(standing: Standing) -> Write:
        rows, outset = np.sort(_numbered(state, number).rows), state.outset(standing)
        neighbours = state.geometry(state.current()).neighbours
        planner = Planner(outset, standing.work, lambda: neighbours, state.store.names.reserve_ids)
        known = assignments.ids_by_name(state, standing)
        cluster = known.get(name.casefold()) if isinstance(name, str) else name
        fix = planner.place("new" if cluster is None else "move", rows, cluster, exact=True)

        def write(log: LogWriter) -> None:
            log.give(replace(fix, by=log.by))
            log.choose({f"name/{fix.cluster}": name} if cluster is None else {})

        return write

    return state.store.log.act_on_plan(author, plan, "fix") or 0


def dismiss(state: ProjectState, number: int, author: Author) -> None:
    """Its rows stay where they are, and it is not proposed again."""
    rows = _numbered(state, number).rows.tolist()
    state.store.log.choose(author, {f"dismissed/{state.store.data().features_id}-{number}": rows})


def _numbered(state: ProjectState, number: int) -> Proposal:
    if found := [each for each in proposals(state) if each.number == number]:
        return found[0]
    raise LinkwiseError(f"There is no proposed group {number}. It may have been dealt with.")


def _batch_start(state: ProjectState) -> int:
    ends = state.store.batch_ends(state.store.data())
    return ends[-2] if len(ends) > 1 else ends[-1]
