"""The questions about whole groups: what each shows, and what its answer does."""

from typing import Literal

import numpy as np

from ..errors import LinkwiseError
from ..grouping.regions import Regions
from ..grouping.splitting import split_off
from ..questions.whole_groups import GroupSet, Verdict, WholeQuestions, kind_of, name_of
from ..records import Ints
from ..store.answer_log import Write
from ..store.log_writer import Author, LogWriter
from ..store.standing import Standing
from ..store.versions import DRAFT
from . import fixes
from .state import CurrentVersion, ProjectState

Said = Literal["yes", "no", "unsure"]
_CHOICE = "judged"


def whole_questions(
    state: ProjectState, current: CurrentVersion, standing: Standing
) -> WholeQuestions:
    said = state.store.log.read(lambda replay: replay.choices.values(_CHOICE)).values()
    # A question comes back once the fix that answered it is withdrawn.
    standing_ids = {None, *(each.id for each in standing.fixes)}
    verdicts = [each for each in said if each["fix"] in standing_ids]
    return WholeQuestions(
        current.version.number,
        current.version.last_event,
        current.clustering.labels,
        lambda: state.borders(current),
        state.outset(standing),
        [Verdict(each["said"], each["sizes"], each["samples"]) for each in verdicts],
    )


def sides(state: ProjectState, version: int, groups: GroupSet) -> tuple[Ints, Ints]:
    """The rows of that version's two groups, or those that would stay and leave in a split."""
    current, versions = state.current(), state.store.versions
    if versions.entry(version).features_id != current.data.features_id:
        raise LinkwiseError("The project's data has changed since that was asked.")
    labels = versions.labels(version)
    members = [np.flatnonzero(labels == each) for each in sorted(groups)]
    if not 1 <= len(members) <= 2 or not all(map(len, members)) or min(groups) < 0:
        raise LinkwiseError(f"That is not a question about the groups of version {version}.")
    if kind_of(groups) == "merge":
        return members[0], members[1]
    asked_in = versions.entry(version).version if version == DRAFT else current.version
    regions = Regions.load(versions.clustering(asked_in).regions)  # a draft has its own
    leaving = split_off(members[0], regions, state.geometry(current).neighbours)
    return np.setdiff1d(members[0], leaving), leaving


def judge(state: ProjectState, version: int, groups: GroupSet, said: Said, author: Author) -> None:
    """One action. It is about the rows that were shown, wherever they are by now.

    A "yes" merges or splits them, and a "no" keeps them apart or whole.
    """
    shown, is_merge = sides(state, version, groups), kind_of(groups) == "merge"
    verdict = Verdict.on(said, shown if is_merge else [np.concatenate(shown)])
    since, about = state.store.versions.entry(version).version.last_event, name_of(version, groups)

    def plan(standing: Standing) -> Write:
        made = []
        if said != "unsure":
            planner = fixes.planner(state, standing)
            parts = planner.as_left_since(shown, sorted(groups), since)
            parts = [np.union1d(*parts)] if is_merge == (said == "yes") else parts
            ids = planner.continued_groups(parts)
            made = (
                planner.make_groups(parts, ids)[1]
                if said == "yes"
                else [planner.verdict(parts, ids)]
            )

        def write(log: LogWriter) -> None:
            events = [*map(log.give, made)]
            note = {"about": about, "fix": events[0] if said == "no" else None}
            log.choose({f"{_CHOICE}/{about}": verdict._asdict() | note})

        return write

    state.store.log.act_on_plan(author, plan)
