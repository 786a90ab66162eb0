import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pytest
from sklearn.datasets import make_blobs

from linkwise import Project

# Set before PyTorch loads. On data this small more threads gain nothing, and on a busy machine
# they slow the tests many times over.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def blobs() -> pd.DataFrame:
    """120 rows in three clear groups. Row `i` is of the kind `i % 3`. Shared: do not change it."""
    points, _ = make_blobs([40] * 3, n_features=4, cluster_std=0.4, shuffle=False, random_state=1)
    table = pd.DataFrame(points.reshape(3, 40, 4).swapaxes(0, 1).reshape(120, 4), columns=[*"abcd"])
    return table.assign(kind=["ant", "bee", "cat"] * 40)


@pytest.fixture
def new_folder(tmp_path: Path, blobs: pd.DataFrame) -> Path:
    """A project of the blobs that has never been refined."""
    Project.create(tmp_path / "home" / "new", blobs, clusters=3, label="kind")
    return tmp_path / "home" / "new"


@pytest.fixture(scope="session")
def refined_once(tmp_path_factory: pytest.TempPathFactory, blobs: pd.DataFrame) -> Path:
    folder = tmp_path_factory.mktemp("shared") / "blobs"
    Project.create(folder, blobs, clusters=3, label="kind").refine()
    return folder


@pytest.fixture
def refined_folder(tmp_path: Path, refined_once: Path) -> Path:
    """This test's own copy of a project of the blobs, at version 1."""
    return Path(shutil.copytree(refined_once, tmp_path / "home" / "blobs"))


@pytest.fixture(scope="session")
def wait_for() -> Callable[[Callable[[], object]], object]:
    """Polls until a condition is true. The limit only turns a hang into a failure."""

    def wait(condition: Callable[[], object]) -> object:
        deadline = time.monotonic() + 300
        while not (result := condition()):
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.02)
        return result

    return wait
