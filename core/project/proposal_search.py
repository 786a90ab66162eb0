"""Searches the batches and "Other" for new groups.

Each batch is searched once, and the result is kept. So a proposal has the same rows and the same
number whatever has been accepted, dismissed or refined since, and a later batch can only add to it.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from ..caching import while_array_lives
from ..grouping.nearest import sampled
from ..grouping.new_groups import (
    LEAST_ROWS,
    MOST_KNOWN,
    Standard,
    by_typicality,
    carried_on,
    new_groups,
)
from ..records import ASIDE, Assignment, Bools, Fix, Floats, Ints, ids_in
from ..store.data_states import Stage
from ..store.proposals import read_proposals, write_proposals
from .state import CurrentVersion, ProjectState

_IN_A_BATCH = Standard()
# A topic may have a few rows in Other and many misfiled. So the search there asks for less, and
# sets the rows against few known ones, among which those few meet.
_IN_OTHER = Standard(excess=6, evidence=3, beyond_chance=0, apart=0)
_KNOWN_AN_OTHER_ROW, _LEAST_KNOWN = 3, 100
_MOST_OLD_ROWS = 0.02  # in a cluster of the batch, beside what chance would put there


def found_in_batches(
    state: ProjectState, current: CurrentVersion, undecided: Callable[[Ints], Ints], in_other: Ints
) -> list[Ints]:
    """All that were ever proposed, the oldest first. `undecided` gives one's waiting rows."""
    folder = state.store.folder
    # Where roles or encoders were changed, a batch has several stages. Its last one counts.
    stages = {each.rows: each for each in state.store.state_of(current.data).lineage}
    found: list[Ints] = []
    unsearched: list[tuple[int, Stage]] = []
    for first, end in reversed([*pairwise(stages)]):
        kept = read_proposals(folder, stages[end])
        if kept is not None:
            found = kept
            break
        unsearched.append((first, stages[end]))

    for first, stage in reversed(unsearched):
        points = state.geometry(current).points
        waiting = [undecided(each) for each in found]
        rows = np.concatenate([*waiting, np.arange(first, stage.rows)])
        is_usable = ~current.data.blank
        is_usable[in_other] = False
        is_usable[stage.rows :] = False
        groups = _search(points, rows, is_usable, MOST_KNOWN, _IN_A_BATCH)
        for each in groups:
            is_usable[each] = False
        for each in _clusters_made_of(state, stage, rows):
            if is_usable[each].mean() > 0.5:
                groups.append(by_typicality(points, each[is_usable[each]]))
        found = carried_on(points, found, groups, first)
        write_proposals(folder, stage, found)
    return found


def found_in_other(
    state: ProjectState,
    current: CurrentVersion,
    put: Sequence[Assignment | Fix],
    in_batches: Sequence[Ints],
) -> list[Ints]:
    """The oldest first. `put` are the actions that have put rows there.

    A row that has left Other is still searched, and the rows that came after the last action are
    not. So neither a decision nor a batch changes what is compared.
    """
    if not put:
        return []
    rows = pd.unique(np.concatenate([*map(_rows_and_peers, put)]))
    is_usable = ~current.data.blank[: max(each.size for each in put)]
    for each in in_batches:
        is_usable[np.setdiff1d(each[each < len(is_usable)], rows)] = False
    most_known = np.clip(_KNOWN_AN_OTHER_ROW * is_usable[rows].sum(), _LEAST_KNOWN, MOST_KNOWN)
    found = _search(state.geometry(current).points, rows, is_usable, most_known, _IN_OTHER)
    return sorted(found, key=lambda each: np.isin(rows, each).argmax())


def _clusters_made_of(state: ProjectState, stage: Stage, rows: Ints) -> list[Ints]:
    """These rows in each cluster that has hardly any others, in that stage's first version."""
    versions = state.store.versions.latest(-1, stage.features_id)
    labels = state.store.versions.labels(versions[-1].number) if versions else None
    if labels is None:  # it was never refined, or the file is damaged
        return []
    ids, codes = ids_in(labels), labels - ASIDE
    sizes = np.bincount(codes)
    new = np.bincount(codes[rows], minlength=len(sizes))[ids - ASIDE]
    old = sizes[ids - ASIDE] - new
    is_new = (new >= LEAST_ROWS) & (old * new.sum() < _MOST_OLD_ROWS * old.sum() * new)
    return [rows[labels[rows] == each] for each in ids[is_new]]


def _search(
    points: Floats, rows: Ints, is_usable: Bools, most_known: int, standard: Standard
) -> list[Ints]:
    rows, is_known = rows[is_usable[rows]], is_usable.copy()
    is_known[rows] = False
    known = sampled(is_known, most_known)
    return [*_groups_among(points, known.tobytes(), rows.tobytes(), standard)]


@while_array_lives
def _groups_among(
    points: Floats, known_rows: bytes, new_rows: bytes, standard: Standard
) -> list[Ints]:
    known, new = (np.frombuffer(each, np.int64) for each in (known_rows, new_rows))
    return [new[each] for each in new_groups(points[known], points[new], standard)]


def _rows_and_peers(given: Assignment | Fix) -> Ints:
    return np.r_[given.rows, given.peers] if isinstance(given, Fix) else given.rows
