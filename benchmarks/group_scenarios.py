"""Pairs, "which group?" and Review's mix of the two, played with no count through `Project`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from time import perf_counter

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from linkwise import Project
from linkwise.core.experiments.simulation import AUTHOR, SimulatedAnswerer
from linkwise.core.metrics import accuracy
from linkwise.core.project.answers import question_source
from linkwise.core.questions.dealing import Ask, Dealer
from linkwise.core.records import GroupQuestion, Question

from .scenarios import Point, Truth

BATCH = 25


@dataclass(frozen=True)
class GroupScenario:
    """It goes on until it has given both the answers and the effort."""

    ask: Ask
    answers: int = 0
    effort: int = 0
    wrong: float = 0.0
    batch: int = BATCH  # answers between refinements


GROUP_SCENARIOS = {
    "pairs": GroupScenario("pairs", answers=100),
    "rows": GroupScenario("rows", answers=300),
    "rows-tenth-wrong": GroupScenario("rows", answers=300, wrong=0.1),
    "rows-100": GroupScenario("rows", answers=100),
    "rows-one-by-one": GroupScenario("rows", answers=100, batch=1),
    "mix": GroupScenario("both", effort=600),
    "pairs-long": GroupScenario("pairs", effort=600),
    "rows-long": GroupScenario("rows", answers=300, effort=600),
}
# Each begins with the very answers of the shorter one, and so can stand in for it.
LONG = {"pairs-long": "pairs", "rows-long": "rows"}


def play_groups(
    project: Project, truth: Truth, scenario: GroupScenario, seed: int, names: Sequence[str] = ()
) -> list[Point]:
    """A point at the start, and one after each refinement. `project` has a first version."""
    answerer = SimulatedAnswerer(truth, scenario.wrong, seed, names)
    ask = _asker(project, scenario.ask)
    labels, answers, assigned, effort = project.labels(), 0, 0, 0
    curve = [point(truth, labels, 0, 0)]
    while answers < scenario.answers or effort < scenario.effort:
        waits = []
        for _ in range(scenario.batch):
            began = perf_counter()
            if not (questions := ask()):
                raise RuntimeError(f"No question was left after {answers} answers.")
            waits.append(perf_counter() - began)
            if isinstance(question := questions[0], GroupQuestion):
                effort += answerer.assign(project, question)
                assigned += 1
            else:
                a, b, is_script = question.a, question.b, scenario.ask == "pairs"
                project.answer(a, b, answerer.kind(a, b), by=AUTHOR, insist=is_script)
                effort += 1
            answers += 1
        began = perf_counter()
        project.refine()
        times = {"refine_s": perf_counter() - began, "question_s": float(np.median(waits))}
        before, labels = labels, project.labels()
        counts = {"moved": float(np.mean(labels != before)), "assigned": assigned}
        counts["calibration_error"] = calibration_error(project, truth)
        curve.append(point(truth, labels, answers, effort) | counts | times)
    return curve


def point(truth: Truth, labels: Truth, answers: int, effort: int) -> Point:
    found = {"acc": accuracy(truth, labels), "clusters": len(np.unique(labels))}
    return {"answers": answers, "effort": effort, **found}


def calibration_error(project: Project, truth: Truth) -> float:
    """The expected one, over ten bins of confidence. A label is right as ACC matches it."""
    found = project._state.current().clustering
    clusters, confidence = np.unique(found.labels, return_inverse=True)[1], found.confidence
    shared = contingency_matrix(clusters, truth)
    matched, classes = linear_sum_assignment(shared, maximize=True)
    class_of = np.full(len(shared), -1)
    class_of[matched] = classes
    bins = np.minimum(10 * confidence, 9).astype(int)
    return float(
        np.abs(np.bincount(bins, confidence - (class_of[clusters] == truth))).sum() / len(bins)
    )


def _asker(project: Project, ask: Ask) -> Callable[[], list[Question | GroupQuestion]]:
    """One kind is asked for as a script would, and pairs and rows are mixed as Review does."""
    if ask == "both":
        return partial(Dealer(partial(question_source, project._state)).deal, AUTHOR, ask)
    return partial(project.questions if ask == "pairs" else project.group_questions, by=AUTHOR)
