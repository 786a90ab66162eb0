"""Which of a proposed grouping's changes to take.

A fresh draw differs from the last one wherever the data is in doubt, with or without a reason. So
the clusters stay as they are, and change only where the proposal is sure enough. It must be surer
of the clusters that no new answer is about, and it never changes such a group of the user's.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..records import ASIDE, Answers, Floats, Ints, ids_in
from .cluster_ids import matching_ids, with_new_ids
from .outset import Outset

# By how much the new cluster's chance must exceed the old one's, for a row to move.
ANY, ANSWERED, UNANSWERED = -np.inf, 0.25, 0.7
_MOST_OLD_ROWS = 0.2  # in a cluster of appended rows, as a part of their share of the data


@dataclass(frozen=True)
class Proposal:
    membership: Floats  # (rows, clusters)
    # Where it comes from the sampler: each row's region, and the `(draws, regions)` groupings.
    of_row: Ints | None = None
    drawn: Ints | None = None

    def affinity(self, rows: Ints, clusters: Ints, cores: sparse.csr_array) -> Floats | None:
        """For each of `rows`, the chance of sharing a group with the core of its cluster."""
        if self.of_row is None or self.drawn is None:
            return None
        together = np.asarray(sum(each == each[:, None] for each in self.drawn)) / len(self.drawn)
        cells = self.of_row, np.arange(len(self.of_row))
        regions = sparse.csr_array(
            (np.ones(len(self.of_row)), cells), (len(together), len(cells[1]))
        )
        weights = (regions @ cores).toarray()
        weights /= weights.sum(0).clip(min=1e-9)
        return np.asarray((together @ weights)[self.of_row[rows], clusters])


def new_clusters_of_appended(proposal: Proposal, outset: Outset, unused_id: int) -> Ints:
    """Labels for the appended rows whose proposed clusters hold hardly any earlier row."""
    drawn, count = proposal.membership.argmax(1), proposal.membership.shape[1]
    is_new = outset.appended & (outset.labels == ASIDE) & ~outset.fixes.aside
    sizes, known = np.bincount(drawn, is_new, count), np.bincount(drawn, outset.labels >= 0, count)
    is_born = known * sizes.sum() < _MOST_OLD_ROWS * sizes * known.sum() * known.sum() / len(drawn)
    is_born &= sizes > 2 * known
    ids = np.full(count, ASIDE)
    ids[is_born] = with_new_ids(ids[is_born], sizes[is_born], unused_id)
    return np.where(is_new, ids[drawn], ASIDE)


def revised(
    labels: Ints, proposal: Proposal, outset: Outset, is_count_fixed: bool, unused_id: int
) -> Ints:
    """`labels`, with the changes that are due. New clusters get ids from `unused_id` on."""
    fixes, membership = outset.fixes, proposal.membership
    count, drawn = membership.shape[1], membership.argmax(1)
    surprising, live = outset.surprising, ~fixes.aside
    growing = _groups_of(surprising[surprising.together], labels)
    own = _without_later_rows(labels, outset)
    ids = matching_ids(drawn[live], count, own[live], outset.held, growing)
    margins = _margins(labels, outset, is_sampled=proposal.drawn is not None)
    column = np.full(len(margins), ASIDE)  # by id. The last is for rows without a cluster.
    column[ids[ids != ASIDE]] = np.flatnonzero(ids != ASIDE)
    entering = np.where(ids == ASIDE, UNANSWERED, margins[ids])

    def margin(rows: Ints, to: Ints) -> Floats:
        leaving, least = margins[labels[rows]], np.minimum(margins[labels[rows]], entering[to])
        is_answered = (least <= ANSWERED) & (leaving < np.inf)
        return np.where(is_answered, least, np.maximum(leaving, entering[to]))

    is_free = live & ~fixes.locked & ((fixes.pinned.event == 0) | fixes.assigned)
    is_unmatched = (column[labels] == ASIDE) & (labels != ASIDE)
    is_free &= ~(is_unmatched & np.isin(labels, [*outset.held]))
    may_divide = _groups_of(surprising[~surprising.together], labels) | _reopened(outset, labels)
    is_whole = np.isin(labels, [*outset.held - may_divide]) & (ids[drawn] == ASIDE)
    is_free &= ~is_whole

    # A cluster that appears or ends is judged whole, by how often the draws agree.
    founding = np.flatnonzero(is_free & (ids[drawn] == ASIDE))
    ending = np.flatnonzero(is_free & is_unmatched)
    core = np.flatnonzero(live & ((ids[drawn] == labels) | (ids[drawn] == ASIDE)))
    cores = sparse.csr_array((np.ones(len(core)), (core, drawn[core])), membership.shape)
    asked = np.r_[founding, ending], np.r_[column[labels[founding]], drawn[ending]]
    if (affinity := proposal.affinity(*asked, cores)) is None:
        affinity = np.r_[np.zeros(len(founding)), np.ones(len(ending))]
    affinity[asked[1] == ASIDE] = 0
    gain = np.r_[1 - 2 * affinity[: len(founding)], 2 * affinity[len(founding) :] - 1]
    excess = (gain - margin(asked[0], drawn[asked[0]])).clip(-2, 2)
    born, ended = _accepted(
        _mean_by(drawn[founding], excess[: len(founding)]),
        _mean_by(labels[ending], excess[len(founding) :]),
        is_count_fixed and not outset.is_redraw,
    )
    ids[born] = with_new_ids(ids[born], np.bincount(drawn, is_free, count)[born], unused_id)

    open_to = membership * (ids != ASIDE)
    for lock in fixes.locks:
        open_to[: lock.size, ids == lock.cluster] = 0
    rows, best = np.arange(len(labels)), open_to.argmax(1)
    gain = open_to[rows, best] - membership[rows, column[labels]] * (labels != ASIDE)
    is_due = np.where(is_unmatched, np.isin(labels, ended), gain > margin(rows, best))
    is_due |= np.isin(best, born) & (best == drawn) & (margins[labels] < np.inf)
    found = np.where(open_to[rows, best] > 0, ids[best], ASIDE)
    return with_majorities_kept(own, np.where(is_free & is_due, found, labels), outset.held, outset)


def with_majorities_kept(
    before: Ints, after: Ints, groups: Collection[int], outset: Outset
) -> Ints:
    """`after`, in which each of `groups` has over half of its earlier rows: the surest stay."""
    after, is_free = after.copy(), outset.fixes.pinned.event == 0
    sizes = np.bincount(before - ASIDE)
    lost = np.bincount(before - ASIDE, after != before)
    for group in set(groups).intersection((np.flatnonzero(2 * lost >= sizes) + ASIDE).tolist()):
        leaving = np.flatnonzero((before == group) & (after != group) & is_free)
        needed = int(lost[group - ASIDE] - (sizes[group - ASIDE] - 1) // 2)
        after[leaving[np.argsort(-outset.sureness[leaving], kind="stable")[:needed]]] = group
    return after


def _without_later_rows(labels: Ints, outset: Outset) -> Ints:
    """A name belongs with the rows that its group had before a withdrawn answer brought others."""
    if not len(outset.withdrawn):
        return labels
    is_later = outset.decided_at >= outset.withdrawn.ids.min()
    grown = _groups_of(outset.withdrawn, labels).intersection(ids_in(labels[~is_later]).tolist())
    return np.where(is_later & np.isin(labels, [*grown & outset.held]), ASIDE, labels)


def _margins(labels: Ints, outset: Outset, is_sampled: bool) -> Floats:
    """By id, and last for rows without a cluster."""
    is_open = outset.is_redraw or not is_sampled
    margins = np.full(labels.max() + 2, ANY if is_open else UNANSWERED)
    margins[[*outset.held.intersection(range(labels.max() + 1))]] = np.inf
    if not outset.is_redraw:
        answered = [*_groups_of(outset.new_answers, labels)]
        margins[answered] = np.minimum(margins[answered], ANSWERED)
        margins[[*_reopened(outset, labels)]] = 0 if is_sampled else ANY
    margins[ASIDE] = ANY
    return margins


def _groups_of(answers: Answers, labels: Ints) -> set[int]:
    return {*labels[answers.a].tolist(), *labels[answers.b].tolist()} - {ASIDE}


def _reopened(outset: Outset, labels: Ints) -> set[int]:
    """The clusters that something has shaped which no longer stands."""
    fixed = (labels[each.rows].tolist() for each in outset.fixes_to_unlearn)
    return _groups_of(outset.withdrawn, labels).union(*fixed) - {ASIDE}


def _mean_by(keys: Ints, values: Floats) -> dict[int, float]:
    distinct, place = np.unique(keys, return_inverse=True)
    means = np.bincount(place, values) / np.bincount(place)
    return dict(zip(distinct.tolist(), means.tolist(), strict=True))


def _accepted(
    births: dict[int, float], ends: dict[int, float], in_pairs: bool
) -> tuple[list[int], list[int]]:
    """Those with an excess of evidence. Under a fixed count, each needs one of the other kind."""
    ranked = [sorted(each, key=each.__getitem__, reverse=True) for each in (births, ends)]
    counts = [sum(excess > 0 for excess in each.values()) for each in (births, ends)]
    if in_pairs:
        counts = [min(max(counts), len(births), len(ends))] * 2
    return ranked[0][: counts[0]], ranked[1][: counts[1]]
