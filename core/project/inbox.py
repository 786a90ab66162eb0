"""The latest batch's rows, and the proposed groups: which of them wait, and deciding on them."""

import zlib
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..caching import while_array_lives
from ..errors import LinkwiseError
from ..evidence.other import is_other, rows_in_other
from ..grouping.nearest import nearest, sampled
from ..grouping.new_groups import MOST_KNOWN, NO_GROUP, batch_effect_notes
from ..grouping.unusual_rows import UsualRows, known_sample
from ..records import ASIDE, Assignment, Bools, Fix, Floats, Ints
from ..store.answer_log import Write
from ..store.data_files import DataFiles
from ..store.log_writer import Author, LogWriter
from ..store.replay import Replay
from ..store.standing import Standing
from ..store.versions import DRAFT
from . import assignments, fixes, group_names
from .batches import groups_before, latest_rows
from .proposal_search import found_in_batches, found_in_other
from .state import CurrentVersion, ProjectState

_Origin = Literal["batch", "other"]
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
    current, batch = state.trained(), latest_rows(state)
    rows, candidates = np.arange(batch.start, batch.stop), _candidates(state, proposed)
    is_known = current.clustering.labels[: batch.start] != ASIDE
    is_far = _are_far(state.geometry(current).points, current.data, is_known.tobytes())
    return pd.DataFrame(
        {
            "row": rows,
            "cluster": current.clustering.labels[rows],
            "confidence": current.clustering.confidence[rows],
            "unusual": is_far | current.data.blank[rows] | (candidates != NO_GROUP),
            "candidate": candidates,
        }
    )


def of_batches(proposed: list[Proposal]) -> list[Ints]:
    """The rows of each one that is not from Other."""
    return [each.rows for each in proposed if each.origin == "batch"]


def warnings(state: ProjectState, proposed: list[Proposal]) -> list[str]:
    """What the user should know of the latest batch before accepting anything."""
    return batch_effect_notes(_candidates(state, proposed))


def proposals(state: ProjectState) -> list[Proposal]:
    """Those that nobody has dealt with: first the batches', and then Other's.

    Each is without the rows that the user has placed.
    """
    decisions = _Decisions(state, current := state.trained())
    in_batches = found_in_batches(state, current, decisions.undecided, decisions.in_other)
    in_other = found_in_other(state, current, decisions.put_in_other, in_batches)
    listed: list[tuple[Ints, _Origin]] = [(decisions.undecided(e), "batch") for e in in_batches]
    listed += [(decisions.undecided_in_other(each), "other") for each in in_other]
    waiting = [
        Proposal(n, rows, None, origin) for n, (rows, origin) in enumerate(listed) if len(rows)
    ]

    own = [_cluster_of_their_own(state, each.rows, decisions.labels) for each in waiting]
    labels = np.where(np.isin(decisions.labels, [*decisions.others, *own]), ASIDE, decisions.labels)
    for each in waiting:
        labels[each.rows] = ASIDE
    return [replace(each, nearest=_nearest(state, each.rows, labels)) for each in waiting]


def guest_rows(state: ProjectState, current: CurrentVersion) -> Ints:
    """The rows that were proposed as new, but that only the model has put in an earlier group."""
    guests: list[Ints] = [np.empty(0, np.int64)]
    if current.version.number != DRAFT and latest_rows(state):
        decisions, labels = _Decisions(state, current), current.clustering.labels
        for rows in found_in_batches(state, current, decisions.undecided, decisions.in_other):
            is_guest = np.isin(labels[rows], groups_before(state, rows, labels))
            guests.append(rows[is_guest & ~decisions.is_placed[rows]])
    return np.concatenate(guests)


def accept(state: ProjectState, number: int, name: int | str, author: Author) -> int:
    """Makes it a group of that name, or a part of the group with that name or id.

    Returns the id of the fix, for `retract`.
    """

    def plan(standing: Standing) -> Write:
        rows, rest = _numbered(state, number)
        cluster = name if isinstance(name, int) else _group_named(state, name)
        if cluster in _other_groups(standing) or is_other(str(name)):
            given: Assignment | Fix = assignments.planned(state, rows, name, standing)
            chosen = state.store.log.read(lambda replay: _dismissal(replay, rows))
        else:
            given = _moved(state, standing, rows, cluster, rest)
            chosen = {f"name/{given.cluster}": name} if cluster is None else {}

        def write(log: LogWriter) -> None:
            log.give(given)
            log.choose(chosen)

        return write

    return state.store.log.act_on_plan(author, plan) or 0


def dismiss(state: ProjectState, number: int, author: Author) -> None:
    """Its rows stay where they are, and it is not proposed again."""

    def plan(_standing: Standing) -> Write:
        rows, _ = _numbered(state, number)
        return lambda log: log.choose(_dismissal(log.replay, rows))

    state.store.log.act_on_plan(author, plan, "choose")


class _Decisions:
    """What people have said so far of the rows that may be proposed."""

    def __init__(self, state: ProjectState, current: CurrentVersion) -> None:
        self._state, log = state, state.store.log
        outset = state.outset(standing := log.standing())
        self._is_dismissed = log.read(_dismissed_rows)
        if not len(outset.labels) == len(self._is_dismissed) == current.data.rows:
            raise LinkwiseError("This project's data has changed. Refine it first.")
        self.labels, self.others = outset.labels, _other_groups(standing)
        self.in_other = rows_in_other(standing.work, current.data.rows)
        given: list[Assignment | Fix] = [*standing.assignments, *standing.fixes]
        given.sort(key=lambda each: each.id)
        self.put_in_other = [each for each in given if each.cluster in self.others]
        self._named = standing.groups.names.keys() - self.others
        self.is_placed = outset.placements.settled | outset.placements.is_pinned
        self.is_placed[self.in_other] = True
        self._is_open_in_other = np.isin(self.labels, self.others) & ~outset.placements.settled

    def undecided(self, rows: Ints) -> Ints:
        """Those rows of a batch's proposal that still wait. None do, once it is dealt with."""
        return self._waiting(rows, self.is_placed[rows])

    def undecided_in_other(self, rows: Ints) -> Ints:
        return self._waiting(rows, ~self._is_open_in_other[rows])

    def _waiting(self, rows: Ints, is_gone: Bools) -> Ints:
        is_decided = np.mean(is_gone | self._is_dismissed[rows]) > 0.5
        if is_decided or _cluster_of_their_own(self._state, rows, self.labels) in self._named:
            return rows[:0]
        return rows[~is_gone]


@while_array_lives
def _are_far(reduced: Floats, data: DataFiles, earlier_are_known: bytes) -> Bools:
    """For each row after the earlier ones, as a model of those would have it."""
    is_known = np.frombuffer(earlier_are_known, bool)
    is_image = len(data.recipe.shape) > 1  # in pixels, any blur is near the mean
    points = reduced if is_image else data.features()
    new, known = points[len(is_known) :], known_sample(is_known, points.shape[1])
    if not len(new) or not len(known):
        return np.zeros(len(new), bool)
    return UsualRows.fit(points[known]).are_unusual(new)


def _candidates(state: ProjectState, proposed: list[Proposal]) -> Ints:
    """For each row of the latest batch."""
    batch = latest_rows(state)
    candidates = np.full(batch.stop, NO_GROUP)
    for each in proposed:
        candidates[each.rows] = each.number
    return candidates[batch.start :]


def _other_groups(standing: Standing) -> list[int]:
    """Other, and any ordinary group of that name."""
    return [each.id for each in standing.groups if each.is_other or is_other(each.name)]


def _cluster_of_their_own(state: ProjectState, rows: Ints, labels: Ints) -> int:
    """The cluster that is much the same as these rows, or `ASIDE`.

    A group that was there before they came is not theirs, however much they outnumber its rows.
    """
    counts = np.bincount(labels[rows] - ASIDE)
    cluster, shared = int(counts.argmax()) + ASIDE, counts.max()
    either = len(rows) + np.sum(labels == cluster) - shared
    is_theirs = shared > _MUCH_THE_SAME * either and cluster not in groups_before(
        state, rows, labels
    )
    return cluster if is_theirs else ASIDE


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


def _group_named(state: ProjectState, name: str) -> int | None:
    cluster = group_names.find(state, name)
    return cluster if cluster in state.present_ids() else None


def _moved(
    state: ProjectState, standing: Standing, rows: Ints, cluster: int | None, rest: list[Proposal]
) -> Fix:
    """Where the model has made much the same cluster by itself, the rest of that comes along."""
    planner = fixes.planner(state, standing)
    outset = planner.outset
    fix = planner.place("new" if cluster is None else "move", rows, cluster, exact=True)
    own = _cluster_of_their_own(state, rows, outset.labels)
    left = np.setdiff1d(np.flatnonzero(outset.labels == own), np.r_[fix.rows, fix.peers])
    if own in (ASIDE, cluster, *outset.held) or any(np.isin(e.rows, left).any() for e in rest):
        return fix
    return replace(fix, peers=np.union1d(fix.peers, left), change=fix.change - bool(len(left)))


def _dismissal(replay: Replay, rows: Ints) -> dict[str, Any]:
    """One for each batch, since other rows may have its rows' numbers once it is taken out."""
    ends = [stage.rows for stage in replay.data.lineage]
    parts = filter(len, np.split(rows, np.searchsorted(rows, ends)))
    return {
        f"dismissed/{replay.data.batch_of(part[-1])}/{zlib.crc32(part.tobytes())}": part.tolist()
        for part in parts
    }


def _dismissed_rows(replay: Replay) -> Bools:
    is_dismissed = np.zeros(replay.data.rows, bool)
    for about, rows in replay.choices.values("dismissed").items():
        if about.partition("/")[0] == replay.data.batch_of(rows[-1]):
            is_dismissed[rows] = True
    return is_dismissed
