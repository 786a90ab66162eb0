"""Which rows an assistant may read, which it reads first, and storing its answers."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

import numpy as np

from ..records import ASIDE, Assignment, Bools, person_code
from ..store.answer_log import Write
from ..store.log_writer import Author, LogWriter
from ..store.standing import Standing
from . import assignments
from .briefing import offered_groups
from .state import ProjectState


def open_rows(state: ProjectState, by: str) -> Bools:
    """Nobody has placed them, and neither a person nor this assistant has passed them over."""
    standing = state.store.log.standing()
    placements, lines = state.outset(standing).placements, standing.work.assigned
    is_open = ~(placements.settled | placements.is_pinned | state.store.data(standing).blank)
    counts = (lines.sources != "assistant") | (lines.people == person_code(by))
    is_open[lines.rows[counts]] = False
    return np.asarray(is_open)


def most_worth_knowing(state: ProjectState, is_open: Bools, count: int) -> list[int]:
    """In the user's groups, the least certain rows. A cluster that is none of those needs central
    ones, as Review would ask, since its confidence says nothing of which group it is.
    """
    current, outset = state.current(), state.outset(state.store.log.standing())
    is_named = np.isin(outset.labels, [each.id for each in offered_groups(state).values()])
    is_unnamed = is_open & ~is_named
    wanted = math.ceil(count * is_unnamed.sum() / max(is_open.sum(), 1))
    questions = state.row_questions(current).ranked(outset, np.flatnonzero(~is_unnamed).tolist())
    central = [question.row for _, question in islice(questions, wanted)]
    checks = state.checks(current, state.store.log.standing())
    doubtful = np.flatnonzero(is_open & is_named)
    doubtful = doubtful[np.argsort(-checks.wrong[doubtful], kind="stable")]
    return [*central, *islice(checks.spread_out(doubtful), count - len(central))]


def store_answers(state: ProjectState, by: str, group_of: Mapping[int, int]) -> int:
    """One action. `ASIDE` stands for unsure. Returns how many rows it has assigned."""
    new: list[Assignment] = []

    def plan(standing: Standing) -> Write:
        """People may have answered, locked or merged while it was reading."""
        is_open, rows_of = open_rows(state, by), dict[int, list[int]]()
        usable = {each.id for each in offered_groups(state).values() if not each.lock}
        for row, given in sorted(group_of.items()):
            id = standing.groups.heir(given)
            if row < len(is_open) and is_open[row]:
                rows_of.setdefault(id if id in usable else ASIDE, []).append(row)
        new.clear()
        if unsure := rows_of.pop(ASIDE, None):
            new.append(Assignment(np.array(unsure), ASIDE, len(is_open)))
        taken = {*rows_of}
        for id, rows in rows_of.items():
            new.append(assignments.planned(state, np.array(rows), id, standing, taken))
            taken.add(new[-1].cluster)
        return write

    def write(log: LogWriter) -> None:
        if len(new) > 1:
            log.append("assign")
        for each in new:
            log.give(replace(each, source="assistant"))

    if group_of:
        state.store.log.act_on_plan(Author(by), plan, "assign")
    return sum(len(each.rows) for each in new if each.is_decided)
