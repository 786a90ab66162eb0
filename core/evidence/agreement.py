"""Where several people have answered about one pair."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ..records import Answer, pair_of

_TOGETHER = ("must", "should")


def shared_verdicts(answers: Iterable[Answer]) -> list[list[Answer]]:
    """For each pair that two or more authors have decided, the last answer of each."""
    last: dict[tuple[int, int], dict[str | None, Answer]] = defaultdict(dict)
    for answer in answers:
        if answer.kind != "unsure":
            last[pair_of(answer)][answer.by] = answer
    return [[*each.values()] for each in last.values() if len(each) > 1]


def is_split(verdicts: Sequence[Answer]) -> bool:
    return 0 < _same(verdicts) < len(verdicts)


def krippendorff_alpha(pairs: Sequence[Sequence[Answer]]) -> float | None:
    """For the two values "same" and "different". None unless both have been given."""
    total, same = sum(map(len, pairs)), sum(map(_same, pairs))
    if not 0 < same < total:
        return None
    clashes = sum(_same(each) * (len(each) - _same(each)) / (len(each) - 1) for each in pairs)
    return 1 - (total - 1) * clashes / (same * (total - same))


def _same(verdicts: Sequence[Answer]) -> int:
    return sum(each.kind in _TOGETHER for each in verdicts)
