"""Carries out an experiment. Runs that it has recorded already are not made again."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from ..errors import DivergedError, LinkwiseError
from ..jobs.dask.calls import Call, Shared
from ..jobs.dask.choice import chosen_dask
from ..jobs.snapshot import shared_features
from ..records import Arrays, Floats, Progress
from ..store.store import Store
from . import demo, tuner
from .design import TITLES, Run, Variation, seeds_of
from .folder import Experiment, Status
from .schedule import ExperimentProgress, planned_runs
from .trial import PretrainedByKey, PretrainingKey, Trial, TrialInputs

if TYPE_CHECKING:
    from ..jobs.dask.connection import Connection

_log = logging.getLogger(__name__)


def run(experiment: Experiment) -> None:
    """A failure is recorded, not raised."""
    try:
        store = Store(experiment.project_folder)
        if experiment.design.kind == "demo":
            demo.play(experiment, store, ExperimentProgress(experiment))
        else:
            _Runner(experiment, store).run_all()
    except LinkwiseError as error:
        experiment.report(Status("failed", str(error)))
    except Exception as error:
        _log.exception("Experiment %s failed", experiment.folder)
        experiment.report(Status("failed", f"{type(error).__name__}: {error}"))
    else:
        experiment.report(Status("done", "", 1.0))


class _Runner:
    def __init__(self, experiment: Experiment, store: Store) -> None:
        self._experiment, self._store, self._progress = (
            experiment,
            store,
            ExperimentProgress(experiment),
        )
        self._design, self._basis = experiment.design, experiment.basis
        self._runs = experiment.runs()
        self._planned = planned_runs(self._design, self._basis)
        if (data := store.data()).name != self._basis.data:
            raise LinkwiseError("The project's data changed meanwhile. Start a new experiment.")
        truth = data.truth.codes if self._basis.labelled and data.truth else None
        self._inputs = TrialInputs(
            self._design, self._basis, data.recipe.shape, truth, experiment.answers()
        )
        self._rows, self._own = data.features(), self._own_pretraining()
        self._on_dask = {(self._basis.seed, key): Shared(self._own) for key in self._own}
        # Only the tuner comes back to a seed.
        remembered = lru_cache(self._design.seeds if self._design.kind == "tune" else 1)
        self._trial: Callable[[int], Trial] = remembered(self._new_trial)

    def run_all(self) -> None:
        if self._design.kind != "tune":
            self._make(self._planned)
            return
        done_before = len(self._runs)
        for _ in tuner.turns(self._design, self._score):
            if len(self._runs) > done_before:  # else it is only retracing its steps
                self._drop_losers()
        self._drop_losers()

    def _drop_losers(self) -> None:
        turns = tuner.recorded_turns(self._design, self._basis, self._runs)
        leader = [turn.kept for turn in turns if turn.kept][-1]
        places = [place for place, run in enumerate(self._runs) if run.variation == leader]
        self._experiment.drop_results(kept=places)

    def _score(self, variation: Variation) -> float:
        seeds = seeds_of(self._design, self._basis)
        planned = [Run("scdec", seed, variation) for seed in seeds]
        self._make(planned)
        return tuner.mean_score([*filter(None, map(self._recorded, planned))], self._basis)

    def _recorded(self, planned: Run) -> Run | None:
        alike = planned.method, planned.seed, planned.variation
        return next((run for run in self._runs if run.is_of(*alike)), None)

    def _make(self, planned: Sequence[Run]) -> None:
        missing = [run for run in planned if not self._recorded(run)]
        if dask := chosen_dask():
            results = self._results_from_dask(dask, missing)
        else:
            results = (self._trial(run.seed).run(run) for run in missing)
        for run in missing:
            place, total = len(self._runs), len(self._planned)
            self._progress.begin_run(place, f"Run {place + 1} of {total}, {TITLES[run.method]}")
            made, result = next(results)
            self._experiment.add_run(made, result)
            self._runs.append(made)

    def _results_from_dask(
        self, dask: "Connection", planned: Sequence[Run]
    ) -> Iterator[tuple[Run, Arrays | None]]:
        """First the pretrainings that the runs share, and then each run, in order."""
        inputs, device, done = self._inputs, self._basis.device, self._on_dask
        rows = {"rows": shared_features(self._rows, self._basis.features_id)}
        needs = [(run.seed, inputs.pretraining_of(run)) for run in planned]
        missing = [(s, key) for s, key in dict.fromkeys(needs) if key and (s, key) not in done]
        first = (Call(partial(_pretrain, inputs, *each), rows) for each in missing)
        done |= zip(missing, map(Shared, dask.map(first, device, self._progress)), strict=True)
        calls = (
            Call(partial(_run, inputs, run), rows | ({"pretrained": done[s, key]} if key else {}))
            for run, (s, key) in zip(planned, needs, strict=True)
        )
        yield from dask.map(calls, device, self._progress)

    def _own_pretraining(self) -> PretrainedByKey:
        """With the project's seed, `guided` goes on from the project's own pretraining."""
        if "guided" not in self._design.methods:
            return {}
        pretrained = self._store.pretrained.get(self._basis.features_id, "guided")
        return {"guided": pretrained} if pretrained else {}

    def _new_trial(self, seed: int) -> Trial:
        own = self._own if seed == self._basis.seed else {}
        return Trial(self._inputs, seed, self._rows, self._progress, own)


def _pretrain(
    inputs: TrialInputs, seed: int, key: PretrainingKey, rows: Floats, progress: Progress
) -> PretrainedByKey:
    try:
        return {key: Trial(inputs, seed, rows, progress).pretrained(key)}
    except DivergedError:
        return {}  # each run then finds that out, and records it


def _run(inputs: TrialInputs, planned: Run, **shared: Any) -> tuple[Run, Arrays | None]:
    return Trial(inputs, planned.seed, **shared).run(planned)
