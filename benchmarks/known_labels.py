"""ACC on the unlabelled rows, when a column gives the true class of a random share of the rows.

python -m benchmarks.known_labels DATA

The labels are for all of the classes, or for only some.
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from linkwise import Project
from linkwise.core.metrics import accuracy

from . import datasets
from .report import mean_and_spread

# For each column: the share of the classes that have labels, and the share of their rows that do.
_COLUMNS = {
    "1%": (1, 0.01),
    "10%": (1, 0.1),
    "10% of half the classes": (0.5, 0.1),
    "10% of a fifth of the classes": (0.2, 0.1),
}


def measure(
    labelled: datasets.Labelled, seed: int, folder: Path, count_given: bool = True
) -> dict[str, float]:
    """ACC with each column, and its gain over no labels on the same rows."""
    rows, truth = labelled
    rng, classes = np.random.default_rng(seed), truth.max() + 1
    draws, places = rng.random(len(truth)), rng.permutation(classes)[truth]
    known = pd.DataFrame(
        {
            name: np.where((places < of_classes * classes) & (draws < of_rows), truth, np.nan)
            for name, (of_classes, of_rows) in _COLUMNS.items()
        }
    )
    data = {"data": rows, "details": known}
    if isinstance(rows, pd.DataFrame):
        data = {"data": rows.join(known)}
    first, clusters = folder / "first", classes if count_given else None
    Project.create(first, clusters=clusters, ignore=_COLUMNS, seed=seed, **data).refine()
    start, found = Project.open(first).labels(), {}
    for name in _COLUMNS:
        project = Project.open(shutil.copytree(first, folder / name))
        project.revise(known=name)
        project.refine()
        rest = known[name].isna().to_numpy()
        found[name] = 100 * accuracy(truth[rest], project.labels()[rest])
        found[f"{name}, gain"] = found[name] - 100 * accuracy(truth[rest], start[rest])
    return {"no labels": 100 * accuracy(truth, start)} | found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("--sets", nargs="+", default=["pendigits", "letter", "banking77"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--vectors", type=Path, default=Path("build/accuracy/vectors"))
    parser.add_argument("--no-count", action="store_true", help="do not give the number of classes")
    options = parser.parse_args()
    for name in options.sets:
        labelled, runs = datasets.load(name, options.data, options.vectors), []
        for seed in range(options.seeds):
            with TemporaryDirectory() as folder:
                runs.append(measure(labelled, seed, Path(folder), not options.no_count))
        print(f"{name}: {mean_and_spread(runs)}", flush=True)


if __name__ == "__main__":
    main()
