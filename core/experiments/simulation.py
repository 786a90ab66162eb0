"""Answers that are simulated from the true labels, for experiments, benchmarks and tests."""

from collections.abc import Sequence

import numpy as np

from ..project.assignments import pass_over
from ..project.project import Project
from ..records import AnswerKind, Answers, GroupQuestion, Ints
from ..store.log_writer import Author

AUTHOR = "simulated"
_NO_CLASS = -1


class SimulatedAnswerer:
    """Knows each row's true class, and gets each answer wrong with the chance `wrong`.

    It calls the classes by `names`, or else "class 0" and so on.
    """

    def __init__(
        self,
        truth: Ints,
        wrong: float = 0.0,
        seed: int | np.random.Generator = 0,
        names: Sequence[str] = (),
    ) -> None:
        self._truth, self._wrong, self._rng = truth, wrong, np.random.default_rng(seed)
        self._names = [*names] or [f"class {code}" for code in range(truth.max() + 1)]
        self._class_named = {name.casefold(): code for code, name in enumerate(self._names)}

    def kind(self, a: int, b: int) -> AnswerKind:
        """A firm answer, or "unsure" if either row has no true label."""
        if min(self._truth[a], self._truth[b]) < 0:
            return "unsure"
        is_same = (self._truth[a] == self._truth[b]) != (self._rng.random() < self._wrong)
        return "must" if is_same else "cannot"

    def answer_next(self, project: Project) -> bool:
        """Answer the pair that the project suggests. False if none is left."""
        for question in (asked := project.questions(by=AUTHOR)):
            project.answer(question.a, question.b, self.kind(question.a, question.b), by=AUTHOR)
        return bool(asked)

    def assign_next(self, project: Project) -> bool:
        """Name the group of the row that the project suggests. False if none is left."""
        for question in (asked := project.group_questions(by=AUTHOR)):
            self.assign(project, question)
        return bool(asked)

    def assign(self, project: Project, question: GroupQuestion) -> int:
        """Name the row's class, or by mistake the likeliest other one. Returns the effort.

        That is 1 if the group is offered first, 2 if it is offered at all, and 3 if it is typed.
        """
        own = int(self._truth[question.row])
        if own < 0:
            pass_over(project._state, Author(AUTHOR), question.row)
            return 1
        offered = self._classes_of(project, question.offered)
        said = own
        if self._rng.random() < self._wrong:
            others = [each for each in offered if each not in (own, _NO_CLASS)]
            said = others[0] if others else self._another_class(own)
        project.assign(question.row, self._names[said], by=AUTHOR)
        return 1 if offered[:1] == [own] else 2 if own in offered else 3

    def answer_random_pairs(self, count: int, seed: int) -> Answers:
        """On `count` pairs of different rows that have a true label."""
        rows, rng = np.flatnonzero(self._truth >= 0), np.random.default_rng([seed, count])
        first = rng.integers(len(rows), size=count)
        second = (first + rng.integers(1, len(rows), size=count)) % len(rows)
        pairs = zip(rows[first].tolist(), rows[second].tolist(), strict=True)
        return Answers.of((id, a, b, self.kind(a, b)) for id, (a, b) in enumerate(pairs))

    def _classes_of(self, project: Project, clusters: Sequence[int]) -> list[int]:
        """The class whose name each bears, or else its commonest, if that has no group yet."""
        labels = project.labels()
        named = {
            cluster: self._class_named[name.casefold()]
            for cluster, name in project._state.groups().names.items()
            if name.casefold() in self._class_named
        }

        def commonest(cluster: int) -> int:
            classes = self._truth[(labels == cluster) & (self._truth >= 0)]
            found = int(np.bincount(classes).argmax()) if len(classes) else _NO_CLASS
            return _NO_CLASS if found in named.values() else found

        return [named[each] if each in named else commonest(each) for each in clusters]

    def _another_class(self, own: int) -> int:
        others = np.setdiff1d(self._truth, [own, _NO_CLASS])
        return int(self._rng.choice(others)) if len(others) else own
