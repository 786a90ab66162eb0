"""Where several people have answered about one pair, or assigned one row."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..records import Answer, Assignment, pair_of
from .groups import Groups

_TOGETHER = ("must", "should")


class Verdict(NamedTuple):
    id: int  # of the answer or assignment
    is_of_row: bool  # and not of a pair
    value: int  # the row's group; or for a pair, 1 for "same" and 0 for "different"


def shared_verdicts(opinions: Iterable[Answer | Assignment], groups: Groups) -> list[list[Verdict]]:
    """For each pair or row that two or more authors have decided, the last word of each."""
    last: dict[object, dict[str | None, Verdict]] = defaultdict(dict)
    for opinion in opinions:
        for subject, verdict in _verdicts(opinion, groups):
            last[subject][opinion.by] = verdict
    return [[*each.values()] for each in last.values() if len(each) > 1]


def is_split(verdicts: Sequence[Verdict]) -> bool:
    return len({each.value for each in verdicts}) > 1


def krippendorff_alpha(subjects: Sequence[Sequence[Verdict]]) -> float | None:
    """One minus the clashes seen over those that chance would give. None if chance gives none.

    Pairs and rows have different values, so chance is reckoned for each kind alone.
    """
    by_kind: dict[bool, list[Verdict]] = defaultdict(list)
    for verdicts in subjects:
        by_kind[verdicts[0].is_of_row] += verdicts
    expected = sum(map(_clashes, by_kind.values()))
    return 1 - sum(map(_clashes, subjects)) / expected if expected else None


def _clashes(verdicts: Sequence[Verdict]) -> float:
    """The sum over the verdicts of the share of the others that differ from it."""
    total, counts = len(verdicts), Counter(each.value for each in verdicts).values()
    return (total**2 - sum(count**2 for count in counts)) / (total - 1)


def _verdicts(opinion: Answer | Assignment, groups: Groups) -> Iterator[tuple[object, Verdict]]:
    if isinstance(opinion, Answer) and opinion.kind != "unsure":
        yield pair_of(opinion), Verdict(opinion.id, False, opinion.kind in _TOGETHER)
    elif isinstance(opinion, Assignment) and opinion.is_decided:
        verdict = Verdict(opinion.id, True, groups.heir(opinion.cluster))
        yield from ((row, verdict) for row in opinion.rows.tolist())
