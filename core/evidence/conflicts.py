"""Contradictions: sets of answers, assignments and fixes that cannot all hold.

A pinned or locked row is surely in its group, and so is every row that must-links join to it. Two
groups are never one. So a firm answer can go against what was said of rows, as well as of pairs.
"""

from collections.abc import Collection

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from ..records import ASIDE, Answers, Bools, Ints
from . import verdicts
from .assignments import AssignedRows
from .pair_conflicts import must_components, must_links, pair_conflicts, shortest_chain
from .placements import Placed, Placements


def find_conflicts(
    placements: Placements,
    clusters: int | None = None,
    newest: int | None = None,
    outweighed: Collection[int] = (),
) -> list[list[int]]:
    """Each as a list of ids. With `newest`, only so many of each sort are given.

    Answers that are `outweighed`, or that a fix has overruled, are settled and take no part.
    """
    work = placements.work
    is_settled = work.answers.overruled_by(work.fixes) | np.isin(work.answers.ids, [*outweighed])
    firm = work.answers[work.answers.hard & ~is_settled]
    last = slice(-newest if newest else None, None)
    found = [*_rows_in_two_groups(placements, last), *_pairs_against_groups(firm, placements, last)]
    found += _rows_against_verdicts(placements)[last]
    return [*found, *pair_conflicts(firm, clusters, newest)]


def _rows_in_two_groups(placements: Placements, last: slice) -> list[list[int]]:
    """One person's answer about a row, against another's later one.

    Whoever assigns a row again, or picks it out of rows that came in bulk, makes a correction.
    """
    assigned = placements.work.assigned
    if not len(assigned) or np.ptp(assigned.people) == 0:
        return []
    lines, pinned = AssignedRows.of(placements), placements.pinned
    is_defied = lines.contested & (lines.groups != pinned.group[lines.rows])
    places = np.flatnonzero(is_defied & (lines.sources == "person"))[last]
    return [*np.c_[lines.events[places], pinned.event[lines.rows[places]]].tolist()]


def _rows_against_verdicts(placements: Placements) -> list[list[int]]:
    """So many rows were put elsewhere since that a group is not whole, or two are not apart."""
    work = placements.work
    if not work.verdicts:
        return []
    labels, events = np.where(placements.is_pinned, placements.pinned, placements.claimed)
    labels[placements.aside] = ASIDE
    found = []
    for verdict in work.verdicts:
        if not verdicts.holds(verdict, labels):
            rows, homes = verdicts.rows_and_groups(verdict, work.groups)
            gone = rows[(labels[rows] != homes) & (labels[rows] != ASIDE)]
            found.append([verdict.id, *np.unique(events[gone]).tolist()])
    return found


def _pairs_against_groups(firm: Answers, placements: Placements, last: slice) -> list[list[int]]:
    sure = _sure_rows(placements)
    firm = firm[~placements.aside[firm.a] & ~placements.aside[firm.b]]
    if not len(firm) or not sure.event.any():
        return []
    lock_at = _crossed_locks(firm, placements)
    found = np.c_[lock_at, firm.ids][lock_at > 0][last].tolist()
    firm = firm[lock_at == 0]

    # From here on, only the rows of the answers matter, and they are numbered anew.
    rows, ends = np.unique(np.r_[firm.a, firm.b], return_inverse=True)
    a, b = np.split(ends, 2)
    firm = Answers(firm.ids, a, b, firm.kinds, firm.people, firm.insist)
    home = _nearest_sure(firm, sure.event[rows] > 0)
    group = np.where(home < 0, ASIDE, sure.group[rows[home]])
    is_defied = ~firm.hold_in(group)
    # Rows in "Other" need not belong together, and `pair_conflicts` has those within one chain.
    component = must_components(firm, len(rows))
    is_excused = (group[a] == placements.work.groups.other) | (component[a] == component[b])
    is_defied &= firm.together | ~is_excused

    links = must_links(firm)
    for id, one, other in np.c_[firm.ids, a, b][is_defied][last].tolist():
        first, second = int(home[one]), int(home[other])
        chain = [*shortest_chain(links, first, one), id, *shortest_chain(links, other, second)]
        pins = sure.event[rows[[first, second]]].tolist()
        found.append([*dict.fromkeys([*pins, *chain])])
    return [*found]


def _sure_rows(placements: Placements) -> Placed:
    group, event = (each.copy() for each in placements.pinned)
    for lock in placements.work.groups.locks:
        rows = lock.rows[~placements.is_pinned[lock.rows]]
        group[rows], event[rows] = lock.cluster, lock.id
    return Placed(group, event)


def _crossed_locks(firm: Answers, placements: Placements) -> Ints:
    """For each must-link, the id of the lock that keeps one of its rows out, or else 0."""
    crossed = np.zeros(len(firm), np.int64)
    for lock in placements.work.groups.locks:
        a_inside, b_inside = np.isin(firm.a, lock.rows), np.isin(firm.b, lock.rows)
        outsider = np.where(a_inside, firm.b, firm.a)
        crossed[firm.together & (a_inside != b_inside) & (outsider < lock.size)] = lock.id
    return crossed


def _nearest_sure(firm: Answers, is_sure: Bools) -> Ints:
    """For each row, the sure row that the fewest must-links lead to, or a negative number."""
    if not is_sure.any():
        return np.full(len(is_sure), -1)
    must, size = firm[firm.together], len(is_sure)
    ends = must.a.astype(np.int32), must.b.astype(np.int32)
    graph = coo_array((np.ones(len(must)), ends), shape=(size, size))
    *_, sources = dijkstra(
        graph,
        directed=False,
        indices=np.flatnonzero(is_sure),
        return_predecessors=True,
        unweighted=True,
        min_only=True,
    )
    return np.asarray(sources).clip(min=-1)
