"""The group "Other", for rows that fit no group.

It holds only the rows that the user has put there. A refinement treats them as set aside, so they
draw no neighbours after them, and gives them Other's id at the end.

A group that got this name in any other way, such as from a rename or from known labels, is an
ordinary one. The two are told apart by a mark on the assignments, in `Fix.source`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..data.known_labels import is_column
from ..records import ASIDE, Fix, Ints, Work
from .fixes import Fixes, merged_into

OTHER = "Other"
_FITS_NO_GROUP = -2  # it is saved, so it must not change


def is_other(name: str) -> bool:
    return name.casefold() == OTHER.casefold()


def other_group(actions: Sequence[Fix]) -> int | None:
    """Its id, if it has one. Once it is merged into a group, its rows are that group's."""
    marked = [each.cluster for each in actions if each.source == _FITS_NO_GROUP]
    ended = merged_into(actions) if marked else {}
    return next((each for each in reversed(marked) if each not in ended), None)


def marked(assignment: Fix, other: int | None, names: Mapping[int, str]) -> Fix:
    """With the mark, if it is to the `other` group or founds it. `names` are those in use."""
    founds = is_other(assignment.name) and assignment.cluster not in names and other is None
    if founds and not is_column(assignment.by):
        return replace(assignment, source=_FITS_NO_GROUP, name=OTHER)
    return replace(assignment, source=_FITS_NO_GROUP) if assignment.cluster == other else assignment


def rows_in_other(actions: Sequence[Fix], rows: int) -> Ints:
    """Those that were put there, singly or with their cluster, and nowhere else since."""
    if (other := other_group(actions)) is None:
        return np.empty(0, np.int64)
    fixes = Fixes(actions, rows)
    events = [each.id for each in actions if other in (each.cluster, each.source)]
    is_claimed = (fixes.claimed.group == other) & np.isin(fixes.claimed.event, events)
    is_there = np.where(fixes.pinned.event > 0, fixes.pinned.group == other, is_claimed)
    return np.flatnonzero(is_there & ~fixes.aside)


def with_other_set_aside(work: Work, rows: int) -> Work:
    """As a refinement sees it."""
    if (other := other_group(work.actions)) is None:
        return work

    def seen(fix: Fix) -> Fix:
        alone = replace(fix, peers=fix.peers[:0], source=ASIDE)
        if fix.cluster == other:
            return replace(alone, kind="aside", cluster=ASIDE)
        return replace(alone, kind="new") if fix.source == other else fix  # a split of it

    actions = [seen(e) for e in work.actions if (e.kind, e.cluster) != ("unlock", other)]
    # Rows also get there by following a selection, or by being brought back.
    if len(inside := rows_in_other(work.actions, rows)):
        actions.append(Fix("aside", inside, ASIDE, rows))
    return replace(work, actions=actions)
