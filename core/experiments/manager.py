"""A project's experiments: starts them, lists them, and keeps their room on disk in bounds."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from ..data.known_labels import is_column
from ..errors import LinkwiseError
from ..evidence.placements import Placements
from ..files import explained_os_errors
from ..jobs.processes import start_child
from ..records import Answers
from ..store.locks import holding
from ..store.store import Store
from . import checking
from .design import Basis, Design
from .folder import Experiment
from .known_pairs import known_pairs
from .schedule import is_slow
from .tuner import split_held_out

KEPT = 30
KEPT_WITH_RESULTS = 5
_THREADS = str(max(1, (os.cpu_count() or 1) // 2))
_HALF_THE_CORES = {f"{name}_NUM_THREADS": _THREADS for name in ("OMP", "MKL", "OPENBLAS", "NUMBA")}


def is_running_in(project_folder: Path) -> bool:
    try:
        return ExperimentManager(project_folder).running() is not None
    except LinkwiseError:  # a project that cannot be opened runs nothing
        return False


class ExperimentManager:
    def __init__(self, project_folder: Path) -> None:
        self.store = Store(project_folder)
        self._folder = self.store.folder / "experiments"

    def numbers(self) -> list[int]:
        """Newest first."""
        names = (path.name for path in self._folder.glob("[1-9]*"))
        return sorted((int(name) for name in names if name.isdecimal()), reverse=True)

    def get(self, number: int) -> Experiment:
        if number not in self.numbers():
            raise LinkwiseError(f"This project has no experiment {number}.")
        return Experiment(self._folder / str(number))

    def readable(self) -> list[Experiment]:
        """Newest first. `get` says what is wrong with any other."""
        found = []
        for number in self.numbers():
            with suppress(LinkwiseError):
                (experiment := Experiment(self._folder / str(number))).status()
                found.append(experiment)
        return found

    def running(self) -> Experiment | None:
        return next((each for each in self.readable() if each.status().state == "running"), None)

    def reason_for_delay(self, experiment: Experiment) -> str | None:
        """Why a running experiment gets on slowly. Its own process may have no time to tell."""
        if not is_slow(experiment):
            return None
        if self.store.jobs.latest().state == "running":
            return "It is going slowly, because it shares this computer with a refinement."
        return "It is going slowly. Other programs may be keeping this computer busy."

    def basis(self) -> Basis:
        return self._snapshot()[0]

    def plan(self, design: Design) -> tuple[Design, Basis, Answers]:
        """What `start` would run, or the reason why it would refuse."""
        basis, answers = self._snapshot()
        if design.kind == "tune" and design.simulated is None and not basis.labelled:
            split_held_out(answers, basis.seed)
        return checking.completed(design, basis), basis, answers

    def create(self, design: Design) -> Experiment:
        """Record it without running it."""
        planned = self.plan(design)
        number = max(self.numbers(), default=0) + 1
        experiment = Experiment.create(self._folder / str(number), *planned)
        self._make_room()
        return experiment

    def start(self, design: Design) -> Experiment:
        self.plan(design)  # a refusal then leaves nothing on disk
        with self._one_at_a_time():
            _launch((experiment := self.create(design)).folder)
        return experiment

    def resume(self, experiment: Experiment) -> None:
        """Go on after its last finished run."""
        if obstacle := self.obstacle_to_resuming(experiment):
            raise LinkwiseError(obstacle)
        with self._one_at_a_time():
            experiment.reopen()
            _launch(experiment.folder)

    def obstacle_to_resuming(self, experiment: Experiment) -> str | None:
        if experiment.status().state == "done":
            return f"Experiment {experiment.number} is finished."
        if experiment.design.kind == "demo":
            return "A demo cannot go on. Start a new one."
        if experiment.basis.data != self.store.data().name:
            return "The project's data has changed since. Start a new experiment."
        return None

    @contextmanager
    def _one_at_a_time(self) -> Iterator[None]:
        with explained_os_errors(f'create "{self._folder}"'):
            self._folder.mkdir(exist_ok=True)
        with holding(self._folder / "start.lock"):
            if running := self.running():
                raise LinkwiseError(
                    f"Experiment {running.number} is still running. Wait for it, or cancel it."
                )
            yield

    def _snapshot(self) -> tuple[Basis, Answers]:
        standing = self.store.log.standing()
        settings, given = self.store.settings(standing), standing.arrays
        data = self.store.data(standing)
        data.check_encoded()
        answers = given[given.decided & ~given.overruled_by(standing.fixes)]
        answers = known_pairs(Placements(standing.work, data.rows)) + answers
        version = self.store.versions.current(data.features_id)
        labelled = int(np.sum(data.truth.codes >= 0)) if data.truth else 0
        basis = Basis(
            data=data.name,
            features_id=data.features_id,
            rows=data.rows,
            features=data.features().shape[1],
            labelled=labelled if labelled > 1 else 0,
            clusters=settings.clusters or (version.clusters if version else None),
            method=settings.method,
            seed=settings.seed,
            device=settings.device,
            answers=len(answers),
            fixes=len(standing.fixes),
            last_event=standing.last_event,
            assignments=sum(
                each.is_decided and not is_column(each.by) for each in standing.assignments
            ),
        )
        return basis, answers

    def _make_room(self) -> None:
        experiments = self.readable()
        for old in experiments[KEPT:]:
            shutil.rmtree(old.folder, ignore_errors=True)
        trained = [each for each in experiments if each.design.kind in ("compare", "tune")]
        for old in trained[KEPT_WITH_RESULTS:]:
            old.drop_results()
        for old in [each for each in experiments if each.design.kind == "demo"][1:]:
            shutil.rmtree(old.copy_folder, ignore_errors=True)


def _launch(folder: Path) -> None:
    """Its process ends with this one at the latest. Returns once it holds the experiment's lock."""
    process = start_child("experiments", folder, _HALF_THE_CORES)
    assert process.stdout is not None

    def keep_pipe_open() -> None:
        with process:
            process.wait()

    has_started = process.stdout.readline()
    threading.Thread(target=keep_pipe_open, daemon=True).start()
    if not has_started:
        raise LinkwiseError("The experiment's process did not start. The terminal shows why.")
