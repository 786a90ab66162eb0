"""Whether more answers are likely to help. It never sees a true label."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from .intervals import Interval

LEAST_ANSWERS = 50  # a small class can hide until then
_SHORT_RUN, _LONG_RUN = 25, 100
_STILL = 0.01  # a share of the rows
_SURE = 0.02
POOR = 0.9  # an audited measure is poor once its whole interval is below this
_MEANINGS = {
    "precision": "two rows of one cluster belong together",
    "recall": "two rows that belong together share a cluster",
}
_REMEDIES = {
    "precision": "split the clusters that hold several groups, or move the rows that do not belong",
    "recall": "merge the clusters that hold the same group",
}

Step = Literal["answer", "check", "spot-check", "stop"]
# For a number of answers: how many the nearest version at least that far back lacks, and the share
# of rows that have changed cluster since. None if there is no such version.
Change = Callable[[int], tuple[int, float] | None]


@dataclass(frozen=True)
class Advice:
    stop: bool  # more answers are unlikely to help
    reason: str
    doubt: float | None  # the share of rows whose cluster the suggested pairs could yet change
    recent_answers: int | None
    recently_moved: float | None  # the share of rows that those answers moved
    step: Step = "answer"  # what to do next
    checks_left: int | None = None  # about so many, until the target. None without a target.


class AuditFinding(NamedTuple):
    measure: Literal["precision", "recall"]
    interval: Interval


def advise(answers: int, doubt: float | None, change: Change) -> Advice:
    recent, long = change(_SHORT_RUN), change(_LONG_RUN)
    if recent is None:
        reason = f"It is too early to tell. That takes {_SHORT_RUN} answers after a refinement."
        return Advice(False, reason, doubt, None, None)
    moved = f"The last {recent[0]:,} answers and fixes moved {recent[1]:.1%} of the rows"
    open_share = "" if doubt is None else f", and about {doubt:.1%} are still in doubt"
    stop, reason = False, f"{moved}{open_share}."
    if answers < LEAST_ANSWERS:
        reason += f" A small group can go unnoticed until about {LEAST_ANSWERS} answers."
    elif recent[1] < _STILL and doubt is not None and doubt < _SURE:
        stop = True
    elif long is not None and max(recent[1], long[1]) < _STILL:
        stop = True
        reason = f"The last {long[0]:,} answers and fixes moved only {long[1]:.1%} of the rows."
    return Advice(stop, reason, doubt, *recent, step="stop" if stop else "answer")


def audit_finding(precision: Interval, recall: Interval) -> AuditFinding | None:
    """The measure that is more surely poor, if either is."""
    both = AuditFinding("precision", precision), AuditFinding("recall", recall)
    worse = min(both, key=lambda each: each.interval.high)
    return worse if worse.interval.high < POOR else None


def overruled(advice: Advice, finding: AuditFinding) -> Advice:
    """Clusters that have stopped changing may still be wrong, and only an audit shows that."""
    measure, interval = finding
    found = f"In the audit, {_MEANINGS[measure]} only {interval.estimate:.0%} of the time."
    step = "Suggested questions are unlikely to mend that, so" if advice.stop else "Answer more, or"
    reason = f"{found} {step} {_REMEDIES[measure]}."
    return replace(advice, stop=False, reason=reason, step="answer")
