"""Says in plain words how a report's rows were labelled, and how that was checked."""

from collections.abc import Iterator, Sequence

from ..names import counted
from .report_contents import Estimate, Labellers, Labelling, Report, SpotCheck

_MOST_NAMES = 4
_MOST_CONFUSIONS = 2


def how_labelled(report: Report) -> str:
    labelling = report.labelling
    placed = _about_placed(labelling, has_spot_check=report.spot_check is not None)
    return " ".join([*_about_codebook(labelling), *placed, *_about_model(labelling)])


def how_checked(report: Report) -> str:
    if report.spot_check and report.accuracy:
        return " ".join(_about_spot_check(report.spot_check, report.accuracy))
    if report.audit:
        return f"The groups were checked on {counted(report.audit.pairs, 'random pair')} of rows."
    unchecked = "Nobody has checked the labels on a random sample."
    if report.accuracy is None:
        return unchecked
    return (
        f"{unchecked} Linkwise's own estimate is that about {whole_percent(report.accuracy.share)} "
        "of them are right, and that may be too high."
    )


def whole_percent(share: float) -> str:
    """Rounding must not claim that no row is wrong."""
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def _about_codebook(labelling: Labelling) -> Iterator[str]:
    groups = counted(labelling.listed, "group")
    if labelling.is_closed:
        yield f"The rows were sorted into a codebook of {groups}."
    elif labelling.listed:
        yield f"The work began from a codebook of {groups}, and further groups were allowed."


def _about_placed(labelling: Labelling, has_spot_check: bool) -> Iterator[str]:
    placed = labelling.placed
    if by := placed.get("person"):
        yield f"{_were(by)} judged one by one, by {_people(by.names)}."
        if has_spot_check:
            yield "That includes the rows of the check below."
    if by := placed.get("selection"):
        yield f"{_were(by)} placed in bulk, as from a search, by {_people(by.names)}."
    if by := placed.get("column"):
        yield f"{_were(by)} labelled already, in the data's {_listed(by.names) or 'own column'}."
    if by := placed.get("assistant"):
        named = f" ({names})" if (names := _listed(by.names)) else ""
        yield f"{_were(by)} model-labelled by an AI assistant{named}, and not by a person."


def _about_model(labelling: Labelling) -> Iterator[str]:
    if not (rows := labelling.by_model):
        return
    which = f"the other {counted(rows, 'row')}" if labelling.placed else f"all {rows:,} rows"
    lessons = []
    if labelling.taught:
        lessons.append("the rows that were placed")
    if labelling.pairs:
        lessons.append(f"{counted(labelling.pairs, 'answer')} about pairs of rows")
    if labelling.listed:
        lessons.append("the codebook")
    if lessons and labelling.learns:
        yield f"Linkwise's own model labelled {which}, and learned to do so from {_and(lessons)}."
    else:
        yield f"Linkwise's own model grouped {which} by their likeness alone."


def _about_spot_check(check: SpotCheck, accuracy: Estimate) -> Iterator[str]:
    assert accuracy.low is not None and accuracy.high is not None
    skipped = f", and skipped {check.skipped:,} more" if check.skipped else ""
    yield (
        f"As a check, {_people(check.judges)} judged {counted(check.checked, 'random row')} "
        f"without seeing the labels{skipped}. By that sample, "
        f"{whole_percent(accuracy.share)} of all the labels are right, and with 95% confidence "
        f"between {accuracy.low:.0%} and {accuracy.high:.0%}."
    )
    if check.due:
        yield (
            f"The sample still lacks {counted(check.due, 'row')} of those that were added later, "
            "which widens the margins."
        )
    repeated = [each for each in check.confusions if each[2] > 1][:_MOST_CONFUSIONS]
    mistakes = [
        f"“{label}” where “{verdict}” was right ({rows} rows)" for label, verdict, rows in repeated
    ]
    if mistakes:
        subject = "mistakes were" if len(mistakes) > 1 else "mistake was"
        yield f"The commonest {subject} {_and(mistakes)}."
    yield (
        "“Right” means agreeing with that check. The margins allow for wrong labels, and not for "
        "how the rows were collected."
    )


def _were(by: Labellers) -> str:
    return f"{counted(by.rows, 'row')} {'was' if by.rows == 1 else 'were'}"


def _people(names: Sequence[str | None]) -> str:
    if not any(names):
        return "a person"
    return _listed([name or "someone unnamed" for name in names])


def _listed(names: Sequence[str | None]) -> str:
    given = [name for name in names if name]
    if len(given) > _MOST_NAMES + 1:
        given = [*given[:_MOST_NAMES], f"{len(given) - _MOST_NAMES} others"]
    return _and(given)


def _and(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
