"""The audit's intervals, the ranking of mistakes and the advice to stop, with simulated answers.

    python -m benchmarks.advice DATA

Finished runs are kept under `--out`, so the same command takes up where it stopped.
"""

import argparse
import json
import shutil
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics.cluster import pair_confusion_matrix

from linkwise import Project
from linkwise.core.experiments.simulation import SimulatedAnswerer
from linkwise.core.metrics import accuracy
from linkwise.core.questions.audit import draw_pairs, estimate_quality

from . import datasets
from .first_versions import first_version
from .scenarios import Truth

SETS = ("usps", "pendigits", "mnist", "banking77")
WITH_MISTAKES = ("usps", "pendigits")
_REFINE_EVERY = 25
_TRIALS, _AUDITED = 200, 100

Figures = dict[str, float]


def audit(project: Project, truth: Truth, rng: np.random.Generator) -> Figures:
    (_, wrongly_joined), (split, joined) = pair_confusion_matrix(truth, project.labels())
    real = joined / (joined + np.array([wrongly_joined, split]))
    geometry, trials = project._state.geometry(project._state.current()), []
    verdicts, answerer = {"must": "same", "cannot": "different"}, SimulatedAnswerer(truth)
    for _ in range(_TRIALS):
        pairs = [
            pair._replace(verdict=verdicts[answerer.kind(pair.a, pair.b)])
            for pair in islice(draw_pairs(geometry, [], rng), _AUDITED)
        ]
        trials.append(estimate_quality(pairs))
    _, low, high = np.array(trials).T
    covered = 100 * np.mean((low <= real[:, None]) & (real[:, None] <= high), axis=1)
    return {
        "precision covered, %": covered[0],
        "recall covered, %": covered[1],
        "precision's widest": np.max(high[0] - low[0]),
        "recall's mean width": np.mean(high[1] - low[1]),
    }


def stopping(project: Project, truth: Truth) -> Figures:
    stopped_at, then = np.nan, np.nan
    for given in range(_REFINE_EVERY, 301, _REFINE_EVERY):
        _answer_and_refine(project, truth, np.zeros(_REFINE_EVERY, bool))
        if np.isnan(stopped_at) and project.advice().stop:
            stopped_at, then = given, accuracy(truth, project.labels())
    last = accuracy(truth, project.labels())
    return {"stop at": stopped_at, "ACC at 300": 100 * last, "points lost": 100 * (last - then)}


def mistakes(project: Project, truth: Truth, rng: np.random.Generator) -> Figures:
    wrong = rng.permutation(200) < 20
    for batch in wrong.reshape(-1, _REFINE_EVERY):
        _answer_and_refine(project, truth, batch)
    first = project.suspects()["id"][:30]
    return {"mistakes found, %": 100 * project.answers()["id"][wrong].isin(first).mean()}


def _answer_and_refine(project: Project, truth: Truth, wrong: np.ndarray) -> None:
    for is_wrong in wrong:
        SimulatedAnswerer(truth, wrong=float(is_wrong)).answer_next(project)
    project.refine()


def _run(name: str, seed: int, data: Path, out: Path) -> Figures:
    rows, truth = datasets.load(name, data, out / "vectors")
    rng = np.random.default_rng(seed)
    first = first_version(out, name, seed, rows, len(np.unique(truth)))
    with TemporaryDirectory(dir=out) as scratch:
        one, other = (Project.open(shutil.copytree(first, Path(scratch, n))) for n in "12")
        figures = audit(one, truth, rng) | stopping(one, truth)
        return figures | (mistakes(other, truth, rng) if name in WITH_MISTAKES else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("--out", type=Path, default=Path("build/advice"))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    runs = {}
    for seed, name in product(range(options.seeds), options.sets):
        if not (file := options.out / f"{name}-{seed}.json").exists():
            file.write_text(json.dumps(_run(name, seed, options.data, options.out)))
        runs[name, seed] = json.loads(file.read_text())
        print(f"{name}, seed {seed}: {runs[name, seed]}", flush=True)
    by_set = pd.DataFrame(runs).T.groupby(level=0)
    print(by_set.agg(["mean", "std", "min", "max", "count"]).round(2).stack().to_string())


if __name__ == "__main__":
    main()
