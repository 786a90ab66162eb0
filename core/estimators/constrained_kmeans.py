"""Pairwise constrained k-means, the papers' baseline KM-cst."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.base import ClusterMixin
from sklearn.metrics import pairwise_distances_argmin
from sklearn.metrics.pairwise import euclidean_distances

from ..docstrings import explained_by
from ..model.kmeans import RESTARTS, fit_kmeans
from ..project.arguments import integer
from ..records import Answers, Floats, Ints
from . import checks
from .base import Estimator
from .glossary import GLOSSARY


@explained_by(GLOSSARY)
@dataclass(repr=False, eq=False)
class ConstrainedKMeans(ClusterMixin, Estimator):  # type: ignore[misc]
    """k-means, plus a cost for each broken pair (Basu, Banerjee and Mooney 2004).

    It starts from scikit-learn's `KMeans`. `fit` sets `labels_`, `cluster_centers_`, `pair_weight_`
    and `n_iter_`.

    Args:
        pair_weight: The cost of a broken pair. "auto" is the mean squared distance from a row to
            its centre at the start.
        init: How `KMeans` picks its first centres.
        max_iter: The most rounds with the pairs.
    """

    n_clusters: int = 8
    _: KW_ONLY
    pair_weight: float | Literal["auto"] = "auto"
    init: str | ArrayLike = "k-means++"
    n_init: int = RESTARTS
    max_iter: int = 300
    random_state: int | np.random.RandomState | None = None

    def fit(
        self,
        X: Any,
        y: object = None,
        *,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        should_link: ArrayLike | None = None,
        should_not_link: ArrayLike | None = None,
    ) -> Self:
        """Cluster the rows, and return this estimator.

        Args:
            should_link: Refused, as the method has no soft pairs.
            should_not_link: Refused too.
        """
        rows = checks.rows(self, X, reset=True)
        given = must_link, cannot_link, should_link, should_not_link
        answers = checks.pairs(self, given, ("must", "cannot"), len(rows))
        with checks.input_errors():
            clusters = checks.cluster_count(self.n_clusters, len(rows))
            weight, seed = checks.weight(self.pair_weight), checks.seed(self.random_state)
            rounds = integer(self.max_iter, "max_iter", 1)
            start = fit_kmeans(rows, clusters, seed, self.n_init, self.init)
        self.pair_weight_ = start.inertia_ / len(rows) if weight is None else weight
        labels, centres = start.labels_.astype(np.int64), start.cluster_centers_
        costs = self.pair_weight_ * _cost_of_sharing(answers, len(rows))
        turns = _turns(costs, np.random.default_rng(seed))
        self.n_iter_ = 0
        while self.n_iter_ < rounds:
            self.n_iter_ += 1
            before, distances = labels.copy(), euclidean_distances(rows, centres, squared=True)
            for turn in turns:
                shared = costs[turn] @ _members(labels, clusters)
                labels[turn] = (distances[turn] + shared.toarray()).argmin(1)
            if np.array_equal(labels, before):
                break
            sizes = np.bincount(labels, minlength=clusters)
            sums, kept = _members(labels, clusters).T @ rows, sizes > 0
            centres[kept] = sums[kept] / sizes[kept, None]
        self.labels_ = labels
        self.cluster_centers_: Floats = centres
        return self

    def predict(self, X: Any) -> Ints:
        """Return the number of each row's nearest centre. Pairs play no part."""
        checks.fitted(self, "labels_")
        rows = checks.rows(self, X, reset=False)
        return np.asarray(pairwise_distances_argmin(rows, self.cluster_centers_))


def _cost_of_sharing(answers: Answers, rows: int) -> csr_array:
    """For two rows, how many more of their pairs break in one cluster than in two."""
    signs = np.where(answers.together, -1.0, 1.0)
    one_way = csr_array((signs, (answers.a, answers.b)), shape=(rows, rows))
    return one_way + one_way.T


def _turns(costs: csr_array, rng: np.random.Generator) -> list[Ints]:
    """Sets of rows with no pair inside. Moving a set at once equals moving its rows one by one."""
    turn_of = np.full(costs.shape[0], -1)
    for row in rng.permutation(len(turn_of)):
        taken = set(turn_of[costs.indices[costs.indptr[row] : costs.indptr[row + 1]]].tolist())
        turn_of[row] = next(turn for turn in range(len(taken) + 1) if turn not in taken)
    return [np.flatnonzero(turn_of == turn) for turn in range(turn_of.max() + 1)]


def _members(labels: Ints, clusters: int) -> csr_array:
    ones = np.ones(len(labels), np.float32)
    return csr_array((ones, labels, np.arange(len(labels) + 1)), shape=(len(labels), clusters))
