"""What the user's own groups say about regions, so that pairs are weighed and chosen with them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from ..records import ASIDE
from .outset import Outset
from .regions import Regions
from .revision import without_later_rows

# Log odds that a region is of a group. A fix judged only a whole cluster, so a firm answer or two
# can still move any one region of it. A name says still less about each.
_AN_ASSIGNED_ROW = 2.5
_A_FIXED_REGION = 4.0
_A_NAMED_REGION = 0.5
_MOST = 8.0
_APART, _RIVALS = -12.0, 10


class FixEvidence(NamedTuple):
    log_odds: sparse.csr_array  # `(regions, regions)`, for sharing a group
    groups: int  # the user's groups that have a region
    small_groups: int  # those that lie within other groups' regions


def fix_evidence(outset: Outset, regions: Regions) -> FixEvidence:
    """Each group's surest region stands for it. Its other regions join that, and no two such do."""
    placements, size = outset.placements, len(regions)
    labels = without_later_rows(outset.labels, outset)
    rows = np.flatnonzero(np.isin(labels, [*outset.held - {outset.groups.other}]))
    if not len(rows):
        return FixEvidence(sparse.csr_array((size, size)), 0, 0)
    of_rows, is_claimed = (
        regions.of_row[rows],
        placements.claimed.event[rows] > outset.decided_at[rows],
    )
    ids, own = np.unique(labels[rows], return_inverse=True)
    weight = np.where(is_claimed, _A_FIXED_REGION, _A_NAMED_REGION)
    weight /= np.bincount(regions.of_row)[of_rows]
    weight += _AN_ASSIGNED_ROW * placements.assigned[rows]
    claims, members = (
        sparse.coo_array((each, (of_rows, own)), (size, len(ids))).toarray()
        for each in (weight, np.ones(len(rows)))
    )
    owner, decided = members.argmax(1), np.bincount(regions.of_row, labels != ASIDE, size)
    owned = np.flatnonzero(2 * members.max(1) > decided)
    odds = claims[owned, owner[owned]].clip(max=_MOST)
    owned, odds = owned[np.argsort(-odds, kind="stable")], -np.sort(-odds)
    _, first, place = np.unique(owner[owned], return_index=True, return_inverse=True)
    hubs, matrix = owned[first], np.zeros((size, size))
    matrix[owned, hubs[place]] = matrix[hubs[place], owned] = odds
    # Only those that lie near could be taken for one, and each link slows the sampler.
    nearest = hubs[cdist(regions.centres[hubs], regions.centres[hubs]).argsort(1)[:, :_RIVALS]]
    matrix[hubs[:, None], nearest] = matrix[nearest, hubs[:, None]] = _APART
    np.fill_diagonal(matrix, 0)
    is_small = [each in outset.vouched for each in np.delete(ids, owner[hubs]).tolist()]
    return FixEvidence(sparse.csr_array(matrix), len(hubs), sum(is_small))
