"""Lists and checks the answers about pairs, and gives the questions to ask next."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from ..evidence.conflicts import find_conflicts
from ..evidence.placements import Placements
from ..grouping.posterior import current_belief
from ..questions.dealing import Ask, QuestionSource, Rank, Subjects
from ..questions.pairs import ranked_pairs
from ..questions.row_against_group import ranked_against_groups
from ..records import GroupQuestion, Question
from ..store.standing import Standing
from .batches import latest_rows
from .state import ProjectState


def answer_table(state: ProjectState) -> pd.DataFrame:
    standing, versions = state.store.log.standing(), state.store.versions
    version, answers = versions.sound(state.store.data().features_id), standing.arrays
    holds = answers.hold_in(versions.clustering(version).labels) if version else None
    return pd.DataFrame(
        {
            "id": answers.ids,
            "a": answers.a,
            "b": answers.b,
            "kind": answers.kinds,
            "by": pd.Series([record.by for record in standing.records], dtype=object),
            "holds": pd.array([None] * len(answers), "boolean") if holds is None else holds,
            "at": pd.to_datetime([record.at for record in standing.records], unit="s", utc=True),
            "overruled": answers.overruled_by(standing.fixes),
            "insist": answers.insist,
        }
    )


def conflicts(
    state: ProjectState,
    standing: Standing,
    newest: int | None = None,
    outweighed: Collection[int] = (),
) -> list[list[int]]:
    placements = Placements(standing.work, state.store.data(standing).rows)
    return find_conflicts(placements, state.store.settings(standing).clusters, newest, outweighed)


def suspect_table(state: ProjectState) -> pd.DataFrame:
    chains = state.chains(standing := state.store.log.standing())
    answers = state.outset(standing).placements.usable(standing.arrays)
    chances = pd.DataFrame({"id": answers.ids, "mistaken": 1 - current_belief(chains, answers)})
    table = answer_table(state).merge(chances, on="id")
    return table.iloc[np.argsort(-table["mistaken"], kind="stable")].reset_index(drop=True)


def question_source(state: ProjectState) -> QuestionSource:
    current, standing = state.current(), state.store.log.standing()

    def rank_pairs(
        taken: Subjects, in_hand: Subjects, person: str | None
    ) -> Iterator[tuple[float, Question]]:
        asked, held = ({each for each in of if isinstance(each, tuple)} for of in (taken, in_hand))
        outset = state.outset(standing)
        if current.clustering.regions["is_blurred"]:
            rows = state.row_questions(current)
            yield from ranked_against_groups(rows, outset, standing.work, asked, held)
        given = state.chains(standing), standing.arrays, outset.placements
        yield from ranked_pairs(*given, asked, person, sorted(held))

    def rank_rows(
        taken: Subjects, _in_hand: Subjects, person: str | None
    ) -> Iterator[tuple[float, GroupQuestion]]:
        rows, outset = _rows_among(taken), state.outset(standing)
        if np.any(standing.work.assigned.sources == "assistant"):
            for _, question in state.checks(current, standing).disputed(rows, person):
                yield np.inf, question
        yield from state.row_questions(current).ranked(outset, rows)

    def rank_checks(
        taken: Subjects, _in_hand: Subjects, _person: str | None, first_row: int = 0
    ) -> Iterator[tuple[float, GroupQuestion]]:
        return state.checks(current, standing).ranked(_rows_among(taken), first_row)

    def rank_batch(
        taken: Subjects, in_hand: Subjects, person: str | None
    ) -> Iterator[tuple[float, GroupQuestion]]:
        return rank_checks(taken, in_hand, person, latest_rows(state).start)

    def offered(row: int) -> list[int] | None:
        outset = state.outset(standing)
        is_open = not outset.placements.settled[row]
        return state.row_questions(current).offered([row], outset) if is_open else None

    ranks: dict[Ask, list[Rank]] = {
        "both": [rank_rows] if standing.groups.is_closed else [rank_rows, rank_pairs],
        "pairs": [rank_pairs],
        "rows": [rank_rows],
        "checks": [rank_checks],
        "batch": [rank_batch],
    }
    overlap = state.store.overlap()
    return QuestionSource(standing.records, standing.assignments, overlap, ranks, offered)


def _rows_among(subjects: Subjects) -> list[int]:
    return [each for each in subjects if isinstance(each, int)]
