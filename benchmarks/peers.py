"""Two other active clustering programs, on a ten-dimensional UMAP. They need the `peers` extra."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from linkwise.core.experiments.simulation import SimulatedAnswerer
from linkwise.core.metrics import score

from .datasets import Rows
from .scenarios import Point, Truth

ANSWERS = 100
_ATTEMPTS = 50
Embedding = NDArray[np.float64]
Same = Callable[[int, int], bool]


def _embedding(rows: Rows, seed: int, saved: Path) -> Embedding:
    if not saved.exists():
        from umap import UMAP

        x = scale(rows) if isinstance(rows, pd.DataFrame) else rows.reshape(len(rows), -1)
        x = PCA(50, random_state=seed).fit_transform(x) if x.shape[1] > 50 else x
        umap = UMAP(
            n_components=10, min_dist=0, random_state=seed, n_jobs=1, compatibility_layout=True
        )
        np.save(saved, umap.fit_transform(x).astype(float))
    return np.asarray(np.load(saved))


def _cobras(z: Embedding, same: Same, clusters: int) -> Truth:
    """It finds its own number of clusters."""
    from cobras_ts.cobras_kmeans import COBRAS_kmeans

    # Its own class for this imports a web server and plotting libraries.
    querier = SimpleNamespace(
        query_points=same, update_clustering=lambda _: None, continue_cluster_process=lambda: True
    )
    with patch.object(np, "int", int, create=True):  # an alias that NumPy has dropped
        clustering = COBRAS_kmeans(z, querier, ANSWERS).cluster()[0]
    return np.array(clustering.construct_cluster_labeling())


def _pckmeans(z: Embedding, same: Same, clusters: int) -> Truth:
    """With the explore-and-consolidate selection of its paper.

    It gives up when a cluster empties, and then gets a fresh start with fresh answers.
    """
    from active_semi_clustering.exceptions import EmptyClustersException

    for _ in range(_ATTEMPTS - 1):
        with suppress(EmptyClustersException):
            return _pckmeans_once(z, same, clusters)
    return _pckmeans_once(z, same, clusters)


def _pckmeans_once(z: Embedding, same: Same, clusters: int) -> Truth:
    from active_semi_clustering.active.pairwise_constraints import ExampleOracle, ExploreConsolidate
    from active_semi_clustering.semi_supervised.pairwise_constraints import PCKMeans

    oracle = ExampleOracle(np.zeros(len(z)), ANSWERS)
    count_question = oracle.query
    oracle.query = lambda a, b: count_question(a, b) and same(a, b)
    selection = ExploreConsolidate(clusters)
    selection.fit(z, oracle)
    must, cannot = selection.pairwise_constraints_
    return np.asarray(PCKMeans(clusters).fit(z, ml=must, cl=cannot).labels_)


PEERS = {
    "cobras": (_cobras, 0.0),
    "cobras-tenth-wrong": (_cobras, 0.1),
    "pckmeans": (_pckmeans, 0.0),
    "pckmeans-tenth-wrong": (_pckmeans, 0.1),
}


def play_peer(name: str, rows: Rows, truth: Truth, seed: int, saved: Path) -> list[Point]:
    peer, wrong = PEERS[name]
    z = _embedding(rows, seed, saved)
    np.random.seed(seed)  # both draw from the global generator
    answerer = SimulatedAnswerer(truth, wrong, seed)
    with np.errstate(**np.geterr()):  # importing PCK-means makes every later underflow an error
        labels = peer(z, lambda a, b: answerer.kind(a, b) == "must", len(np.unique(truth)))
    return [{"answers": ANSWERS, **(score(truth, labels) or {})}]
