"""The share of rows with their true name, when the list of true names is given in advance.

    python -m benchmarks.codebook DATA

It shares its pretraining with the accuracy benchmark.
"""

import argparse
import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from linkwise import Project
from linkwise.core.experiments.simulation import SimulatedAnswerer

from . import datasets
from .first_versions import first_version
from .group_scenarios import BATCH
from .report import mean_and_spread

SETS = ("injuries", "nhs", "hwu64", "banking77")


def play(project: Project, names: list[str], truth: np.ndarray, rows: int) -> dict[str, float]:
    """With the mean confidence, before any answer and after `rows` right ones."""

    def measured(when: str) -> dict[str, float]:
        project.refine()
        found = project._state.current().clustering
        is_right = pd.Series(found.labels).map(project.names()) == np.array(names)[truth]
        return {when: 100 * is_right.mean(), f"confidence, {when}": 100 * found.confidence.mean()}

    start, answerer = measured("no answers"), SimulatedAnswerer(truth, names=names)
    for given in range(1, rows + 1):
        answerer.assign_next(project)
        if given % BATCH == 0 and given < rows:
            project.refine()
    return start | measured(f"{rows} rows")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--out", type=Path, default=Path("build/accuracy"))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rows", type=int, default=100)
    parser.add_argument("--open", action="store_true", help="allow clusters beside the list")
    options = parser.parse_args()
    logging.getLogger("linkwise").setLevel(logging.ERROR)
    for name in options.sets:
        rows, truth = datasets.load_as_given(name, options.data, options.out / "vectors")
        names, runs = datasets.class_names(name, options.data), []
        for seed in range(options.seeds):
            with TemporaryDirectory() as folder:
                first = first_version(options.out, name, seed, rows, None)
                project = Project.open(shutil.copytree(first, Path(folder, name)))
                project.list_groups(names, closed=not options.open)
                runs.append(play(project, names, truth, options.rows))
        print(f"{name}: {mean_and_spread(runs)}", flush=True)


if __name__ == "__main__":
    main()
