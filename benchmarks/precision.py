"""Whether a model that was made with bfloat16 labels rows alike on a machine without it.

python -m benchmarks.precision DATA
"""

import argparse
import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from zipfile import ZipFile

import numpy as np
import pandas as pd

from linkwise import Project
from linkwise.core.processor import has_bfloat16

_TEXTS, _PHOTOS, _ANSWERS = 1000, 200, 60


def _rows(data: Path, scratch: Path) -> dict[str, pd.DataFrame]:
    """Each table has its rows in the first column, and their `label`."""
    texts = pd.read_csv(data / "mine_injuries.csv", keep_default_na=False)[["text", "label"]]
    with ZipFile(data / "cifar10_photos.zip") as archive:
        archive.extractall(scratch)
    paths = sorted(scratch.rglob("*.jpg"))
    photos = pd.DataFrame({"file": map(str, paths), "label": [each.parent.name for each in paths]})
    return {
        "injuries": texts.sample(2 * _TEXTS, random_state=0),
        "photos": photos.sample(2 * _PHOTOS, random_state=0),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    options = parser.parse_args()
    logging.getLogger("linkwise").setLevel(logging.ERROR)
    if not has_bfloat16():
        print("This CPU has no bfloat16, so there is nothing to compare.")
        return
    with TemporaryDirectory() as scratch:
        for name, table in _rows(options.data, Path(scratch, "files")).items():
            rows, own = table.drop(columns="label"), len(table) // 2
            project = Project.create(Path(scratch, name), rows[:own])
            project.assign(range(_ANSWERS), [*table["label"][:_ANSWERS]])
            project.refine()
            here = np.r_[project.labels(), project.predict(rows[own:])]
            with patch("linkwise.core.model.devices.has_bfloat16", lambda: False):
                differs = project.predict(rows) != here
            print(
                f"{name}: labels differ for {differs[:own].sum()} of its own {own} rows, "
                f"and for {differs[own:].sum()} of as many new ones"
            )


if __name__ == "__main__":
    main()
