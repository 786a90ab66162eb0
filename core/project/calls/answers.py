"""The calls that ask questions, and that store, list and take back answers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Unpack

import pandas as pd
from numpy.typing import ArrayLike

from ...data.options import ReadOptions, checked_options
from ...data.readers.any_source import Data, read_source
from ...docstrings import explained_by
from ...questions.dealing import questions_for
from ...records import AnswerKind, GroupQuestion, NewAnswer, Question
from ...store.answer_log import StepKind
from ...store.log_writer import Author
from .. import answering, answers, arguments, assignments, imports, steps
from ..glossary import GLOSSARY
from .base import Calls, count


@explained_by(GLOSSARY)
class AnswerCalls(Calls):
    def answer(
        self,
        a: int,
        b: int,
        kind: AnswerKind,
        *,
        by: str | None = None,
        key: str | None = None,
        insist: bool = True,
    ) -> int:
        """Say whether two rows belong together, and return the answer's id.

        A repeated `key` returns the first id.

        Args:
            insist: Whether a firm answer binds its rows. If not, the other evidence may outweigh
                it.
        """
        author, (a, b) = self._signed(by, key), arguments.pair(a, b, len(self))
        new = NewAnswer(a, b, arguments.kind(kind), author.by, bool(insist))
        return answering.answer(self._store.log, author, new)

    def change_answer(
        self, id: int, kind: AnswerKind, *, by: str | None = None, key: str | None = None
    ) -> int:
        """Replace an answer with another about the same pair, and return the new one's id.

        Args:
            id: The id of the answer to replace.
        """
        author = self._signed(by, key)
        return answering.change(self._store.log, author, arguments.event(id), arguments.kind(kind))

    def import_answers(
        self,
        data: Data,
        *,
        by: str | None = None,
        insist: bool = True,
        **reading: Unpack[ReadOptions],
    ) -> int:
        """Store a table's pairs and assignments, all or none. Return how many were new.

        Args:
            data: A DataFrame or a file's path. Pairs have the columns `a`, `b` and `kind`, and
                assignments have `group` and either `row` or `id`.
            by: The author of the lines that name none.
            insist: Whether a firm answer binds its rows. If not, the other evidence may outweigh
                it.
        """
        table = read_source(data, checked_options(reading))
        return imports.import_table(self._state, table, self._signed(by), bool(insist))

    def retract(self, id: int, *, by: str | None = None, key: str | None = None) -> None:
        """Withdraw an answer, an assignment or a fix. The log keeps both events.

        Args:
            id: The id that it got when it was stored.
        """
        answering.retract(self._store.log, self._signed(by, key), arguments.event(id))

    def undo(self, *, by: str | None = None, key: str | None = None) -> bool:
        """Take back the last action, of whatever kind. Return False if there was none.

        Args:
            by: The person whose last action it is. Without one, it is anyone's.
        """
        return self._step("undo", self._signed(by, key))

    def redo(self, *, by: str | None = None, key: str | None = None) -> bool:
        """Do again what was last undone. Return False if there was nothing to redo.

        Any other action of that person's ends the chance.

        Args:
            by: The person whose action it is. Without one, it is anyone's.
        """
        return self._step("redo", self._signed(by, key))

    def answers(self) -> pd.DataFrame:
        """Return the answers about pairs that are in force.

        The columns are `id`, `a`, `b`, `kind`, `by`, whether it `holds` in the current version,
        `at`, whether a fix has `overruled` it, and `insist`.
        """
        return answers.answer_table(self._state)

    def questions(self, n: int = 1, *, by: str | None = None) -> list[Question]:
        """Return the most useful pairs that this person has not answered, for `answer`.

        Each has `a`, `b`, a `reason`, and roughly how many `rows` depend on it.

        Args:
            by: The person who will answer. In a team, the share `overlap` of their questions are
                ones that another person has answered.
        """
        found = questions_for(
            self._person(by), count(n), answers.question_source(self._state), "pairs"
        )
        return [each for each in found if isinstance(each, Question)]

    def conflicts(self) -> list[list[int]]:
        """Return each contradiction, as the ids of answers, assignments and fixes that clash."""
        return answers.conflicts(self._state, self._store.log.standing())

    def suspects(self) -> pd.DataFrame:
        """Return the answers that count, with the chance that each is `mistaken`, highest first."""
        return answers.suspect_table(self._state)

    # Which group?

    def assign(
        self,
        rows: ArrayLike,
        group: int | str | Iterable[int | str],
        *,
        by: str | None = None,
        key: str | None = None,
    ) -> int:
        """Say which group a row is in, or each of several. Return one id, for `retract`.

        Args:
            group: A group's id or name, or a list with one for each row. A name that is not in use
                founds a group, and "Other" is for rows that fit none.
        """
        rows_of = arguments.rows_by_group(rows, group, len(self))
        source = arguments.source_of(group, rows_of)
        return assignments.assign(self._state, self._signed(by, key), rows_of, source=source)

    def assignments(self) -> pd.DataFrame:
        """Return a line for each assigned row.

        The columns are `id`, `row`, `group`, `by`, `at`, the chance that it is `mistaken`, the id
        of its `cluster`, and whether it was `labelled_by` a person, a selection, a column or an
        assistant.
        """
        return assignments.assignment_table(self._state)

    def group_questions(self, n: int = 1, *, by: str | None = None) -> list[GroupQuestion]:
        """Return the rows whose group is most worth knowing, for `assign`.

        Each has a `row`, a `reason`, and the ids of the clusters `offered`, the likeliest first.

        Args:
            by: The person who will answer. In a team, the share `overlap` of their questions are
                ones that another person has answered.
        """
        found = questions_for(
            self._person(by), count(n), answers.question_source(self._state), "rows"
        )
        return [each for each in found if isinstance(each, GroupQuestion)]

    def check_questions(self, n: int = 1, *, by: str | None = None) -> list[GroupQuestion]:
        """Return the rows that are most likely to be wrong, as `group_questions` gives them.

        A row's present group is offered first. Rows from a selection, a column or an assistant are
        among them, and those that a person has judged are not.

        Args:
            by: The person who will answer.
        """
        found = questions_for(
            self._person(by), count(n), answers.question_source(self._state), "checks"
        )
        return [each for each in found if isinstance(each, GroupQuestion)]

    def _step(self, step: StepKind, author: Author) -> bool:
        """In the app, people without a name count as one person."""
        is_anyone = author.by is None and not author.in_app
        return steps.take(self._store, step, author, ... if is_anyone else author.by)

    def _person(self, by: object) -> str | None:
        return self._store.log.person(arguments.person(by))
