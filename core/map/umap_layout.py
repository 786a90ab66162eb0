"""Lays out a few thousand points with umap-learn.

On a new install, even importing it compiles for most of a minute. So ask `is_compiled` first.
"""

import hashlib
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ..grouping.compiling import cache_folder, cached_in, can_keep_in
from ..records import Floats, Ints
from .placement import among_themselves

_A, _B = 0.992, 1.112  # the curve for min_dist=0.3, which leaves room to click
_EPOCHS_AFRESH = 200
_TRIAL_SIZES = (20, 1100)  # umap-learn has other code for over 1,024 points
# numba's default threading layer aborts the process if two threads enter it.
_lock = threading.Lock()


def is_compiled() -> bool:
    folder = cache_folder()
    return (folder / _mark_name()).exists() and can_keep_in(folder)


def load() -> None:
    """Compile all that a layout needs, or read it from numba's cache."""
    for size in _TRIAL_SIZES:
        points = np.random.default_rng(0).random((size, 2), np.float32)
        optimise(*among_themselves(points), points, 8, np.ones(size))
    (cache_folder() / _mark_name()).touch()


def afresh(distances: Floats, neighbours: Ints, start: Floats) -> Floats:
    return optimise(distances, neighbours, start, _EPOCHS_AFRESH, None)


def optimise(
    distances: Floats, neighbours: Ints, start: Floats, epochs: int, pace: Floats | None
) -> Floats:
    """With each point's `pace`, from 0 to 1, the places at the `start` are taken to be good.

    The class `UMAP` would rescale them, and so move every point.
    """
    with _lock, _one_thread():
        with cached_in(cache_folder()):
            from umap.layouts import optimize_layout_euclidean
            from umap.umap_ import fuzzy_simplicial_set, make_epochs_per_sample

        known = {"knn_indices": neighbours.astype(np.int64), "knn_dists": distances}
        graph = fuzzy_simplicial_set(start, neighbours.shape[1], None, "euclidean", **known)[0]
        graph, places = graph.tocsr(), np.array(start, np.float32, order="C")
        return np.asarray(
            optimize_layout_euclidean(
                head_embedding=places,
                tail_embedding=places,
                head=None,
                tail=None,
                n_epochs=epochs,
                n_vertices=len(places),
                epochs_per_sample=make_epochs_per_sample(graph.data, epochs),
                a=_A,
                b=_B,
                rng_state=np.ones(3, np.int64),
                csr_indptr=graph.indptr,
                csr_indices=graph.indices,
                csr_data=graph.data,
                good_initialization=pace is not None,
                vertex_step_scale=pace,
            )
        )


@contextmanager
def _one_thread() -> Iterator[None]:
    """On so few points, more would mostly wait for each other."""
    import numba

    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        yield
    finally:
        numba.set_num_threads(threads)


@cache
def _mark_name() -> str:
    """It changes with everything by which numba's cache goes stale."""
    from llvmlite.binding import get_host_cpu_features, get_host_cpu_name

    specs = [find_spec(name) for name in ("umap", "pynndescent")]
    sources = [Path(spec.origin) for spec in specs if spec and spec.origin]
    installs = [(str(each), each.stat().st_mtime) for each in sources]
    machine = sys.version, version("numba"), get_host_cpu_name(), get_host_cpu_features().flatten()
    return f"umap-{hashlib.sha256(repr((installs, machine)).encode()).hexdigest()[:16]}.compiled"
