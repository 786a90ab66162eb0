"""Chooses the questions about whole groups: "Are these two one group?" and "Is this two things?".

Each is about a border with two sides. The data gives the odds that the sides are one group, and
all that people have said about them shifts those odds.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Literal, NamedTuple, Self

import numpy as np
from scipy.special import expit

from ..grouping.borders import Border, Borders
from ..grouping.outset import Outset
from ..records import ASIDE, Fix, Ints, Question
from .reasons import rows_at_stake

Kind = Literal["merge", "split"]
GroupSet = frozenset[int]

# Log odds that two sides are one group.
_A_SAME, _A_DIFFERENT = 2.0, -1.5  # for each answer about a pair across the border
_AN_ASSIGNMENT = 2.0
_NAMED_APART = -6.0
_SHAPED = 3.0  # the user has made this very border, or taken it away
_MISTAKES = 0.1  # the share of verdicts that is taken to be wrong
_USUAL_VERDICTS = 1.5  # of each sort, before there are any
_KEPT_APART = -1.0  # the refinement has weighed these two already
# The share of the smaller side that a right "yes" puts right and that questions about rows would
# not soon mend anyway, and the share that a wrong one puts wrong.
_MENDED: dict[Kind, float] = {"merge": 0.5, "split": 0.35}
_HARMED = 0.6
# Sizes in mean groups. A side under this one is more often a piece of some other class.
_A_CLASS_OF_ITS_OWN = 0.7
# The first rows seem worth much, yet they only name clusters, so a large gain comes before them.
# Later rows would mend much the same, and are only put off. So what counts as large grows with
# each verdict, and with the share of the groups that have had an assignment.
_LARGE_GAINS, _MANY_VERDICTS = (0.09, 0.25), 15
_AHEAD = 10.0
_SCALE = 3.0  # puts any lesser gain on the scale of a pair's worth. The benchmark set these.
# A verdict holds while most of a sample of each group is still together, and has not grown much.
_KEPT_ROWS, _MOSTLY, _MOST_GROWTH = 24, 0.7, 1.5
_UNCHANGED = 0.85  # the share of a group's rows that are the version's, for it to be asked about


@dataclass(frozen=True)
class WholeQuestion:
    groups: GroupSet  # the two to merge, or the one to split
    version: int  # whose clusters they are
    reason: str


def kind_of(groups: Collection[int]) -> Kind:
    return "merge" if len(groups) == 2 else "split"


def name_of(version: int, groups: GroupSet) -> str:
    """Such as "12-merge-3-7"."""
    return "-".join(map(str, [version, kind_of(groups), *sorted(groups)]))


class Verdict(NamedTuple):
    """What someone said, with enough of each group to know it again under any id."""

    said: str  # yes, no or unsure
    sizes: list[int]
    samples: list[list[int]]

    @classmethod
    def on(cls, said: str, groups: Sequence[Ints]) -> Self:
        rng = np.random.default_rng(0)
        samples = [sorted(rng.permutation(rows)[:_KEPT_ROWS].tolist()) for rows in groups]
        return cls(said, [*map(len, groups)], samples)

    def groups_in(self, labels: Ints, sizes: Ints) -> GroupSet | None:
        """The groups that it is about now, unless one of them has really changed."""
        found = set()
        for size, sample in zip(self.sizes, self.samples, strict=True):
            homes = Counter(labels[[row for row in sample if row < len(labels)]].tolist())
            home, count = max(homes.items(), key=lambda each: each[1], default=(ASIDE, 0))
            if count < _MOSTLY * len(sample) or sizes[home - ASIDE] > _MOST_GROWTH * size:
                return None
            found.add(home)
        return frozenset(found) if len(found) == len(self.sizes) else None


@dataclass(frozen=True, eq=False)
class WholeQuestions:
    """Those of one version, as all the work since leaves them."""

    version: int
    last_event: int  # that the version has taken in
    labels: Ints  # the version's
    borders: Callable[[], Borders]  # slow at first
    outset: Outset
    verdicts: Sequence[Verdict]

    def ranked(self) -> Iterator[tuple[float, WholeQuestion]]:
        """The best first, each after its worth. That is negative if a "yes" is likely a slip."""
        likely = self.borders().likely
        raised = (each for each in {*self._joined, *self._crossings} if each not in likely)
        borders = [each for each in likely.values() if self.is_open(each.groups)]
        borders += map(self.borders().between, sorted(filter(self.is_open, raised), key=sorted))
        worths = [(self._worth(each), each) for each in borders]
        for worth, border in sorted(worths, key=lambda each: -each[0]):
            yield worth, self._question(border)

    def is_open(self, groups: GroupSet) -> bool:
        """Whether it can be asked: nobody has judged or reshaped them, and a "yes" can be done."""
        is_possible = len(groups) == 1 or self._count > 2
        return is_possible and groups <= self._askable and groups not in self._judged

    def in_place_of(self, pair: Question) -> Question | WholeQuestion | None:
        """A pair that decides about two whole groups is asked only until it has had one "same".

        A merge would take two or three such answers, where one question about the groups will do.
        """
        groups = frozenset(self.outset.labels[[pair.a, pair.b]].tolist())
        if len(groups) < 2 or 2 * pair.rows < min(self._sizes[each - ASIDE] for each in groups):
            return pair
        if groups in self._judged:
            return None
        is_due = groups in self._joined and self.is_open(groups)
        return self._question(self.borders().between(groups)) if is_due else pair

    def _question(self, border: Border) -> WholeQuestion:
        return WholeQuestion(border.groups, self.version, rows_at_stake(border.smaller))

    def _worth(self, border: Border) -> float:
        """From the share of all rows that its answer is expected to put right."""
        kind, odds = kind_of(border.groups), border.log_odds + self._by_pairs(border)
        odds += self._for_merging(border.groups) if kind == "merge" else self._for_staying(border)
        yes = float(expit((odds if kind == "merge" else -odds) + self._by_verdicts[kind]))
        share, count = border.smaller / len(self.labels), self._count
        of_its_own = min(share * count / _A_CLASS_OF_ITS_OWN, 1) if kind == "split" else 1
        mended, harmed = (1 - _MISTAKES) * _MENDED[kind] * of_its_own, _MISTAKES * _HARMED
        gain = share * (yes * mended - (1 - yes) * harmed)
        done = len(self.verdicts) / _MANY_VERDICTS + self._assigned_groups / count
        is_large = gain * count >= np.interp(done, (0, 1), _LARGE_GAINS)
        return _SCALE * gain + _AHEAD * bool(is_large)

    def _by_pairs(self, border: Border) -> float:
        answers, sides = self.outset.answers, border.sides
        if kind_of(border.groups) == "merge":
            same, different = (self._pairs[border.groups, each] for each in (True, False))
        else:
            a, b = ([np.isin(ends, side) for side in sides] for ends in (answers.a, answers.b))
            across = answers.together[(a[0] & b[1]) | (a[1] & b[0])]
            same, different = int(across.sum()), int((~across).sum())
        return _A_SAME * same + _A_DIFFERENT * different

    def _for_merging(self, groups: GroupSet) -> float:
        """Log odds, from what was assigned, named and split."""
        own = min(self._placed[each, each] for each in groups)
        odds = _KEPT_APART + _AN_ASSIGNMENT * (self._crossings[groups] - own)
        odds += _NAMED_APART * all(self.outset.groups[each].name for each in groups)
        return odds - _SHAPED * (groups in self._split_apart)

    def _for_staying(self, border: Border) -> float:
        """Log odds against a split, from the rows pinned on both sides and from earlier merges."""
        odds = _AN_ASSIGNMENT * min(
            int(self.outset.placements.is_pinned[side].sum()) for side in border.sides
        )
        for merge in (each for each in self._fixes if each.joins):
            if self.outset.groups.heir(merge.cluster) in border.groups:
                shares = [np.isin(side, merge.rows).mean() for side in border.sides]
                odds += _SHAPED * bool(np.ptp(shares) > _MOSTLY)
        return odds

    @cached_property
    def _by_verdicts(self) -> dict[Kind, float]:
        """Log odds of a "yes". They fall for people who keep declining, whatever their reason."""
        counts = Counter((kind_of(each.sizes), each.said == "yes") for each in self.verdicts)
        odds = {
            key: np.log(counts[key] + _USUAL_VERDICTS) for key in product(_MENDED, [True, False])
        }
        return {kind: min(odds[kind, True] - odds[kind, False], 0) for kind in _MENDED}

    @cached_property
    def _count(self) -> int:
        return len({*self.outset.ids.tolist()} - {self.outset.groups.other})

    @cached_property
    def _assigned_groups(self) -> int:
        return sum(each.is_assigned for each in self.outset.groups)

    @property
    def _fixes(self) -> Sequence[Fix]:
        return self.outset.placements.work.fixes

    @cached_property
    def _sizes(self) -> Ints:
        return np.bincount(self.outset.labels - ASIDE)

    @cached_property
    def _askable(self) -> set[int]:
        """A group that a fix has changed since the version waits for the next one."""
        now = self.outset.labels - ASIDE
        waiting = {each.id for each in self.outset.groups if each.is_other or each.lock}
        for fix in self._fixes:
            if fix.id > self.last_event and (fix.joins or fix.divides):
                waiting |= {fix.cluster, fix.source}
        then, width = self.labels - ASIDE, len(self._sizes)
        kept = np.bincount(now, now == then, width)
        most = np.maximum(self._sizes, np.bincount(then, minlength=width)[:width])
        return {*(np.flatnonzero(kept > _UNCHANGED * most) + ASIDE).tolist()} - waiting - {ASIDE}

    @cached_property
    def _judged(self) -> set[GroupSet | None]:
        declined = (each for each in self.verdicts if each.said != "yes")
        return {each.groups_in(self.outset.labels, self._sizes) for each in declined}

    @cached_property
    def _pairs(self) -> Counter[tuple[GroupSet, bool]]:
        """The answers by their rows' groups, and by whether they say "same"."""
        answers, labels = self.outset.answers, self.outset.labels
        ends = np.c_[labels[answers.a], labels[answers.b]].tolist()
        return Counter(zip(map(frozenset, ends), answers.together.tolist(), strict=True))

    @cached_property
    def _joined(self) -> set[GroupSet]:
        """Each two groups between which someone has said "same"."""
        return {groups for groups, is_same in self._pairs if is_same and len(groups) == 2}

    @cached_property
    def _placed(self) -> Counter[tuple[int, int]]:
        """The pinned rows, by the cluster that they lay in and the group that they were put in."""
        outset, rows = self.outset, np.flatnonzero(self.outset.placements.is_pinned)
        parts = outset.parts(outset.suggested, outset.decided_at)[rows].tolist()
        return Counter(zip(parts, outset.placements.pinned.group[rows].tolist(), strict=True))

    @cached_property
    def _crossings(self) -> Counter[GroupSet]:
        """Rows taken from a group that keeps most of its rows, and so ends only by a merge."""
        found: Counter[GroupSet] = Counter()
        for (part, group), count in self._placed.items():
            if part != group and part in self.outset.vouched:
                found[frozenset([part, group])] += count
        return found

    @cached_property
    def _split_apart(self) -> set[GroupSet]:
        splits = ((each.cluster, each.source) for each in self._fixes if each.divides)
        return {frozenset(map(self.outset.groups.heir, ids)) for ids in splits}
