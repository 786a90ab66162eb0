"""From the last version's labels to the next one's, under any method.

The steps are `follow` for a method's proposal, `learn`, `spread` and `settle`. Each changes
only what the news calls for, so with none every row stays where it is.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..evidence.assignments import UNKNOWN, AssignedRows, belief_and_error_rates
from ..records import ASIDE, Answers, Floats, Ints, ids_in
from .binding import bind
from .chances import Chances
from .copies import with_copies_following
from .descriptions import Descriptions
from .diffusion import Space
from .examples import Examples
from .fixed_count import parts_to_split_off
from .geometry import typical_rows
from .members import member_matrix
from .outset import Outset
from .pair_groups import PairGroups
from .regions import Regions
from .revision import (
    Proposal,
    new_clusters_of_appended,
    revised,
    with_majorities_kept,
    with_verdicts_kept,
)

_LEAD = 1.5  # of a row's own group over the next, in a membership that is made to agree with it
_PIN_WEIGHT = 100.0
_MOST_ROUNDS = 3
_CLEAR_LEAD = 0.05  # in chance, for a row to change its group
_TYPICAL_ROWS = 3  # that stand for a group of the user's in which they have placed no row


class Regrouping:
    def __init__(self, outset: Outset, space: Space, regions: Regions, count: int | None) -> None:
        self.outset, self._space, self._regions = outset, space, regions
        self._asked_count = count
        self._count = None if outset.groups.is_closed else count
        self.labels = outset.labels.copy()
        self.suggested, self.decided_at = outset.suggested.copy(), outset.decided_at.copy()
        self.chances: Chances | None = None
        self.belief: Floats = np.empty(0)  # that each line of `AssignedRows` is right
        self.error_rates: dict[int, float] = {}  # in assignments, by `person_code`
        self._pinned = outset.placements.pinned.group.copy()
        self._unused_id = outset.unused_id
        self._is_closed = False  # to the user's groups. That takes a wording or an example of each.
        self._changed: set[int] = set()  # the groups that the news has reached
        self._is_disturbed = outset.has_news_of_pairs or outset.is_redraw or outset.is_reworded

    @property
    def ids(self) -> Ints:
        return ids_in(self.labels)

    def place_appended(self, proposal: Proposal) -> None:
        """Appended rows found new clusters or join their neighbours'. No earlier row moves."""
        if self._count is None:
            found = new_clusters_of_appended(proposal, self.outset, self._unused_id)
            self._move(np.flatnonzero(found != ASIDE), found[found != ASIDE])
        self._fill()

    def follow(self, proposal: Proposal) -> None:
        found = revised(self.labels, proposal, self.outset, bool(self._count), self._unused_id)
        rows = np.flatnonzero(found != self.labels)
        if self.outset.is_news_slight:  # binding would only bring these back, which is slow
            firm = self.outset.answers[self.outset.answers.hard]
            rows = np.setdiff1d(rows, np.r_[firm.a, firm.b])
        self._changed |= {*self.labels[rows].tolist(), *found[rows].tolist()}
        self._move(rows, found[rows])
        self._fill()

    def learn(self, described: Descriptions) -> None:
        """Works out the `chances`, if the user has given any example or a codebook."""
        outset = self.outset
        self._fill()
        lines = AssignedRows.of(outset.placements)
        examples = Examples.assigned(lines)
        worded = [id for id in outset.groups.listed_ids if id in described.wordings]
        examples = replace(examples, listed=np.array(worded, np.int64))
        is_every_listed_known = np.isin(outset.groups.listed_ids, examples.ids).all()
        self._is_closed = outset.groups.is_closed and bool(is_every_listed_known)
        if self._regions.is_blurred:
            examples += self._examples_of_pairs()
        if not len(examples.ids):
            return
        parts = outset.parts(self.suggested, self.decided_at)
        # A row that has founded a group speaks for the cluster that it lies in.
        is_sole = np.bincount(parts - ASIDE)[parts[examples.rows] - ASIDE] == 1
        parts[examples.rows[is_sole]] = ASIDE
        parts = self._filled(parts)
        examples += self._typical_examples(parts, examples)

        def infer(examples: Examples) -> Chances:
            given = self._space, described, self._regions, parts
            return Chances.infer(*given, examples, self._is_closed)

        self.chances = infer(examples)
        chance = self.chances.foreseen_at(lines.rows, lines.groups, UNKNOWN)
        # A selection's strays vouch for each other, so its rows are also judged without it.
        is_selected = lines.in_force & (lines.sources == "selection")
        rest = examples[~np.isin(examples.rows, lines.rows[is_selected])]
        if is_selected.any() and len(rest.ids):
            rivalry = infer(rest).of_rivals(lines.rows[is_selected], lines.groups[is_selected])
            chance[is_selected] = np.minimum(chance[is_selected], 1 - rivalry)
        self.belief, self.error_rates = belief_and_error_rates(lines, chance)
        prevailing = lines.prevailing(self.error_rates)
        prevailing = prevailing[np.isin(lines.groups[prevailing], self.chances.ids)]
        prevailing = prevailing[~outset.placements.locked[lines.rows[prevailing]]]
        self._pinned[lines.rows[prevailing]] = lines.groups[prevailing]

    def spread(self) -> None:
        """In the groups that the news has reached, each row goes to its likeliest one."""
        outset, labels = self.outset, self.labels
        if self.chances is None:
            wanted = self._filled(outset.parts(self.suggested, self.decided_at))
        else:
            wanted = self._clearly_likeliest(self.chances)
        changed = [*(self._changed | outset.groups_with_news) - {ASIDE}]
        is_open = np.isin(labels, changed) | np.isin(wanted, changed)
        if outset.is_redraw:
            is_open = ~np.isin(outset.labels, [*outset.held])
        if self.chances is not None and self._is_closed:
            is_open |= ~np.isin(labels, self.chances.examples.ids)
        is_open |= outset.is_reworded
        is_open = (is_open | outset.appended) & ~outset.placements.settled & (self._pinned == ASIDE)
        wanted = np.where(is_open & (wanted != ASIDE), wanted, labels)
        wanted = np.where(self._pinned == ASIDE, wanted, self._pinned) if changed else wanted
        kept = outset.vouched - outset.groups_with_retractions
        wanted = with_majorities_kept(outset.labels, wanted, kept, outset)
        self.labels = with_verdicts_kept(wanted, outset)
        self._is_disturbed |= bool(changed)

    def settle(self, proposal: Callable[[], Proposal], answers: Answers, belief: Floats) -> None:
        """Make the pins, the count and the firm `answers` hold. Most often they do already."""
        for _ in range(_MOST_ROUNDS):
            self._fit_count()
            if not self._is_disturbed:
                return
            self.labels = np.where(self._pinned == ASIDE, self.labels, self._pinned)
            self._bind(proposal, answers, belief)
            self.labels = with_copies_following(self.labels, self._space.originals, self.outset)
            if self._count in (None, len(self.ids)):
                return
        self._fit_count()

    def membership(self, proposal: Callable[[], Proposal], labels: Ints | None = None) -> Floats:
        """`(rows, ids)`, in which each row's likeliest group is its label."""
        labels, ids = self.labels if labels is None else labels, self.ids
        rows = np.flatnonzero(np.isin(labels, ids))
        own = np.searchsorted(ids, labels[rows])
        source = self.chances.table if self.chances else proposal().membership
        overlap = member_matrix(labels, ids) @ np.square(source) + 1e-9
        membership = source @ (overlap / overlap.sum(0)).T.astype(np.float32) + 1e-9
        others = membership[rows]
        others[np.arange(len(rows)), own] = 0
        membership[rows, own] = np.maximum(membership[rows, own], _LEAD * others.max(1))
        return np.asarray(membership / membership.sum(1, keepdims=True))

    def count_notice(self) -> str | None:
        """Why the fixed number of clusters does not hold."""
        count = len(self.ids)
        if self._asked_count in (None, count):
            return None
        if self._count is None:
            return (
                f"There are {count:,} groups, and not {self._asked_count:,}: the codebook decides."
            )
        if count > self._count:
            return (
                f"There are {count:,} clusters, and not {self._count:,}. You have named, assigned "
                f"rows to, fixed or locked {len(self.outset.held):,} groups, and only you can end "
                "those. Merge some, or raise the number of clusters."
            )
        return (
            f"There are {count:,} clusters, and not {self._count:,}. No rows are left to make "
            "another: they are set aside, bound by your answers, or needed by your own groups."
        )

    def _examples_of_pairs(self) -> Examples:
        """A group that pairs have founded lasts as a cluster of its first row."""
        outset, labels = self.outset, self.labels
        if outset.has_news_of_pairs:
            news = outset.surprising + outset.withdrawn
            self._changed |= {*labels[news.a].tolist(), *labels[news.b].tolist()}
        loose = np.setdiff1d(*(np.r_[e.a, e.b] for e in (outset.withdrawn, outset.answers)))
        loose = loose[~np.isin(self.suggested[loose], [*outset.held])]
        self.suggested[loose] = ASIDE
        self.suggested[loose] = self._filled(self.suggested)[loose]
        if not len(outset.answers):
            return PairGroups().examples()
        unused_id = None if self._count or self._is_closed else self._unused_id
        found, ids = PairGroups.of(outset, labels, unused_id, self._space), self.ids
        for row, group in zip(found.rows, found.groups, strict=True):
            if group not in ids:
                ids = np.append(ids, group)
                self._move(np.array([row]), group)
            if self._changed and group != outset.labels[row]:
                self._changed |= {group, int(outset.labels[row])}
        examples, own = found.examples(), [*outset.held, *outset.groups.listed_ids]
        return examples[np.isin(examples.groups, own)] if self._is_closed else examples

    def _typical_examples(self, parts: Ints, examples: Examples) -> Examples:
        """Whoever names a cluster, or puts rows in it from elsewhere, takes it for a group."""
        from_within = examples.groups[parts[examples.rows] == examples.groups]
        wanted = self.outset.vouched | self.outset.held.difference(from_within.tolist())
        wanted -= {id for id in examples.listed.tolist() if self.outset.groups[id].is_from_list}
        free, points, found = parts.copy(), self._space.points, [examples.rows[:0]]
        free[examples.rows] = ASIDE
        for group in sorted(wanted - {*self.outset.groups.locked}):
            if len(rows := np.flatnonzero(free == group)):
                found.append(np.array(typical_rows(points, rows, _TYPICAL_ROWS)))
        rows = np.concatenate(found)
        return Examples.single(rows, parts[rows], 0)

    def _clearly_likeliest(self, chances: Chances) -> Ints:
        """The chances shift a little everywhere at each answer, and the labels should not."""
        table = np.where(chances.is_ended, np.float32(-0.5), chances.table)
        outset = self.outset
        if not (outset.is_redraw or outset.is_reworded or outset.groups_with_retractions):
            rows = np.flatnonzero(np.isin(self.labels, chances.ids))
            table[rows, np.searchsorted(chances.ids, self.labels[rows])] += _CLEAR_LEAD
        return self._likeliest(table, chances.ids)

    def _move(self, rows: Ints, to: Ints | int) -> None:
        """For good: in the clusters that later refinements build on too."""
        before = self.ids
        self.labels[rows] = self.suggested[rows] = to
        self.decided_at[rows] = self.outset.last_event
        self.suggested[np.isin(self.suggested, np.setdiff1d(before, self.labels))] = ASIDE
        self._unused_id = max(self._unused_id, int(self.labels.max()) + 1)

    def _fill(self) -> None:
        self.labels = self._filled(self.labels)
        is_blank = (self.suggested == ASIDE) & (self._pinned == ASIDE)
        is_blank &= self.outset.placements.claimed.event <= self.decided_at
        self.suggested[is_blank] = self.labels[is_blank]

    def _filled(self, labels: Ints) -> Ints:
        """Each row without a cluster takes that of the rows around it."""
        rows = np.flatnonzero((labels == ASIDE) & ~self.outset.placements.aside)
        if not len(rows) or not len(ids := ids_in(labels)):
            return labels
        labels = labels.copy()
        labels[rows] = self._likeliest(self._space.membership(labels, ids, rows), ids, rows)
        if (stranded := rows[labels[rows] == ASIDE]).size:  # every other cluster is locked
            labels[stranded], self._unused_id = self._unused_id, self._unused_id + 1
        return labels

    def _likeliest(self, chances: Floats, ids: Ints, rows: Ints | None = None) -> Ints:
        """Of the groups that each row may join. `ASIDE` if there is none."""
        rows = np.arange(len(chances)) if rows is None else rows
        chances = chances.copy() if self.outset.groups.locks else chances
        for lock in self.outset.groups.locks:
            chances[np.ix_(rows < lock.size, ids == lock.cluster)] = -1
        return np.where(chances.max(1) == -1, ASIDE, ids[chances.argmax(1)])

    def _fit_count(self) -> None:
        """Ends the smallest of the clusters that nobody has touched, or divides clusters."""
        if self._count is None:
            return
        held = self.outset.held.union(np.intersect1d(self.ids, self.outset.groups.listed_ids))
        locked = {*self.outset.groups.locked}
        ids, sizes = np.unique(self.labels[self.labels != ASIDE], return_counts=True)
        spare = [each for each in ids[np.argsort(sizes, kind="stable")] if each not in held]
        spare = spare[: len(spare) - (held <= locked)]  # the unlocked rows need somewhere to be
        if ending := spare[: max(len(ids) - self._count, 0)]:
            self._move(np.flatnonzero(np.isin(self.labels, ending)), ASIDE)
            self._fill()
        parts = parts_to_split_off(self.labels, self._regions, self.outset)
        for _, rows in zip(range(self._count - len(ids)), parts, strict=False):
            self._move(rows, self._unused_id)
        self._is_disturbed |= len(self.ids) != len(ids)

    def _bind(self, proposal: Callable[[], Proposal], answers: Answers, belief: Floats) -> None:
        """An answer that insists outranks the earlier pins of its own rows. No other does."""
        locked = self.outset.groups.locked
        in_lock, ids = np.isin(self.labels, locked), self.ids
        counted = answers.hard & (answers.insist | (belief >= 0.5))
        counted &= ~in_lock[answers.a] & ~in_lock[answers.b]
        answers, belief = answers[counted], belief[counted]
        if answers.hold_in(self.labels).all():
            return
        placements, is_open = self.outset.placements, ~np.isin(ids, locked)
        pinned_at = placements.pinned.event * (placements.sources != "assistant")
        weights = 1 + _PIN_WEIGHT * (pinned_at > 0) * (1 + pinned_at / (pinned_at.max() + 1))
        membership = self.membership(proposal)[:, is_open]
        rows = np.union1d(answers.a, answers.b)
        found = ids[is_open][bind(membership, answers, belief, weights)[rows]]
        insisted_at = np.zeros(len(self.labels), np.int64)
        for ends in (answers.a, answers.b):
            np.maximum.at(insisted_at, ends, answers.ids * answers.insist)
        may_move = insisted_at[rows] >= pinned_at[rows]
        self.labels[rows[may_move]] = found[may_move]
