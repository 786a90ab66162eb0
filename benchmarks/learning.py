"""What follows from answers about rows, beyond the project's own ACC.

    python -m benchmarks.learning DATA

It shares its first versions with the accuracy benchmark.
"""

import argparse
import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pandas as pd

from linkwise import Project, load_model
from linkwise.core.experiments.simulation import SimulatedAnswerer
from linkwise.core.metrics import accuracy

from . import datasets
from .first_versions import first_version
from .group_scenarios import GroupScenario, play_groups
from .report import mean_and_spread

_HELD_OUT_SHARE = 0.25
_TIMED_ANSWERS = 5


def held_out(name: str, seed: int, data: Path, out: Path, folder: Path) -> dict[str, float]:
    """ACC of the saved model on rows that the project never held, after 300 answers."""
    rows, truth = datasets.load_as_given(name, data, out / "vectors")
    is_out = np.random.default_rng(0).random(len(truth)) < _HELD_OUT_SHARE
    first = first_version(out, f"{name}-in-part", seed, rows[~is_out], None)
    project = Project.open(shutil.copytree(first, folder / "project"))
    names = datasets.class_names(name, data)
    play_groups(project, truth[~is_out], GroupScenario("rows", answers=300), seed, names)
    project.save_model(folder / "model")
    unanswered = np.setdiff1d(np.arange(len(project)), project.assignments()["row"])
    own = accuracy(truth[~is_out][unanswered], project.labels()[unanswered])
    new = accuracy(truth[is_out], load_model(folder / "model").predict(rows[is_out]))
    return {"unanswered rows": 100 * own, "held out": 100 * new}


def cost(name: str, seed: int, data: Path, out: Path, folder: Path) -> dict[str, float]:
    """CPU seconds for a question, its answer and a refinement, after few and many assignments."""
    rows, truth = datasets.load_as_given(name, data, out / "vectors")
    names = datasets.class_names(name, data) or [f"class {each}" for each in np.unique(truth)]
    first, found = first_version(out, name, seed, rows, None), {}
    for count in (100, 10_000):
        project = Project.open(shutil.copytree(first, folder / str(count)))
        known = np.random.default_rng(seed).permutation(len(truth))[:count]
        project.assign(known, [names[each] for each in truth[known]])
        project.refine()
        answerer, times = SimulatedAnswerer(truth, names=names), []
        for _ in range(_TIMED_ANSWERS):
            began = process_time()
            answerer.assign_next(project)
            project.refine()
            times.append(process_time() - began)
        found[f"seconds after {count:,}"] = pd.Series(times).median()
    return found


MEASURES = {
    "held-out": (held_out, ("injuries", "nhs", "letter", "photos")),
    "cost": (cost, ("letter", "banking77")),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("--measures", nargs="+", choices=MEASURES, default=[*MEASURES])
    parser.add_argument("--sets", nargs="+", help="in place of each measure's own")
    parser.add_argument("--out", type=Path, default=Path("build/accuracy"))
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    logging.getLogger("linkwise").setLevel(logging.ERROR)
    for measure, sets in map(MEASURES.get, options.measures):
        for name in options.sets or sets:
            runs = []
            for seed in range(options.seeds):
                with TemporaryDirectory() as folder:
                    runs.append(measure(name, seed, options.data, options.out, Path(folder)))
            print(f"{name}: {mean_and_spread(runs)}", flush=True)


if __name__ == "__main__":
    main()
