"""How each cost grows with the work, through `Project`. The answers are simulated."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from linkwise import Project

from .. import datasets
from . import made_up
from .figures import record, report, seconds_of

Load = Callable[[str], datasets.Labelled]

_ACTIONS, _LOG_LENGTH = 50, 3000


def time_all(data: Path, cache: Path) -> None:
    for part in (_log_length, _append):
        with TemporaryDirectory() as home:
            part(Path(home), lambda name: datasets.load(name, data, cache))


def _log_length(home: Path, load: Load) -> None:
    """Each assignment is an action of its own."""
    rows, truth = load("letter")
    project = Project.create(home / "letter", rows, clusters=26)
    project.refine()
    waits = [seconds_of(project.assign, row, f"class {truth[row]}") for row in range(_LOG_LENGTH)]
    for count in (2 * _ACTIONS, _LOG_LENGTH):
        median = np.median(waits[count - _ACTIONS : count])
        report(f"{count:,} assignments: one more", f"{1000 * median:.1f} ms")


def _append(home: Path, load: Load) -> None:
    for name, rows in {"mnist": load("mnist")[0], "300,000": made_up.vectors(330_000)[0]}.items():
        old = len(rows) * 10 // 11
        project = Project.create(home / name, rows[:old], clusters=10)
        record(f"{name}: the first refinement", seconds_of(project.refine))
        record(f"{name}: appending a tenth", seconds_of(project.append, rows[old:]))
        record(f"{name}: the refinement after that", seconds_of(project.refine))
