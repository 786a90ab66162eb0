"""Answers that are simulated from the true labels, for experiments, benchmarks and tests."""

from typing import TYPE_CHECKING

import numpy as np

from ..records import AnswerKind, Answers, Ints

if TYPE_CHECKING:
    from ..project.project import Project

AUTHOR = "simulated"


class SimulatedAnswerer:
    """Knows each row's true class, and gets each answer wrong with the chance `wrong`."""

    def __init__(
        self, truth: Ints, wrong: float = 0.0, seed: int | np.random.Generator = 0
    ) -> None:
        self._truth, self._wrong, self._rng = truth, wrong, np.random.default_rng(seed)

    def kind(self, a: int, b: int) -> AnswerKind:
        """A firm answer, or "unsure" if either row has no true label."""
        if min(self._truth[a], self._truth[b]) < 0:
            return "unsure"
        is_same = (self._truth[a] == self._truth[b]) != (self._rng.random() < self._wrong)
        return "must" if is_same else "cannot"

    def answer_next(self, project: "Project") -> bool:
        """Answer the pair that the project suggests. False if none is left."""
        for question in (asked := project.questions(by=AUTHOR)):
            project.answer(question.a, question.b, self.kind(question.a, question.b), by=AUTHOR)
        return bool(asked)

    def answer_random_pairs(self, count: int, seed: int) -> Answers:
        """On `count` pairs of different rows that have a true label."""
        rows, rng = np.flatnonzero(self._truth >= 0), np.random.default_rng([seed, count])
        first = rng.integers(len(rows), size=count)
        second = (first + rng.integers(1, len(rows), size=count)) % len(rows)
        pairs = zip(rows[first].tolist(), rows[second].tolist(), strict=True)
        return Answers.of((id, a, b, self.kind(a, b)) for id, (a, b) in enumerate(pairs))
