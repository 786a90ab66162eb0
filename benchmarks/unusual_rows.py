"""Which new rows a model marks as unusual before an append, and the inbox after it.

python -m benchmarks.unusual_rows DATA
"""

import argparse
import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image

from linkwise import Project
from linkwise.core.data.features.pretrained import TEXT_ENCODER
from linkwise.core.model.encoders import PretrainedEncoders
from linkwise.core.records import Bools, Floats, Ints, no_progress

from . import datasets

# How many classes the project never sees.
SETS = {"pendigits": 2, "usps": 2, "banking77": 10, "hwu64": 10}
_JUNK_ROWS, _TEXTS = 500, 5000


def _vectors(texts: "pd.Series[str]", saved: Path) -> Floats:
    if not saved.exists():
        saved.parent.mkdir(parents=True, exist_ok=True)
        encoders = PretrainedEncoders("auto", no_progress)
        np.save(saved, encoders.texts(TEXT_ENCODER, texts, len(texts)))
    return np.nan_to_num(np.load(saved))


def load(name: str, data: Path, cache: Path) -> tuple[Floats, Ints, Floats]:
    """A set's rows, their classes, and junk of the same form."""
    if name == "pendigits":
        table, truth = datasets.load(name, data, cache)
        rows = np.asarray(table)
        return rows, truth, np.random.default_rng(0).permuted(rows, axis=0)[:_JUNK_ROWS]
    if name == "usps":
        clothes = datasets.load("fashion", data, cache)[0][:_JUNK_ROWS]
        small = np.array([Image.fromarray(each).resize((16, 16)) for each in clothes])
        return *datasets.load(name, data, cache), small
    table = pd.read_csv(data / f"{name}.csv").sample(_TEXTS, random_state=0)
    reports = pd.read_csv(data / "mine_injuries.csv")["text"][:_JUNK_ROWS]
    rows = _vectors(table["text"], cache / f"{name}.npy")
    return rows, pd.factorize(table["label"])[0], _vectors(reports, cache / "junk.npy")


def measure(
    rows: Floats, truth: Ints, junk: Floats, unseen_classes: int, seed: int, folder: Path
) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(truth))
    is_unseen = np.isin(truth[order], rng.permutation(truth.max() + 1)[:unseen_classes])
    known, unseen = rows[order[~is_unseen]], rows[order[is_unseen]]
    project = Project.create(folder / "first", known[:2000], seed=seed)
    project.refine()
    model = project.model()

    def marks(batch: Floats) -> Bools:
        with TemporaryDirectory(dir=folder) as scratch:
            copy = Project.open(shutil.copytree(folder / "first", Path(scratch, "copy")))
            copy.append(batch)
            copy.refine()
            return np.c_[model.predict_table(batch)["unusual"], copy.inbox()["unusual"]]

    mixed = marks(np.r_[known[3200:3600], unseen[:80], junk[rng.permutation(len(junk))[:20]]])
    found = {
        "ordinary, of 100": np.r_[marks(known[2000:2100]), marks(known[2100:2200])],
        "ordinary, of 1,000": marks(known[2200:3200]),
        "ordinary, mixed": mixed[:400],
        "unseen classes": mixed[400:480],
        "junk": mixed[480:],
    }
    shares = {kind: each.mean(0) for kind, each in found.items()}
    by_model, by_inbox = np.concatenate([*found.values()]).T
    return 100 * pd.DataFrame(
        {**shares, "differ": np.mean(by_model != by_inbox)}, ["model", "inbox"]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("--cache", type=Path, default=Path("build/unusual"), help="for vectors")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=[*SETS])
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    logging.getLogger("linkwise").setLevel(logging.ERROR)
    for name in options.sets:
        loaded, runs = load(name, options.data, options.cache), []
        for seed in range(options.seeds):
            with TemporaryDirectory() as folder:
                runs.append(measure(*loaded, SETS[name], seed, Path(folder)))
        print(name, (sum(runs) / len(runs)).round(1).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
