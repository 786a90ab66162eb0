"""The group "Other", for rows that fit no group.

It holds only the rows that the user has put there. A refinement treats them as set aside, so they
draw no neighbours after them, and gives them Other's id at the end.

A group that got this name in any other way, such as from a rename or from known labels, is an
ordinary one. The two are told apart by a mark on the assignments.
"""

from dataclasses import replace

import numpy as np

from ..data.known_labels import is_column
from ..data.values import label_key
from ..records import ASIDE, Assignment, Fix, Ints
from .groups import Groups
from .placements import Placements
from .work import Work

OTHER = "Other"
_AFTER_ALL_EVENTS = 2**31 - 1


def is_other(name: str) -> bool:
    return label_key(name) == label_key(OTHER)


def marked(assignment: Assignment, groups: Groups) -> Assignment:
    """With the mark, if it is to "Other" or founds it."""
    is_new = groups.other is None and assignment.cluster not in groups.names
    if is_new and is_other(assignment.name) and not is_column(assignment.by):
        return replace(assignment, is_other=True, name=OTHER)
    return replace(assignment, is_other=assignment.cluster == groups.other)


def rows_in_other(work: Work, rows: int) -> Ints:
    """Those that were put there, singly or with their cluster, and nowhere else since."""
    if (other := work.groups.other) is None:
        return np.empty(0, np.int64)
    placements = Placements(work, rows)
    claimed, pinned = placements.claimed, placements.pinned
    events = [each.id for each in work.fixes if other in (each.cluster, each.source)]
    is_claimed = (claimed.group == other) & np.isin(claimed.event, events)
    is_there = np.where(placements.is_pinned, pinned.group == other, is_claimed)
    return np.flatnonzero(is_there & ~placements.aside)


def with_other_set_aside(work: Work, rows: int) -> Work:
    """As a refinement sees it."""
    if (other := work.groups.other) is None:
        return work

    def seen(fix: Fix) -> Fix:
        alone = replace(fix, peers=fix.peers[:0], source=ASIDE)
        if fix.cluster == other:
            return replace(alone, kind="aside", cluster=ASIDE)
        return replace(alone, kind="new") if fix.source == other else fix  # a split of it

    is_there = work.assigned.groups == other
    fixes = [seen(each) for each in work.fixes if each.places or each.cluster != other]
    for id, put_there, _ in work.assigned[is_there].each():
        fixes.append(Fix("aside", put_there, ASIDE, rows, id=id))
    # Rows also get there by following a selection, or by being brought back.
    if len(inside := rows_in_other(work, rows)):
        fixes.append(Fix("aside", inside, ASIDE, rows, id=_AFTER_ALL_EVENTS))
    fixes.sort(key=lambda each: each.id)
    return replace(work, assigned=work.assigned[~is_there], fixes=fixes)
