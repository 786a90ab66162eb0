"""Review's mix with and without the questions about whole groups, at equal effort.

    python -m benchmarks.whole_groups DATA

Finished runs are kept under `--out`. With `--fit`, it prints the weights of `grouping/borders.py`.
"""

import argparse
import json
import shutil
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from linkwise import Project
from linkwise.core.experiments.simulation import AUTHOR, SimulatedAnswerer
from linkwise.core.grouping.borders import Borders
from linkwise.core.grouping.regions import Regions
from linkwise.core.metrics import accuracy
from linkwise.core.project import whole_groups
from linkwise.core.project.answers import question_source
from linkwise.core.questions.dealing import QuestionSource, questions_for
from linkwise.core.questions.whole_groups import WholeQuestion, kind_of
from linkwise.core.records import GroupQuestion
from linkwise.core.store.log_writer import Author

from . import datasets
from .first_versions import first_version
from .scenarios import Point, Truth

SETS = {"hwu64": 250, "banking77": 250, "segment": 100, "digits": 100}  # with the effort to spend
FITTED = (*SETS, "letter", "pendigits", "fashion")
MOST_ROWS = 3000
EFFORT_OF_A_GROUP = 3  # as much as a row whose group has to be typed
STEP = 25  # of effort, between refinements
_READ = 8  # examples of each side
_GRANULARITIES = (0.6, 0.8, 1, 1.3, 1.7)  # clusters a class


def play(
    project: Project, truth: Truth, effort: int, wrong: float, is_whole_asked: bool, seed: int
) -> list[Point]:
    """A point at the start, and one after each refinement. `project` has a first version."""
    answerer, slips = SimulatedAnswerer(truth, wrong, seed), np.random.default_rng([seed, 1])
    curve, spent = [{"effort": 0, "acc": accuracy(truth, project.labels())}], 0
    verdicts: Counter[str] = Counter()
    for goal in range(STEP, effort + 1, STEP):
        while spent < goal:
            source = (
                question_source(project._state) if is_whole_asked else without_whole_groups(project)
            )
            (question,) = questions_for(AUTHOR, 1, source, "both")
            if isinstance(question, WholeQuestion):
                said = judge(project, truth, question, slips.random() < wrong)
                verdicts[f"{kind_of(question.groups)} {said}"] += 1
                spent += EFFORT_OF_A_GROUP
            elif isinstance(question, GroupQuestion):
                spent += answerer.assign(project, question)
            else:
                a, b = question.a, question.b
                project.answer(a, b, answerer.kind(a, b), by=AUTHOR, insist=False)
                spent += 1
        project.refine()
        curve.append({"effort": goal, "acc": accuracy(truth, project.labels()), **verdicts})
    return curve


def judge(project: Project, truth: Truth, question: WholeQuestion, is_wrong: bool) -> str:
    """By the commonest class among a few examples of each side, chosen as Review does."""
    state, asked = project._state, (question.version, question.groups)
    geometry = state.geometry(state.current())
    sides = (truth[geometry.examples(rows, _READ)] for rows in whole_groups.sides(state, *asked))
    one, other = (np.bincount(classes).argmax() for classes in sides)
    is_yes = (one == other) == (kind_of(question.groups) == "merge")
    said: whole_groups.Said = "yes" if is_yes != is_wrong else "no"
    whole_groups.judge(state, *asked, said, Author(AUTHOR))
    return said


def without_whole_groups(project: Project) -> QuestionSource:
    """With no row where the version has it, no group can be asked about."""
    source = question_source(project._state)
    return replace(source, whole=replace(source.whole, labels=np.full(len(project), -1)))


def fitted_weights(firsts: list[tuple[Project, Truth]]) -> list[float]:
    """From the borders of each first version, and of coarser and finer cuts of its regions."""
    measures, is_one, weights = [], [], []
    for project, truth in firsts:
        current = project._state.current()
        geometry = project._state.geometry(current)
        regions = Regions.load(current.clustering.regions)
        counts = (round(each * len(np.unique(truth))) for each in _GRANULARITIES)
        cuts = [geometry.labels, *(regions.branches(each)[regions.of_row] for each in counts)]
        found = (Borders(replace(geometry, labels=each), regions).likely for each in cuts)
        borders = [border for each in found for border in each.values()]
        measures += [each.measures[1:] for each in borders]
        is_one += [len({np.bincount(truth[s]).argmax() for s in e.sides}) == 1 for e in borders]
        weights += [len(borders) ** -0.5] * len(borders)  # or the sets of many classes would decide
    model = LogisticRegression().fit(measures, is_one, np.array(weights) / np.mean(weights))
    return np.r_[model.intercept_, model.coef_[0]].round(2).tolist()


def _first(name: str, seed: int, options: argparse.Namespace) -> tuple[Path, Truth]:
    rows, truth = datasets.load(name, options.data, options.out / "vectors")
    drawn = np.random.default_rng(seed).permutation(len(truth))[:MOST_ROWS]
    kept = np.isin(np.arange(len(truth)), drawn)
    return first_version(options.out, name, seed, rows[kept], None), truth[kept]


def _run(name: str, seed: int, wrong: float, mix: str, options: argparse.Namespace) -> list[Point]:
    file = options.out / f"{name}-{seed}-{wrong}-{mix}.json"
    if mix == "without":
        curve = _run(name, seed, wrong, "with", options)
        if curve[-1].keys() == {"effort", "acc"}:  # with no verdict, it is the very same run
            return curve
    if not file.exists():
        first, truth = _first(name, seed, options)
        with TemporaryDirectory(dir=options.out) as scratch:
            project = Project.open(shutil.copytree(first, Path(scratch, name)))
            curve = play(project, truth, SETS[name], wrong, mix == "with", seed)
        file.write_text(json.dumps(curve))
    return json.loads(file.read_text())


def _report(points: pd.DataFrame) -> str:
    """The mean ± standard deviation of the seeds, and how many of each verdict a run had."""
    scores = (100 * points["acc"]).groupby([points[e] for e in ("set", "wrong", "mix", "effort")])
    cells = scores.agg(lambda each: f"{each.mean():.1f} ± {each.std():.1f}").unstack(fill_value="")
    last = points[points["effort"] == points["set"].map(SETS)].fillna(0)
    verdicts = last.groupby(["set", "wrong", "mix"]).mean().filter(regex="merge|split").round(1)
    return f"{cells.to_string()}\n\n{verdicts.to_string()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("--out", type=Path, default=Path("build/whole-groups"))
    parser.add_argument("--sets", nargs="+", choices=SETS, default=[*SETS])
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3], help="0 was fitted on")
    parser.add_argument("--wrong", nargs="+", type=float, default=[0.0, 0.1])
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    if options.fit:
        firsts = (_first(name, 0, options) for name in FITTED)
        return print(fitted_weights([(Project.open(first), truth) for first, truth in firsts]))
    runs = product(options.seeds, options.sets, options.wrong, ["without", "with"])
    points = [
        {"set": name, "wrong": wrong, "mix": mix, **point}
        for seed, name, wrong, mix in runs
        for point in _run(name, seed, wrong, mix, options)
    ]
    print(_report(pd.DataFrame(points)))


if __name__ == "__main__":
    main()
