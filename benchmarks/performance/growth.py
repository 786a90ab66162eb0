"""How each cost grows with the work, through `Project`. The answers are simulated."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from linkwise import Project

from .. import datasets
from . import made_up
from .figures import record, report
from .library import seconds_of

Load = Callable[[str], datasets.Labelled]

_REPEATS, _ACTIONS = 3, 50


def time_all(data: Path, cache: Path) -> None:
    for part in (_known_labels, _log_length, _clusters, _split_preview, _append):
        with TemporaryDirectory() as home:
            part(Path(home), lambda name: datasets.load(name, data, cache))


def _known_labels(home: Path, load: Load) -> None:
    rows, truth = load("letter")
    order = np.random.default_rng(0).permutation(len(truth))
    for count in (200, 2000):
        known = pd.Series(truth, dtype="string").where(order < count)
        project = Project.create(home / str(count), rows.assign(known=known), known="known")
        project.refine()
        waits = (seconds_of(project.questions, 10) for _ in range(_REPEATS))
        record(f"{count:,} known labels: ten questions", *waits)


def _log_length(home: Path, load: Load) -> None:
    """Each assignment is an action of its own, and the version has taken them all in."""
    rows, truth = load("letter")
    project, given = Project.create(home / "letter", rows, clusters=26), 0
    for count in (100, 10_000):
        for row in range(given, count):
            project.assign(row, f"class {truth[row]}")
        project.refine()
        given = count + _ACTIONS
        waits = [
            seconds_of(project.assign, row, f"class {truth[row]}") for row in range(count, given)
        ]
        report(f"{count:,} assignments: one more", f"{1000 * np.median(waits):.1f} ms")


def _clusters(home: Path, load: Load) -> None:
    rows, truth = load("letter")
    project = Project.create(home / "letter", rows)
    for count in (100, 300, 1000):
        project.configure(clusters=count)
        project.refine()
        asking, refining = [], []
        for _ in range(_REPEATS):
            asking.append(seconds_of(project.questions, 10))
            labels = project.labels()
            a = int(np.random.default_rng(len(asking)).integers(len(truth)))
            project.answer(
                a, np.flatnonzero((truth == truth[a]) & (labels != labels[a]))[0], "must"
            )
            refining.append(seconds_of(project.refine))
        record(f"{count:,} clusters: ten questions", *asking)
        record(f"{count:,} clusters: a refinement", *refining)


def _split_preview(home: Path, _load: Load) -> None:
    """The cluster is a tenth of the rows."""
    for count in (100_000, 1_000_000):
        project = Project.create(home / str(count), made_up.vectors(count)[0], clusters=10)
        project.refine()
        ids = np.unique(project.labels())[:_REPEATS].tolist()
        waits = (seconds_of(project.preview_split, each) for each in ids)
        record(f"{count:,} rows: a split's preview", *waits)


def _append(home: Path, load: Load) -> None:
    for name, rows in {"mnist": load("mnist")[0], "300,000": made_up.vectors(330_000)[0]}.items():
        old = len(rows) * 10 // 11
        project = Project.create(home / name, rows[:old], clusters=10)
        record(f"{name}: the first refinement", seconds_of(project.refine))
        record(f"{name}: appending a tenth", seconds_of(project.append, rows[old:]))
        record(f"{name}: the refinement after that", seconds_of(project.refine))
