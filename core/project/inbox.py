"""The latest batch's rows, and the new groups that are proposed there and in "Other".

The search looks only at the rows, and at the first version that had them. So it finds the same
groups, under the same numbers, whatever has been accepted, dismissed or refined since.
"""

import zlib
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..caching import while_array_lives
from ..errors import LinkwiseError
from ..evidence.other import is_other, other_group, rows_in_other
from ..grouping.fix_plans import Planner
from ..grouping.nearest import nearest, sampled
from ..grouping.new_groups import (
    LEAST_ROWS,
    MOST_KNOWN,
    NO_GROUP,
    Standard,
    by_typicality,
    new_groups,
)
from ..grouping.unusual_rows import are_unusual
from ..records import ASIDE, Bools, Fix, Floats, Ints
from ..store.answer_log import Write
from ..store.log_writer import Author, LogWriter
from ..store.replay import Replay
from ..store.standing import Standing
from . import assignments
from .batches import latest_rows
from .state import ProjectState

_Origin = Literal["batch", "other"]
_IN_A_BATCH = Standard()
# A topic may have a few rows in Other and many misfiled. So the search there asks for less, and
# sets the rows against few known ones, among which those few meet.
_IN_OTHER = Standard(excess=6, evidence=3, beyond_chance=0, apart=0)
_KNOWN_AN_OTHER_ROW, _LEAST_KNOWN = 3, 100
_MOST_OLD_ROWS = 0.02  # in a cluster of the batch, beside what chance would put there
_MUCH_THE_SAME = 2 / 3  # of two sets of rows: the share of their union that is in both


@dataclass(frozen=True, eq=False)
class Proposal:
    """A group that the project may lack."""

    number: int
    rows: Ints  # the most typical first
    nearest: int | None  # the id of the most similar cluster, if there is any other
    origin: _Origin


def inbox_table(state: ProjectState, proposed: list[Proposal]) -> pd.DataFrame:
    """The latest batch's rows. It has none before anything is appended."""
    geometry, batch = state.geometry(current := state.trained()), latest_rows(state)
    rows, candidate = np.arange(batch.start, batch.stop), np.full(batch.stop, NO_GROUP)
    for each in proposed:
        candidate[each.rows] = each.number
    unusual = are_unusual(geometry.points, geometry.neighbours, geometry.labels, batch.start)
    return pd.DataFrame(
        {
            "row": rows,
            "cluster": current.clustering.labels[rows],
            "confidence": current.clustering.confidence[rows],
            "unusual": unusual | current.data.blank[rows],
            "candidate": candidate[rows],
        }
    )


def proposals(state: ProjectState) -> list[Proposal]:
    """Those that nobody has dealt with, each without the rows that the user has placed."""
    state.trained()  # says so, if there is none
    outset = state.outset(standing := state.store.log.standing())
    others, fixes = _other_groups(state, standing), outset.fixes
    is_placed = fixes.settled | ((fixes.pinned.event > 0) & ~np.isin(fixes.pinned.group, others))
    is_dismissed = state.store.log.read(_dismissed_rows)
    named = state.given_names().keys() - others
    waiting = [
        replace(each, rows=each.rows[~is_placed[each.rows]])
        for each in _all_proposals(state, standing, others)
        if np.mean(is_placed[each.rows] | is_dismissed[each.rows]) <= 0.5
        if _cluster_of_their_own(each.rows, outset.labels) not in named
    ]
    own = [_cluster_of_their_own(each.rows, outset.labels) for each in waiting]
    labels = np.where(np.isin(outset.labels, [*others, *own]), ASIDE, outset.labels)
    for each in waiting:
        labels[each.rows] = ASIDE
    return [replace(each, nearest=_nearest(state, each.rows, labels)) for each in waiting]


def accept(state: ProjectState, number: int, name: int | str, author: Author) -> int:
    """Makes it a group of that name, or a part of the group with that name or id.

    Returns the id of the fix, for `retract`.
    """

    def plan(standing: Standing) -> Write:
        rows, rest = _numbered(state, number)
        cluster = name if isinstance(name, int) else _group_named(state, standing, name)
        if cluster in _other_groups(state, standing) or is_other(str(name)):
            fix = assignments.planned(state, rows, name, standing)
            chosen = state.store.log.read(lambda replay: _dismissal(replay, rows))
        else:
            fix = _moved(state, standing, rows, cluster, rest)
            chosen = {f"name/{fix.cluster}": name} if cluster is None else {}

        def write(log: LogWriter) -> None:
            log.give(replace(fix, by=log.by))
            log.choose(chosen)

        return write

    return state.store.log.act_on_plan(author, plan, "fix") or 0


def dismiss(state: ProjectState, number: int, author: Author) -> None:
    """Its rows stay where they are, and it is not proposed again."""

    def plan(_standing: Standing) -> Write:
        rows, _ = _numbered(state, number)
        return lambda log: log.choose(_dismissal(log.replay, rows))

    state.store.log.act_on_plan(author, plan, "choose")


def _all_proposals(state: ProjectState, standing: Standing, others: list[int]) -> list[Proposal]:
    """First the batch's, with the rows that were in Other when it came, and then Other's.

    A row that has left Other since is still searched, so that its leaving changes no number.
    """
    points, first = state.geometry(state.trained()).points, latest_rows(state).start
    is_usable = ~state.store.data().blank
    earlier = [*takewhile(lambda each: each.size <= first < len(points), standing.actions)]
    were_other = rows_in_other(earlier, len(points))
    in_batch = _search(
        points, np.r_[were_other, first : len(points)], is_usable, MOST_KNOWN, _IN_A_BATCH
    )
    for each in in_batch:
        is_usable[each] = False
    for each in _clusters_of_the_batch(state, first):
        if is_usable[each].mean() > 0.5:
            in_batch = [*in_batch, by_typicality(points, each[is_usable[each]])]
            is_usable[each] = False

    # Where Other is an ordinary group, `were_other` has none of its rows.
    since = standing.actions[len(earlier) * (other_group(earlier) is not None) :]
    put = [np.r_[each.rows, each.peers] for each in since if each.cluster in others]
    rows = pd.unique(np.concatenate([were_other, *put]))
    most_known = np.clip(_KNOWN_AN_OTHER_ROW * is_usable[rows].sum(), _LEAST_KNOWN, MOST_KNOWN)
    in_other = _search(points, rows, is_usable, most_known, _IN_OTHER)
    in_other = sorted(in_other, key=lambda each: np.isin(rows, each).argmax())  # the oldest first
    origins: list[_Origin] = ["batch" if each.max() >= first else "other" for each in in_batch]
    origins += ["other"] * len(in_other)
    listed = enumerate(zip(in_batch + in_other, origins, strict=True))
    return [Proposal(number, rows, None, origin) for number, (rows, origin) in listed]


def _clusters_of_the_batch(state: ProjectState, first: int) -> list[Ints]:
    """The new rows of each cluster that has hardly any others, in the first version with them."""
    versions = state.store.versions
    labels = versions.labels(versions.latest(-1, state.store.data().features_id)[-1].number)
    if labels is None:  # its file is damaged
        return []
    old, new = (
        np.bincount(e - ASIDE, None, labels.max() + 2)[1:] for e in np.split(labels, [first])
    )
    is_new = (new >= LEAST_ROWS) & (old * new.sum() < _MOST_OLD_ROWS * old.sum() * new)
    return [first + np.flatnonzero(labels[first:] == each) for each in np.flatnonzero(is_new)]


def _search(
    points: Floats, rows: Ints, is_usable: Bools, most_known: int, standard: Standard
) -> list[Ints]:
    rows, is_known = rows[is_usable[rows]], is_usable.copy()
    is_known[rows] = False
    known = sampled(is_known, most_known)
    return _groups_among(points, known.tobytes(), rows.tobytes(), standard)


@while_array_lives
def _groups_among(
    points: Floats, known_rows: bytes, new_rows: bytes, standard: Standard
) -> list[Ints]:
    known, new = (np.frombuffer(each, np.int64) for each in (known_rows, new_rows))
    return [new[each] for each in new_groups(points[known], points[new], standard)]


def _other_groups(state: ProjectState, standing: Standing) -> list[int]:
    """Other, and any ordinary group of that name."""
    named = [cluster for cluster, name in state.given_names().items() if is_other(name)]
    return named + [each for each in [other_group(standing.actions)] if each is not None]


def _cluster_of_their_own(rows: Ints, labels: Ints) -> int:
    """The cluster that is much the same as these rows, or `ASIDE`."""
    counts = np.bincount(labels[rows] - ASIDE)
    cluster, shared = int(counts.argmax()) + ASIDE, counts.max()
    either = len(rows) + np.sum(labels == cluster) - shared
    return cluster if shared > _MUCH_THE_SAME * either else ASIDE


def _nearest(state: ProjectState, rows: Ints, labels: Ints) -> int | None:
    """The cluster with most of their neighbours or, if they keep to themselves, the nearest row."""
    geometry = state.geometry(state.trained())
    around = labels[geometry.neighbours[rows]]
    if np.any(around != ASIDE):
        return int(np.bincount(around[around != ASIDE]).argmax())
    if not len(others := sampled(labels != ASIDE, MOST_KNOWN)):
        return None
    place = nearest(geometry.points[rows[:1]], geometry.points[others], 1)[0, 0]
    return int(labels[others[place]])


def _numbered(state: ProjectState, number: int) -> tuple[Ints, list[Proposal]]:
    """Its rows in order, and the other proposals."""
    waiting = {each.number: each for each in proposals(state)}
    if number not in waiting:
        raise LinkwiseError(f"There is no proposed group {number}. It may have been dealt with.")
    return np.sort(waiting.pop(number).rows), [*waiting.values()]


def _group_named(state: ProjectState, standing: Standing, name: str) -> int | None:
    groups = state.outset(standing).groups
    shown = state.cluster_names(state.trained(), groups)
    by_name = {each.casefold(): cluster for cluster, each in shown.items()}
    cluster = (by_name | assignments.ids_by_name(state, standing)).get(name.casefold())
    return cluster if cluster in shown else None


def _moved(
    state: ProjectState, standing: Standing, rows: Ints, cluster: int | None, rest: list[Proposal]
) -> Fix:
    """Where the model has made much the same cluster by itself, the rest of that comes along."""
    outset, neighbours = state.outset(standing), state.geometry(state.trained()).neighbours
    planner = Planner(outset, standing.work, lambda: neighbours, state.store.names.reserve_ids)
    fix = planner.place("new" if cluster is None else "move", rows, cluster, exact=True)
    own = _cluster_of_their_own(rows, outset.labels)
    left = np.setdiff1d(np.flatnonzero(outset.labels == own), np.r_[fix.rows, fix.peers])
    if own in (ASIDE, cluster, *outset.held) or any(np.isin(e.rows, left).any() for e in rest):
        return fix
    return replace(fix, peers=np.union1d(fix.peers, left), change=fix.change - bool(len(left)))


def _dismissal(replay: Replay, rows: Ints) -> dict[str, Any]:
    """It names the batch, since other rows may have these numbers once that is taken out."""
    subject = f"dismissed/{replay.data.batch_of(rows[-1])}/{zlib.crc32(rows.tobytes())}"
    return {subject: rows.tolist()}


def _dismissed_rows(replay: Replay) -> Bools:
    is_dismissed = np.zeros(replay.data.rows, bool)
    for about, rows in replay.choices.values("dismissed").items():
        if about.partition("/")[0] == replay.data.batch_of(rows[-1]):
            is_dismissed[rows] = True
    return is_dismissed
