"""Ways to answer, each played through `Project` by a simulated answerer."""

from dataclasses import dataclass
from time import perf_counter

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix
from sklearn.neighbors import NearestNeighbors

from linkwise import Project
from linkwise.core.experiments.simulation import AUTHOR, SimulatedAnswerer
from linkwise.core.metrics import score
from linkwise.core.records import Method

Truth = NDArray[np.int64]
Point = dict[str, float]


@dataclass(frozen=True)
class Scenario:
    answers: int
    pairs: str = "suggested"  # or "random", or "clicked"
    wrong: float = 0.0
    refine_every: int = 25
    method: Method = "guided"
    count_given: bool = True
    parity: bool = False  # the answerer groups odd classes against even ones


SCENARIOS = {
    "right": Scenario(300),
    "right-100": Scenario(100),
    "tenth-wrong": Scenario(100, wrong=0.1),
    "fifth-wrong": Scenario(100, wrong=0.2),
    "random": Scenario(100, pairs="random"),
    "count-unknown": Scenario(100, count_given=False),
    "count-unknown-tenth-wrong": Scenario(100, wrong=0.1, count_given=False),
    "odd-even": Scenario(50, parity=True),
    "clicks": Scenario(20, pairs="clicked", refine_every=5),
    "many-pairs": Scenario(10_000, pairs="random", refine_every=10_000),
    "sdec": Scenario(100, pairs="random", refine_every=100, method="sdec"),
    "scdec": Scenario(100, pairs="random", refine_every=100, method="scdec"),
}


def play(project: Project, truth: Truth, scenario: Scenario, seed: int) -> list[Point]:
    """Scores and times at the start, and after each refinement. `project` has a first version."""
    rng = np.random.default_rng(seed)
    truth = truth % 2 if scenario.parity else truth
    clusters = len(np.unique(truth)) if scenario.count_given else None
    if (scenario.method, clusters) != (project.settings.method, project.settings.clusters):
        project.configure(method=scenario.method, clusters=clusters)
        project.refine()
    answerer = SimulatedAnswerer(truth, scenario.wrong, rng)
    first = _neighbours(project)
    curve, waits = [_measure(project, truth, first)], []
    for given in range(1, scenario.answers + 1):
        began = perf_counter()
        a, b = _next_pair(project, truth, scenario.pairs, rng)
        waits.append(perf_counter() - began)
        project.answer(a, b, answerer.kind(a, b), by=AUTHOR)
        if given % scenario.refine_every == 0:
            began = perf_counter()
            error_rate = project.refine().error_rate
            times = {"refine_s": perf_counter() - began, "question_s": float(np.median(waits))}
            curve.append(
                _measure(project, truth, first) | times | {"error_rate": error_rate or np.nan}
            )
    return curve


def _measure(project: Project, truth: Truth, first: NDArray[np.int64]) -> Point:
    labels, answers = project.labels(), project.answers()
    return {
        "answers": len(answers),
        "broken": len(answers) - int(answers["holds"].sum()),
        "clusters": len(np.unique(labels)),
        "neighbours_kept": (first[:, :, None] == _neighbours(project)[:, None]).any(2).mean(),
        **(score(truth, labels) or {}),
    }


def _neighbours(project: Project) -> NDArray[np.int64]:
    """The 15 nearest neighbours of 500 rows in the current embedding."""
    versions = project._store.versions
    z = versions.clustering(versions.latest()[0]).embedding
    rows = np.linspace(0, len(z) - 1, 500).astype(int)
    return NearestNeighbors(algorithm="brute").fit(z).kneighbors(z[rows], 16)[1][:, 1:]


def _next_pair(
    project: Project, truth: Truth, pairs: str, rng: np.random.Generator
) -> tuple[int, int]:
    if pairs == "suggested":
        question = project.questions(by=AUTHOR)[0]
        return question.a, question.b
    if pairs == "random":
        a, b = rng.choice(len(truth), 2, replace=False)
        return int(a), int(b)
    return _misplaced_and_typical(project.labels(), truth, rng)


def _misplaced_and_typical(
    labels: NDArray[np.integer], truth: Truth, rng: np.random.Generator
) -> tuple[int, int]:
    """A row outside the cluster that matches its class, and a row of its class inside it."""
    clusters = np.unique(labels, return_inverse=True)[1]
    table = contingency_matrix(truth, clusters)
    home = np.full(len(table), -1)
    classes, matched = linear_sum_assignment(table, maximize=True)
    home[classes] = matched
    row = rng.choice(np.flatnonzero(clusters != home[truth]))
    peers = (truth == truth[row]) & (np.arange(len(truth)) != row)
    at_home = peers & (clusters == home[truth[row]])
    return int(row), int(rng.choice(np.flatnonzero(at_home if at_home.any() else peers)))
