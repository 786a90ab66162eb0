"""Which of a proposed grouping's changes to take.

A fresh draw differs from the last one wherever the data is in doubt, with or without a reason. So
the clusters stay as they are, and change only where the proposal is sure enough. It must be surer
of the clusters that no new answer is about, and it never changes such a group of the user's.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..evidence import verdicts
from ..records import ASIDE, Answers, Bools, Floats, Ints, ids_in
from .cluster_ids import matching_ids, with_new_ids
from .outset import Outset

# By how much the new cluster's chance must exceed the old one's, for a row to move.
ANY, ANSWERED, UNANSWERED = -np.inf, 0.25, 0.7
_MOST_OLD_ROWS = 0.2  # in a cluster of appended rows, beside what chance would put there


@dataclass(frozen=True)
class Proposal:
    membership: Floats  # (rows, clusters)
    # Where it comes from the sampler: each row's region, and the `(draws, regions)` groupings.
    of_row: Ints | None = None
    drawn: Ints | None = None

    def affinity(self, cores: Ints) -> Floats:
        """`(rows, clusters)`: the chance that a row shares a group with each cluster's `cores`."""
        if self.of_row is None or self.drawn is None:
            likeliest = self.membership.argmax(1)[:, None] == np.arange(self.membership.shape[1])
            return np.asarray(likeliest, np.float32)
        (draws, size), count = self.drawn.shape, self.membership.shape[1]
        cells = self.of_row[cores], self.membership.argmax(1)[cores]
        weights = 1 / np.bincount(cells[1])[cells[1]]
        of_cores = sparse.csr_array((weights, cells), (size, count))
        groups = (self.drawn + size * np.arange(draws)[:, None]).ravel()
        cells = np.tile(np.arange(size), draws), groups
        members = sparse.csr_array((np.ones(len(groups)), cells), (size, draws * size))
        together = (members @ (members.T @ of_cores)).toarray() / draws
        return np.asarray(together.astype(np.float32)[self.of_row])


def new_clusters_of_appended(proposal: Proposal, outset: Outset, unused_id: int) -> Ints:
    """Labels for the appended rows whose proposed clusters hold hardly any earlier row."""
    drawn, count = proposal.membership.argmax(1), proposal.membership.shape[1]
    is_new = outset.appended & (outset.labels == ASIDE) & ~outset.placements.aside
    sizes, known = np.bincount(drawn, is_new, count), np.bincount(drawn, outset.labels >= 0, count)
    is_born = (2 * known < sizes) & (known * sizes.sum() < _MOST_OLD_ROWS * known.sum() * sizes)
    ids = np.full(count, ASIDE)
    ids[is_born] = with_new_ids(ids[is_born], sizes[is_born], unused_id)
    return np.where(is_new, ids[drawn], ASIDE)


def revised(
    labels: Ints, proposal: Proposal, outset: Outset, is_count_fixed: bool, unused_id: int
) -> Ints:
    """`labels`, with the changes that are due. New clusters get ids from `unused_id` on."""
    own, revision = without_later_rows(labels, outset), _Revision(labels, proposal, outset)
    ids = revision.match(own)
    is_free = revision.free_rows(ids)
    born, ended = _accepted(
        *revision.births_and_ends(ids, is_free), is_count_fixed and not outset.is_redraw
    )
    found = revision.moved(ids, is_free, born, ended, unused_id)
    return with_verdicts_kept(with_majorities_kept(own, found, outset.held, outset), outset)


class _Revision:
    """The proposal's clusters go by their columns. `ids` has each one's group, or else `ASIDE`."""

    def __init__(self, labels: Ints, proposal: Proposal, outset: Outset) -> None:
        self._labels, self._proposal, self._outset = labels, proposal, outset
        self._proposed: Ints = proposal.membership.argmax(1)
        self._margins = _margins(labels, outset, is_sampled=proposal.drawn is not None)

    def match(self, own: Ints) -> Ints:
        """`ids`, by the rows that are each group's `own`."""
        outset, live = self._outset, ~self._outset.placements.aside
        growing = _groups_of(outset.surprising[outset.surprising.together], self._labels)
        count = self._proposal.membership.shape[1]
        return matching_ids(self._proposed[live], count, own[live], outset.held, growing)

    def free_rows(self, ids: Ints) -> Bools:
        """No group of the user's ends, and one divides only where an answer has divided it."""
        outset, labels, placements = self._outset, self._labels, self._outset.placements
        divided = _groups_of(outset.surprising[~outset.surprising.together], labels)
        whole = outset.held - divided - _reopened(outset, labels)
        is_bound = placements.settled | (placements.is_pinned & ~placements.assigned)
        is_bound |= np.isin(labels, [*outset.held.difference(ids.tolist())])
        is_bound |= np.isin(labels, [*whole]) & (ids[self._proposed] == ASIDE)
        return np.asarray(~is_bound)

    def births_and_ends(
        self, ids: Ints, is_free: Bools
    ) -> tuple[dict[int, float], dict[int, float]]:
        """The evidence beyond the margin: for new clusters by column, and for ending ones by id.

        Each is judged whole, by how often the draws keep its rows with those that stay.
        """
        labels, proposed, column = self._labels, self._proposed, self._columns(ids)
        is_core = ~self._outset.placements.aside & (
            (ids[proposed] == labels) | (ids[proposed] == ASIDE)
        )
        affinity = self._proposal.affinity(np.flatnonzero(is_core))
        margins = self._margin(ids, proposed)
        rows = np.flatnonzero(is_free & (ids[proposed] == ASIDE))
        apart = 1 - 2 * affinity[rows, column[rows]] * (column[rows] != ASIDE)
        births = _mean_by(proposed[rows], (apart - margins[rows]).clip(-2, 2))
        rows = np.flatnonzero(is_free & (column == ASIDE) & (labels != ASIDE))
        together = 2 * affinity[rows, proposed[rows]] - 1
        return births, _mean_by(labels[rows], (together - margins[rows]).clip(-2, 2))

    def moved(
        self, ids: Ints, is_free: Bools, born: list[int], ended: list[int], unused_id: int
    ) -> Ints:
        """The labels, after these clusters are `born` or `ended`, and the sure rows move."""
        labels, membership, column = self._labels, self._proposal.membership, self._columns(ids)
        sizes, new_ids = np.bincount(self._proposed, is_free, len(ids)), ids.copy()
        new_ids[born] = with_new_ids(ids[born], sizes[born], unused_id)
        open_to = membership * (new_ids != ASIDE)
        for lock in self._outset.groups.locks:
            open_to[: lock.size, ids == lock.cluster] = 0
        rows, best = np.arange(len(labels)), open_to.argmax(1)
        gain = open_to[rows, best] - membership[rows, column] * (labels != ASIDE)
        is_unmatched = (column == ASIDE) & (labels != ASIDE)
        is_due = np.where(is_unmatched, np.isin(labels, ended), gain > self._margin(ids, best))
        is_due |= np.isin(best, born) & (best == self._proposed) & (self._margins[labels] < np.inf)
        found = np.where(open_to[rows, best] > 0, new_ids[best], ASIDE)
        return np.where(is_free & is_due, found, labels)

    def _columns(self, ids: Ints) -> Ints:
        """For each row, the column of its present group, or `ASIDE`."""
        column = np.full(len(self._margins), ASIDE)
        column[ids[ids != ASIDE]] = np.flatnonzero(ids != ASIDE)
        return np.asarray(column[self._labels])

    def _margin(self, ids: Ints, to: Ints) -> Floats:
        """For each row to go `to` that column. An answer about either cluster lowers it."""
        leaving = self._margins[self._labels]
        entering = np.where(ids == ASIDE, UNANSWERED, self._margins[ids])[to]
        least = np.minimum(leaving, entering)
        is_answered = (least <= ANSWERED) & (leaving < np.inf)
        return np.where(is_answered, least, np.maximum(leaving, entering))


def with_majorities_kept(
    before: Ints, after: Ints, groups: Collection[int], outset: Outset
) -> Ints:
    """`after`, in which each of `groups` has over half of its earlier rows: the surest stay."""
    after, is_free = after.copy(), ~outset.placements.is_pinned
    sizes = np.bincount(before - ASIDE)
    lost = np.bincount(before - ASIDE, after != before)
    for group in set(groups).intersection((np.flatnonzero(2 * lost >= sizes) + ASIDE).tolist()):
        leaving = np.flatnonzero((before == group) & (after != group) & is_free)
        needed = int(lost[group - ASIDE] - (sizes[group - ASIDE] - 1) // 2)
        after[leaving[np.argsort(-outset.sureness[leaving], kind="stable")[:needed]]] = group
    return after


def with_verdicts_kept(labels: Ints, outset: Outset) -> Ints:
    """Where `labels` would overturn a verdict, its rows stay, but for those that are pinned."""
    labels = labels.copy()
    for verdict in outset.placements.work.verdicts:
        if verdicts.holds(verdict, outset.labels) and not verdicts.holds(verdict, labels):
            rows, homes = verdicts.rows_and_groups(verdict, outset.groups)
            stays = (outset.labels[rows] == homes) & ~outset.placements.is_pinned[rows]
            labels[rows[stays]] = homes[stays]
    return labels


def without_later_rows(labels: Ints, outset: Outset) -> Ints:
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
