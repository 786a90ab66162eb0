"""One experiment's folder.

`design.json` and `answers.safetensors` never change. Only the holder of `run.lock` adds runs and
results, and the system frees that lock when its holder dies, which is how an interruption shows.
"""

import json
import time
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from ..errors import LinkwiseError
from ..files import building, explained_os_errors, replacing, retrying
from ..records import KINDS, Answers, Arrays
from ..store.array_files import read_arrays, write_arrays
from ..store.locks import holding
from .design import Basis, Design, Run

FORMAT = 1
DESIGN_FILE, LOCK_FILE, CANCEL_MARK, COPY_FOLDER = "design.json", "run.lock", "cancelled", "copy"


@dataclass(frozen=True)
class Status:
    state: Literal["running", "done", "failed", "cancelled", "interrupted"] = "running"
    message: str = "Starting"  # what it is doing, or why it failed
    fraction: float = 0.0
    seconds_left: float | None = None


class Experiment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.number = int(folder.name)
        self.project_folder = folder.parents[1]
        self.copy_folder = folder / COPY_FOLDER
        saved = _read(folder / DESIGN_FILE)
        design = Design(**saved["design"])
        self.design = replace(design, methods=tuple(design.methods), values=tuple(design.values))
        self.basis = Basis(features_id=saved["basis"].pop("edition"), **saved["basis"])
        self.began: float = saved["began"]

    @classmethod
    def create(cls, folder: Path, design: Design, basis: Basis, answers: Answers) -> Self:
        saved_basis = asdict(basis)
        saved_basis["edition"] = saved_basis.pop("features_id")
        kinds = np.array([KINDS.index(kind) for kind in answers.kinds], np.int8)
        with building(folder) as draft:
            _write(draft / DESIGN_FILE, design=asdict(design), basis=saved_basis, began=time.time())
            _write(draft / "runs.json", runs=[])
            _write(draft / "status.json", status=asdict(Status()))
            write_arrays(draft / "answers.safetensors", {**vars(answers), "kinds": kinds})
        return cls(folder)

    def answers(self) -> Answers:
        """The user's, as they stood when it began."""
        saved = read_arrays(self.folder / "answers.safetensors")
        return Answers(**saved | {"kinds": np.array(KINDS)[saved["kinds"]]})

    def runs(self) -> list[Run]:
        return [Run(**run) for run in _read(self.folder / "runs.json")["runs"]]

    def add_run(self, run: Run, result: Arrays | None = None) -> None:
        runs = self.runs()
        if result is not None:
            write_arrays(self.result_file(len(runs)), result)
        _write(self.folder / "runs.json", runs=[asdict(each) for each in (*runs, run)])

    def result_file(self, place: int) -> Path:
        """Where the network of the run at this place is, if it is kept."""
        return self.folder / f"result-{place}.safetensors"

    def drop_results(self, kept: Collection[int] = ()) -> None:
        for file in self.folder.glob("result-*"):
            if file not in map(self.result_file, kept):
                file.unlink(missing_ok=True)

    def status(self) -> Status:
        if (saved := self._saved_status()).state != "running":
            return saved
        with holding(self.folder / LOCK_FILE, wait=False) as is_free:
            saved = self._saved_status()  # it may have ended just now
        if saved.state != "running" or not is_free:
            return saved
        is_cancelled = (self.folder / CANCEL_MARK).exists()
        return Status("cancelled" if is_cancelled else "interrupted", "", saved.fraction)

    def silent_seconds(self) -> float:
        """Since its status last changed."""
        with explained_os_errors(f'read "{self.folder}"'):
            return time.time() - (self.folder / "status.json").stat().st_mtime

    def report(self, status: Status) -> None:
        _write(self.folder / "status.json", status=asdict(status))

    def cancel(self) -> None:
        """Returns once its process has let go."""
        with explained_os_errors(f'write in "{self.folder}"'):
            (self.folder / CANCEL_MARK).touch()
        with holding(self.folder / LOCK_FILE):
            pass

    def reopen(self) -> None:
        (self.folder / CANCEL_MARK).unlink(missing_ok=True)
        self.report(Status(fraction=self._saved_status().fraction))

    def _saved_status(self) -> Status:
        return Status(**_read(self.folder / "status.json")["status"])


def _write(path: Path, **content: object) -> None:
    with replacing(path) as file:
        file.write(json.dumps({"format": FORMAT, **content}, allow_nan=False).encode())


def _read(path: Path) -> dict[str, Any]:
    with explained_os_errors(f'read "{path}"'):
        try:
            content: dict[str, Any] = json.loads(retrying(path.read_bytes))
            is_newer = content["format"] > FORMAT
        except (ValueError, KeyError, TypeError):
            raise LinkwiseError(f'"{path}" is damaged. Delete its folder.') from None
    if is_newer:
        raise LinkwiseError(f'"{path}" was saved by a newer Linkwise. Upgrade to read it.')
    return content
