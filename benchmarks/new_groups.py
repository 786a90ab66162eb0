"""Whether the inbox, and a saved model, find the classes that first appear in the next batch.

python -m benchmarks.new_groups DATA
"""

import argparse
import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from linkwise import Project, load_model
from linkwise.core.records import Bools, Ints

from . import datasets
from .datasets import Labelled
from .report import mean_and_spread

# How many classes are known, and how many are new.
SETS = {"hwu64": (30, 5), "banking77": (30, 5), "mnist": (7, 3)}


def judged(table: pd.DataFrame, truth: Ints, is_new: Bools) -> dict[str, float]:
    """A class is found if one proposal is mostly of that class, and holds most of it."""
    counts = pd.crosstab(table["candidate"].to_numpy(), truth)
    is_match = counts.gt(counts.sum(axis=1) / 2, axis=0) & (counts > counts.sum() / 2)
    is_caught = (table["unusual"] | (table["candidate"] >= 0)).to_numpy()
    return {
        "classes found": is_match.loc[0:, np.unique(truth[is_new])].any().sum(),
        "proposals": len(counts.loc[0:]),
        "% of new rows": 100 * is_caught[is_new].mean(),
        "% of known rows": 100 * is_caught[~is_new].mean(),
    }


def measure(
    labelled: Labelled, name: str, sizes: argparse.Namespace, seed: int, folder: Path
) -> dict[str, dict[str, float]]:
    (rows, truth), rng = labelled, np.random.default_rng(seed)
    known, new = np.split(rng.permutation(truth.max() + 1), np.cumsum(SETS[name]))[:2]
    order = rng.permutation(len(truth))
    is_known = np.isin(truth[order], known)
    is_first = is_known & (is_known.cumsum() <= sizes.first)
    # The first rows have thinned the known classes, so the new ones are thinned alike.
    is_left = np.arange(len(order)) > np.flatnonzero(is_first).max()
    first = order[is_first]
    batch = order[is_left & (is_known | np.isin(truth[order], new))][: sizes.batch]
    usual = order[is_left & is_known][: sizes.batch]

    def taken(which: Ints) -> datasets.Rows:
        return rows.iloc[which] if isinstance(rows, pd.DataFrame) else rows[which]

    project = Project.create(folder / "first", taken(first), seed=seed)
    given = truth[first][: sizes.assigned]
    for each in np.unique(given):
        project.assign(np.flatnonzero(given == each), f"class {each}")
    project.refine()
    project.save_model(folder / "model")
    model = load_model(folder / "model")

    def tables(which: Ints, copy: str) -> dict[str, pd.DataFrame]:
        project = Project.open(shutil.copytree(folder / "first", folder / copy))
        project.append(taken(which))
        project.refine()
        return {"inbox": project.inbox(), "model": model.predict_table(taken(which), propose=True)}

    with_new, without = tables(batch, "with new"), tables(usual, "without")
    return {
        way: {
            **judged(table, truth[batch], np.isin(truth[batch], new)),
            "proposals with nothing new": without[way]["candidate"].max() + 1,
        }
        for way, table in with_new.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("--cache", type=Path, help="for text vectors; by default DATA")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=[*SETS])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first", type=int, default=2000, help="the project's rows")
    parser.add_argument("--assigned", type=int, help="how many of those; by default all")
    parser.add_argument("--batch", type=int, default=500, help="the next batch's rows")
    options = parser.parse_args()
    logging.getLogger("linkwise").setLevel(logging.ERROR)
    for name in options.sets:
        labelled, runs = datasets.load(name, options.data, options.cache or options.data), []
        for seed in range(options.seeds):
            with TemporaryDirectory() as folder:
                runs.append(measure(labelled, name, options, seed, Path(folder)))
        for way in runs[0]:
            print(f"{name}, {way}: {mean_and_spread([each[way] for each in runs])}", flush=True)


if __name__ == "__main__":
    main()
