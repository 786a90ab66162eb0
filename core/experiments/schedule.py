"""The runs that a design calls for, in order, how long they should take, and how far they are."""

import math
import time
from contextlib import suppress
from itertools import product

from ..errors import LinkwiseError
from . import tuner
from .design import (
    ON_AUTOENCODER,
    SELF_TRAINED,
    USUAL_BATCH,
    Basis,
    Design,
    Run,
    Variation,
    pairs_of,
    seeds_of,
)
from .folder import Experiment, Status

DEMO_ROUND = 5  # answers between two refinements
DEMO_PAUSE_SECONDS = 0.6

# Measured on one Xeon core. A running experiment corrects them by its own pace.
_STARTING_SECONDS = 6.0
_SECONDS_A_WEIGHT_AND_ROW = 6e-11
_SECONDS_A_KMEANS_PRODUCT = 1e-7
_GUIDED_STEP_SECONDS = 0.008
_DEMO_REFINEMENT_SECONDS = 3.0
# Beside DEC's: pairs have a batch of their own, and IDEC has a decoder.
_STEP_COSTS = {"dec": 1.0, "idec": 2.4, "sdec": 1.5, "scdec": 1.7}
_REPORT_SECONDS = 0.5
_TRUSTED_SECONDS = 5.0  # the estimate weighs as much as this much experience
_SLOW = 3.0  # times the estimate


def planned_runs(design: Design, basis: Basis) -> list[Run]:
    """The tuner's later runs depend on its scores; here it keeps the values that it starts from."""
    seeds = seeds_of(design, basis)
    if design.kind == "demo":
        total = pairs_of(design, basis)
        counts = [*range(0, total, DEMO_ROUND), total]
        return [Run(basis.method, basis.seed, {"pairs": count}) for count in counts]
    variations: list[Variation] = []
    if design.kind == "tune":
        for turn in tuner.turns(design, lambda _: 0.0):
            variations += [each for each in turn.tried if each not in variations]
        return [Run("scdec", seed, variation) for variation, seed in product(variations, seeds)]
    variations = [{design.setting: value} for value in design.values] if design.setting else [{}]
    return [
        Run(method, seed, variation)
        for seed, variation, method in product(seeds, variations, design.methods)
    ]


def seconds_of_runs(design: Design, basis: Basis) -> list[float]:
    """A pretraining counts towards the first run that needs it."""
    runs = planned_runs(design, basis)
    if design.kind == "demo":
        return [
            _DEMO_REFINEMENT_SECONDS + DEMO_ROUND * DEMO_PAUSE_SECONDS * design.watched
            for _ in runs
        ]
    seconds, pretrained = [], set()
    for run in runs:
        epochs = run.variation.get("epochs", design.epochs or 0)
        key = run.seed, "guided" if run.method == "guided" else epochs
        seconds.append(_training_seconds(run, design, basis))
        if run.method in (*ON_AUTOENCODER, "guided") and key not in pretrained:
            pretrained.add(key)
            seconds[-1] += _pretraining_seconds(run.method, epochs, basis)
    return seconds


def total_seconds(design: Design, basis: Basis) -> float:
    return _STARTING_SECONDS + sum(seconds_of_runs(design, basis))


def is_slow(experiment: Experiment) -> bool:
    """Whether a running one is far behind the estimate, or has been silent for long."""
    status, total = experiment.status(), total_seconds(experiment.design, experiment.basis)
    is_behind = (status.seconds_left or 0) > _SLOW * total * (1 - status.fraction)
    return is_behind or experiment.silent_seconds() > _SLOW * _STARTING_SECONDS


def in_words(seconds: float) -> str:
    if seconds < 50:
        return "under a minute"
    if seconds < 90:
        return "about a minute"
    if seconds < 90 * 60:
        return f"about {seconds / 60:.0f} minutes"
    return f"about {seconds / 3600:.0f} hours"


def _training_seconds(run: Run, design: Design, basis: Basis) -> float:
    if run.method == "guided":
        pairs = run.variation.get("pairs", pairs_of(design, basis))
        return 1 + 2 * _GUIDED_STEP_SECONDS * min(max(pairs / 5, 150), 2000)
    width = 10 if run.method in ON_AUTOENCODER else basis.features
    seconds = 0.2 + _SECONDS_A_KMEANS_PRODUCT * basis.rows * width * (basis.clusters or 0)
    if run.method in SELF_TRAINED:
        batch = min(run.variation.get("batch", USUAL_BATCH), basis.rows)
        rows_seen = design.steps * batch * _STEP_COSTS[run.method] + 3 * basis.rows
        seconds += rows_seen * _seconds_a_row(basis)
    return seconds


def _pretraining_seconds(method: str, epochs: float, basis: Basis) -> float:
    if method == "guided":
        return _GUIDED_STEP_SECONDS * min(max(0.6 * basis.rows, 300), 2000) + basis.rows / 2000
    rows_an_epoch = max(math.ceil(basis.rows / USUAL_BATCH), 4) * min(USUAL_BATCH, basis.rows)
    return 2.3 * epochs * rows_an_epoch * _seconds_a_row(basis)


def _seconds_a_row(basis: Basis) -> float:
    return _SECONDS_A_WEIGHT_AND_ROW * (500 * basis.features + 1_270_000)


class ExperimentProgress:
    """Records how far an experiment is, and how long it has left at the pace it has shown."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._expected = seconds_of_runs(experiment.design, experiment.basis)
        self._first = self._place = len(experiment.runs())
        self._began = self._run_began = time.monotonic()
        self._next_report = self._fraction = 0.0
        self._title = ""

    def begin_run(self, place: int, title: str) -> None:
        self._place, self._title, self._run_began = place, title, time.monotonic()

    def __call__(self, stage: str, fraction: float) -> None:
        if (now := time.monotonic()) < self._next_report:
            return
        self._next_report = now + _REPORT_SECONDS
        expected, place = self._expected, self._place
        done_here = sum(expected[self._first : place]) + _TRUSTED_SECONDS
        slowness = (self._run_began - self._began + _TRUSTED_SECONDS) / done_here
        of_this_run = min(
            (now - self._run_began) / slowness, 0.9 * sum(expected[place : place + 1])
        )
        slowness = (now - self._began + _TRUSTED_SECONDS) / (done_here + of_this_run)
        done = sum(expected[:place]) + of_this_run
        self._fraction = max(self._fraction, min(done / sum(expected), 1))
        doing = f"{stage}, {fraction:.0%}" if fraction else stage
        left = slowness * (sum(expected) - done)
        status = Status("running", f"{self._title}: {doing}", self._fraction, left)
        with suppress(LinkwiseError):  # the work does not depend on it, and the next may succeed
            self._experiment.report(status)
