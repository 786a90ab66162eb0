import gc
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw
from scipy import sparse
from sklearn.datasets import make_blobs

from .child_processes import sitecustomize

# Set before numba loads. On data this small more threads gain nothing, and on a busy machine
# they slow the tests many times over.
for library in ("OMP", "MKL", "OPENBLAS", "NUMBA"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")

import linkwise  # noqa: E402

if linkwise.__file__ is None:
    left = next(iter(linkwise.__path__))
    raise pytest.UsageError(f"An earlier install left {left}, which hides this one. Delete it.")

from linkwise import Project  # noqa: E402
from linkwise.core.data.writers.h5ad import save_h5ad  # noqa: E402

gc.set_threshold(sitecustomize.ALLOCATIONS_A_COLLECTION)


@contextmanager
def _small_models(*kept: str) -> Iterator[None]:
    from linkwise.core.grouping import posterior
    from linkwise.core.model import pretraining

    with pytest.MonkeyPatch.context() as patch:
        if "networks" not in kept:
            sitecustomize.narrow_networks(pretraining, patch.setattr)
        if "sampler" not in kept:
            sitecustomize.few_chains(posterior, patch.setattr)
        yield


@pytest.fixture(scope="module", autouse=True)
def model_size(request: pytest.FixtureRequest) -> Iterator[None]:
    marker = request.node.get_closest_marker("full_size")
    with _small_models(*marker.args if marker else ()):
        yield


@pytest.fixture(scope="session", autouse=True)
def quick_child_processes() -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(sitecustomize.__file__).parent), os.pathsep)
        yield


@pytest.fixture(scope="session", autouse=True)
def compiled_umap() -> None:
    """Or the maps would depend on how far a compiler in the background has come."""
    from linkwise.core.grouping.compiling import cache_folder
    from linkwise.core.map import umap_layout
    from linkwise.core.store.locks import holding

    if find_spec("umap") and not umap_layout.is_compiled():  # .ci/gpu does without it
        with holding(cache_folder() / "umap.lock"):
            umap_layout.load()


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
    with _small_models():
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


@pytest.fixture
def save(tmp_path: Path) -> Callable[..., Path]:
    """Writes a text file."""

    def write(text: str, name: str = "table.CSV", encoding: str = "utf-8") -> Path:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def photos(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """JPEGs and PNGs of many sizes: eight red discs, and eight blue stripes. Do not change it."""
    folder = tmp_path_factory.mktemp("given") / "photos"
    for number in range(16):
        width, height = 90 + 9 * number, 160 - 4 * number
        image, kind = Image.new("RGB", (width, height), "white"), ["discs", "stripes"][number % 2]
        pen = ImageDraw.Draw(image)
        if kind == "discs":
            pen.circle((width / 2, height / 2), 25 + number, "red")
        else:
            for left in range(number % 5, width, 16):
                pen.rectangle((left, 0, left + 7, height), "blue")
        (folder / kind).mkdir(parents=True, exist_ok=True)
        image.save(folder / kind / f"{number:02}.{'JPG' if number % 4 < 2 else 'png'}")
    return folder


@pytest.fixture(scope="session")
def sentences() -> pd.DataFrame:
    """24 texts on two topics, in turn. Shared: do not change it."""
    cooking = [
        f"{verb} the {food} in a hot pan with butter and salt"
        for verb in ("Fry", "Roast", "Simmer")
        for food in ("onions", "carrots", "potatoes", "mushrooms")
    ]
    banking = [
        f"Why was my {thing} {fate} by the bank this morning?"
        for thing in ("card payment", "transfer", "deposit")
        for fate in ("declined", "delayed", "reversed", "blocked")
    ]
    texts = [text for pair in zip(cooking, banking, strict=True) for text in pair]
    return pd.DataFrame({"text": texts, "topic": ["cooking", "banking"] * 12})


@pytest.fixture(scope="session")
def cells_file(tmp_path_factory: pytest.TempPathFactory, blobs: pd.DataFrame) -> Path:
    """An AnnData file of made-up gene counts, for cells of the blobs' three kinds."""
    import anndata

    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("given") / "cells.h5ad"
    counts = rng.poisson(np.tile(rng.gamma(0.7, 9, (3, 30)), (40, 1)))
    obs = pd.DataFrame({"kind": list(blobs["kind"])}, [f"cell-{n}" for n in range(120)])
    var = pd.DataFrame(index=[f"gene {n}" for n in range(30)])
    obsm = {"X_pca": blobs[[*"abcd"]].to_numpy()}
    save_h5ad(anndata.AnnData(sparse.csr_matrix(counts), obs, var, obsm=obsm), path)
    return path


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    """Tests that share a file's fixtures, or the browser's server, stay together."""
    from xdist.scheduler import LoadFileScheduling

    class Together(LoadFileScheduling):
        def _split_scope(self, nodeid):
            file = super()._split_scope(nodeid)
            return "browser" if "browser/" in file else file

    config.option.loadscopereorder = False  # it would keep the files with few, long tests for last
    return Together(config, log)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    for item in items:
        if item.path.parent.name == "browser":
            item.add_marker("slow")
    # The quick files come last, so that parallel processes finish together.
    slow_files = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow_files)
