"""Finishing a coding job, with simulated answers: the checks until 95% of the rows are right, the
spot check's intervals, and the estimate of the checks left.

    python -m benchmarks.finishing DATA

Each run's labels and confidence are kept under `--out`, so the same command takes up where it
stopped, and works the statistics out anew without any training.
"""

import argparse
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from linkwise import Project
from linkwise.core.questions.checks_left import checks_left
from linkwise.core.questions.spot_check import Sample
from linkwise.core.records import ASIDE, Floats, Ints

from . import datasets

ROWS = {"injuries": 1500, "nhs": 1500, "banking77": 3000}
_TARGET, _BATCH = 0.95, 25
_TRIALS, _VERDICTS = 200, 100
_MEASURED_AT = (100, 400)  # answers. The later version is measured by the same samples.

Figures = dict[str, float]


class Run(NamedTuple):
    """The last two have a line for each version, from the one before any answer."""

    truth: Ints
    labels: Ints  # as the truth's codes
    confidence: Floats

    @property
    def answers_needed(self) -> int:
        return _BATCH * int(np.argmax((self.labels == self.truth).mean(1) >= _TARGET))


def play(name: str, seed: int, data: Path, out: Path) -> Run:
    """Random rows of a set, with the closed list of the names that occur among them."""
    texts, codes = datasets.load_as_given(name, data, out)
    chosen = np.random.default_rng(seed).choice(len(codes), ROWS[name], replace=False)
    present, truth = np.unique(codes[chosen], return_inverse=True)
    names = np.array(datasets.class_names(name, data))[present].tolist()
    labels, confidence = [], []
    with TemporaryDirectory(dir=out) as scratch:
        rows = pd.DataFrame(texts).iloc[chosen].reset_index(drop=True)
        project = Project.create(Path(scratch, name), rows, groups=names, closed=True, seed=seed)
        while True:
            project.refine()
            code_of = {id: names.index(own) for id, own in project.names().items() if own in names}
            labels.append(np.array([code_of.get(id, ASIDE) for id in project.labels().tolist()]))
            confidence.append(project._state.trained().clustering.confidence)
            answers, right = _BATCH * (len(labels) - 1), np.mean(labels[-1] == truth)
            print(f"{name}, seed {seed}: {right:.1%} right after {answers} answers", flush=True)
            if right >= _TARGET and answers >= max(_MEASURED_AT):
                return Run(truth, np.array(labels), np.array(confidence))
            asked = [each.row for each in project.check_questions(_BATCH)]
            project.assign(asked, [names[code] for code in truth[asked]])


def measure(run: Run, answers: int, samples: list[Ints]) -> Figures:
    """As in a project, a row without a label, such as an empty one, counts in nothing here."""
    labels, confidence = run.labels[answers // _BATCH], run.confidence[answers // _BATCH]
    counts, groups = labels != ASIDE, run.truth.max() + 1
    right = np.mean((labels == run.truth)[counts])
    true, counted = (
        np.bincount(e[counts], None, groups) / counts.sum() for e in (run.truth, labels)
    )
    wilson = [binomtest(k, _VERDICTS).proportion_ci(method="wilson") for k in range(_VERDICTS + 1)]
    accuracies, shares, alone, left = [], [], [], []
    for rows in samples:
        verdicts = np.full(len(labels), ASIDE)
        verdicts[rows] = run.truth[rows]
        sample = Sample.of(labels, confidence, verdicts)
        accuracies.append(sample.accuracy)
        shares.append(sample.shares([[group] for group in range(groups)]))
        alone.append(np.ptp(wilson, axis=1)[np.bincount(run.truth[rows], None, groups)])
        left.append(checks_left(sample, _TARGET, answers))
    _, low, high = np.transpose(accuracies)
    estimates, lows, highs = np.moveaxis(shares, 2, 0)
    is_covered = (lows <= true + 1e-9) & (true <= highs + 1e-9)
    really_left = run.answers_needed - answers
    ratios = np.divide(left, really_left) if really_left > 0 else np.full(len(left), np.nan)
    return {
        "right, %": 100 * right,
        "the model's own estimate, %": 100 * confidence[counts].mean(),
        "accuracy covered, %": 100 * np.mean((low <= right) & (right <= high)),
        "shares covered, %": 100 * is_covered.mean(),
        "the least covered share, %": 100 * is_covered.mean(0).min(),
        "shares' width, points": 100 * np.mean(highs - lows),
        "width by the sample alone": 100 * np.mean(alone),
        "shares' error, points": 100 * np.mean(np.abs(estimates - true)),
        "error uncorrected": 100 * np.mean(np.abs(counted - true)),
        "checks left": really_left,
        "estimated over true, median": np.median(ratios),
        "within a third, %": 100 * np.mean(np.abs(ratios - 1) <= 1 / 3),
    }


def figures_of(run: Run, seed: int) -> Figures:
    rng = np.random.default_rng([seed, 1])
    samples = [rng.choice(len(run.truth), _VERDICTS, replace=False) for _ in range(_TRIALS)]
    figures = {"answers until 95%": float(run.answers_needed)}
    for answers in _MEASURED_AT:
        found = measure(run, answers, samples)
        figures |= {f"at {answers}: {what}": value for what, value in found.items()}
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("--out", type=Path, default=Path("build/finishing"))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--sets", nargs="+", choices=ROWS, default=ROWS)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    runs = {}
    for seed, name in product(range(options.seeds), options.sets):
        if not (file := options.out / f"{name}-{seed}.npz").exists():
            np.savez_compressed(file, **play(name, seed, options.data, options.out)._asdict())
        with np.load(file) as saved:
            runs[name, seed] = figures_of(Run(**saved), seed)
    table = pd.DataFrame(runs).T
    print(table.T.round(2).to_string(), "\n\nMeans over the seeds")
    print(table.groupby(level=0, sort=False).mean().T.round(2).to_string())


if __name__ == "__main__":
    main()
