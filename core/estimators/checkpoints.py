"""Saves a long training now and then, so that the same fit takes up where it stopped."""

import hashlib
import time
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import Protocol

import numpy as np

from ..project.arguments import path
from ..records import Arrays, Progress
from ..store.array_files import write_arrays
from ..store.migration.old_arrays import read_upgraded
from .checks import InputError

SAVE_EVERY_SECONDS = 60.0


class Resumable(Protocol):
    def run(self, progress: Progress) -> None: ...
    def arrays(self) -> Arrays: ...
    def restore(self, saved: Arrays) -> None: ...


def checkpoint_folder(checkpoint: object, random_state: object) -> Path | None:
    if checkpoint is None:
        return None
    if not isinstance(random_state, Integral):
        raise InputError("checkpoint needs a whole random_state: only the same fit can resume.")
    return path(checkpoint, "checkpoint")


def run_resumably(
    work: Resumable, folder: Path | None, causes: Iterable[object], progress: Progress
) -> None:
    """`causes` are all that decide the result. They name the file, so no other fit finds it."""
    if folder is None:
        return work.run(progress)
    file = folder / f"{type(work).__name__.lower()}-{digest(causes)}.safetensors"
    if file.exists():
        work.restore(read_upgraded(file))
    saved_at = time.monotonic()

    def save_and_report(stage: str, fraction: float) -> None:
        nonlocal saved_at
        if time.monotonic() - saved_at >= SAVE_EVERY_SECONDS:
            write_arrays(file, work.arrays())
            saved_at = time.monotonic()
        progress(stage, fraction)

    work.run(save_and_report)
    write_arrays(file, work.arrays())


def digest(causes: Iterable[object]) -> str:
    hashed = hashlib.sha256()
    for cause in causes:
        if isinstance(cause, np.ndarray):
            hashed.update(repr(cause.shape).encode())
            hashed.update(np.ascontiguousarray(cause).reshape(-1).view(np.uint8).data)
        else:
            hashed.update(repr(cause).encode())
    return hashed.hexdigest()[:20]
