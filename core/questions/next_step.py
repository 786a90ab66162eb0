"""What to do next in a project with named groups: answer, check, spot-check or stop."""

from dataclasses import dataclass, replace

from ..data.names import counted
from .checks_left import is_reached
from .intervals import Interval
from .spot_check import ENOUGH_VERDICTS
from .stopping import LEAST_ANSWERS, POOR, Advice, Step

_ANSWERS_A_GROUP = 2


@dataclass(frozen=True)
class Outlook:
    """Where the work stands."""

    accuracy: Interval
    checked: int  # verdicts
    wanted: int  # more of them, to finish the spot check
    due: int  # those of them that are for appended rows
    disputed: int  # verdicts that differ from a person's answer about the same row
    answered: int  # rows and pairs
    groups: int
    target: float | None
    checks_left: int | None

    @property
    def is_reached(self) -> bool:
        return self.target is not None and is_reached(self.target, self.accuracy)

    @property
    def is_early(self) -> bool:
        """Until then, questions that teach the model gain more than those that mend one row."""
        return self.answered < max(LEAST_ANSWERS, _ANSWERS_A_GROUP * self.groups)


def verdicts_needed(accuracy: Interval, checked: int, target: float | None) -> int:
    """In all. Whoever checks until the figure crosses a line stops early with a lucky sample."""
    is_narrowly_met = target is not None and is_reached(target, accuracy) and accuracy.low < target
    return (
        2 * ENOUGH_VERDICTS if is_narrowly_met and checked >= ENOUGH_VERDICTS else ENOUGH_VERDICTS
    )


def with_next_step(from_changes: Advice, outlook: Outlook) -> Advice:
    if outlook.target is None:
        step, reason = _without_target(from_changes, outlook)
        stop = from_changes.stop and step != "check"
    else:
        step, reason = _towards(outlook.target, outlook)
        stop = step == "stop"
    return replace(
        from_changes, stop=stop, reason=reason, step=step, checks_left=outlook.checks_left
    )


def _without_target(from_changes: Advice, outlook: Outlook) -> tuple[Step, str]:
    changes = from_changes.reason
    if outlook.is_early and not outlook.due:
        return from_changes.step, changes
    if outlook.wanted:
        why = _why_spot_check(outlook)
        return "spot-check", f"{changes} {why}" if from_changes.stop else why
    found = f"{changes} {_found(outlook.accuracy)}"
    if from_changes.stop and outlook.accuracy.high < POOR:
        return "check", f"{found} Checking the likeliest errors will raise that."
    return from_changes.step, found


def _towards(target: float, outlook: Outlook) -> tuple[Step, str]:
    goal = f"your target of {100 * target:g}%"
    if outlook.checks_left and outlook.is_early and not outlook.due:
        return "answer", f"The first answers teach the model most, so they lead fastest to {goal}."
    if outlook.wanted:
        return "spot-check", _why_spot_check(outlook)
    found = _found(outlook.accuracy)
    if outlook.disputed > round((1 - target) * outlook.checked, 6):
        return "check" if outlook.checks_left else "stop", (
            f"{found} Checks cannot reach {goal}, because {counted(outlook.disputed, 'verdict')} "
            "went against a person's answer about the same row. Make the groups' descriptions "
            "clearer, or lower the target."
        )
    if outlook.checks_left:
        checks = counted(outlook.checks_left, "check")
        return "check", f"{found} About {checks} should reach {goal}."
    if not outlook.is_reached:
        return "stop", f"{found} Every row has been checked."
    if outlook.accuracy.low < target:
        margin = "though the margin reaches below it. More verdicts would narrow the margin"
        return "stop", f"{found} That meets {goal}, {margin}."
    return "stop", f"{found} That meets {goal}, with the whole margin."


def _why_spot_check(outlook: Outlook) -> str:
    rows = counted(outlook.wanted, "more random row" if outlook.checked else "random row")
    if outlook.due:
        return f"The spot check does not cover the new rows yet. Label {rows} to top it up."
    if outlook.checked >= ENOUGH_VERDICTS:
        luck = "That meets your target, but the sample may be a lucky one."
        return f"{_found(outlook.accuracy)} {luck} Label {rows} to confirm it."
    return f"Only a spot check shows how many rows are really right. Label {rows} for it."


def _found(accuracy: Interval) -> str:
    estimate, low, high = accuracy
    return f"By the spot check, {estimate:.0%} are right, between {low:.0%} and {high:.0%}."
