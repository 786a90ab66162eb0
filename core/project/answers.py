"""The answers about pairs: listing them, checking them, and choosing the next pairs to ask."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ..evidence.conflicts import find_conflicts
from ..grouping.posterior import current_belief
from ..questions.dealing import QuestionSource
from ..questions.pairs import choose_questions
from ..records import GroupQuestion, Question, RowPairs
from ..store.answer_log import Standing
from ..store.store import Store
from .assignments import likeliest_groups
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


def conflicts(store: Store, standing: Standing, newest: int | None = None) -> list[list[int]]:
    counted = standing.arrays[~standing.arrays.overruled_by(standing.fixes)]
    return find_conflicts(counted, store.settings(standing).clusters, newest)


def suspect_table(state: ProjectState) -> pd.DataFrame:
    chains, fixes = state.chains(standing := state.store.log.standing())
    answers = fixes.usable(standing.arrays)
    chances = pd.DataFrame({"id": answers.ids, "mistaken": 1 - current_belief(chains, answers)})
    table = answer_table(state).merge(chances, on="id")
    return table.iloc[np.argsort(-table["mistaken"], kind="stable")].reset_index(drop=True)


def question_source(state: ProjectState) -> QuestionSource:
    standing = state.store.log.standing()

    def rank(count: int, asked: RowPairs, in_hand: RowPairs, person: str | None) -> list[Question]:
        chains, fixes = state.chains(standing)
        return choose_questions(chains, standing.arrays, fixes, {*asked}, count, person, in_hand)

    def rank_rows(count: int, taken: Collection[int], person: str | None) -> list[GroupQuestion]:
        done = {*taken, *(row for each in standing.actions for row in each.rows.tolist())}
        rows = (
            int(row) for row in state.current().clustering.confidence.argsort() if row not in done
        )
        return [
            GroupQuestion(
                row, likeliest_groups(state, np.array([row])), "About 40 rows depend on this."
            )
            for row, _ in zip(rows, range(count))
        ]

    return QuestionSource(
        standing.records, standing.assignments, state.store.overlap(), rank, rank_rows
    )
