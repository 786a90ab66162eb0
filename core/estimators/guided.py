"""The default method as an estimator: a project's refinement, without the folder or the map."""

from __future__ import annotations

import zlib
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin

from ..data.features.contents import vector_contents
from ..data.features.scaling import Scaling
from ..docstrings import explained_by
from ..evidence.work import Continuation, Work
from ..grouping.descriptions import Descriptions
from ..model.guided.training import DEFAULTS
from ..model.prediction import OwnRows, embed, predict, with_exceptions
from ..model.pretraining import pretrain
from ..model.refinement import refine
from ..project.arguments import device, integer
from ..records import Arrays, Clustering, Floats, Ints, Progress, Settings
from ..store.migration.old_arrays import upgraded, upgraded_regions
from ..store.migration.old_exceptions import exceptions_of
from . import checks
from .base import Embedder
from .glossary import GLOSSARY
from .known import known_groups
from .reporting import reporting

_LEAST_ROWS = 3


@explained_by(GLOSSARY)
@dataclass(repr=False, eq=False)
class GuidedClustering(ClusterMixin, Embedder):  # type: ignore[misc]
    """Clusters that follow a few pairs of any kind or known rows, some of which may be wrong.

    `fit` sets `labels_` and `n_clusters_`. The labels honour `must_link` and `cannot_link` wherever
    they can all hold, and so does `predict` on those same rows.

    Args:
        n_clusters: The number of clusters. With None, it is found.
        max_steps: The most training steps in a fit. With None, the method chooses.
        distance_weight: The weight of the pairs' term on distances in the embedding, lambda.
        membership_weight: The weight of the pairs' term on memberships, gamma.
        fuzzifier: The exponent m of the memberships in that term.
        warm_start: Whether a further `fit` on the same rows keeps the pretraining, the network and
            the cluster ids. Give it all the pairs so far. `known` rows start the clusters afresh.
    """

    n_clusters: int | None = None
    _: KW_ONLY
    max_steps: int | None = None
    distance_weight: float = DEFAULTS["lambda"]
    membership_weight: float = DEFAULTS["gamma"]
    fuzzifier: float = DEFAULTS["fuzzifier"]
    random_state: int | np.random.RandomState | None = None
    device: str = "auto"
    progress: bool | Progress = False
    warm_start: bool = False

    def fit(
        self,
        X: Any,
        y: object = None,
        *,
        known: ArrayLike | None = None,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        should_link: ArrayLike | None = None,
        should_not_link: ArrayLike | None = None,
    ) -> Self:
        """Cluster the rows, and return this estimator.

        Args:
            known: A group for some rows, as a number or a name, and -1 or None for the rest.
                `groups_` then has each of these groups by its id in `labels_`.
        """
        warm = bool(self.warm_start) and hasattr(self, "labels_")
        rows = checks.rows(self, X, reset=not warm, least=_LEAST_ROWS)
        given = must_link, cannot_link, should_link, should_not_link
        answers = checks.pairs(self, given, ("must", "cannot", "should", "should-not"), len(rows))
        groups, assigned = known_groups(known, len(rows))
        with checks.input_errors():
            settings, shape = self._settings(len(rows)), checks.row_shape(X)
            scaling = self._scaling if warm else _fit_scaling(rows, shape)
        if not scaling.weight.any():
            raise checks.InputError("Every row is the same, so there is nothing to cluster.")
        fingerprint = zlib.crc32(np.ascontiguousarray(rows).data)
        if warm and fingerprint != self._fingerprint:
            raise checks.InputError("warm_start needs the rows of the last fit, in their order.")

        with reporting(self.progress) as progress:
            previous = self._clustering if warm and not groups else None
            features = _scaled(rows, scaling).reshape(-1, *shape)
            pretrained = self._start if warm else pretrain(features, settings, progress)
            described, work = Descriptions(features), Work(answers, assigned)
            since = Continuation(unused_id=max(groups, default=-1) + 1)
            clustering = refine(described, pretrained, work, settings, previous, progress, since)
        own = OwnRows(clustering.labels, clustering.embedding, rows)
        network = with_exceptions(clustering.network, own, lambda some: vector_contents(rows[some]))
        self._scaling: Scaling = scaling
        self._start: Arrays = pretrained
        self._clustering: Clustering = replace(clustering, network=network)
        self._fingerprint: int = fingerprint
        self._n_features_out = clustering.embedding.shape[1]
        self.labels_ = clustering.labels
        self.groups_ = groups
        self.n_clusters_ = len(np.unique(clustering.labels))
        return self

    def transform(self, X: Any) -> Floats:
        """Return each row's embedding."""
        features = _scaled(self._rows(X), self._scaling)
        return embed(self._clustering.network, features)

    def predict(self, X: Any) -> Ints:
        """Return the id of each row's likeliest cluster."""
        rows = self._rows(X)
        features, network = _scaled(rows, self._scaling), self._clustering.network
        kept = exceptions_of(network).ids_of(vector_contents(rows), features)
        return predict(network, features, kept)[0]

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if hasattr(self, "labels_"):
            regions = upgraded_regions(self._clustering.regions)
            self._clustering = replace(self._clustering, regions=regions)
            self.groups_ = state.get("groups_", {})
            self._start = upgraded(self._start)

    def _rows(self, X: Any) -> Floats:
        checks.fitted(self, "labels_")
        return checks.rows(self, X, reset=False)

    def _settings(self, rows: int) -> Settings:
        overrides = {
            "lambda": checks.number(self.distance_weight, "distance_weight", 0),
            "gamma": checks.number(self.membership_weight, "membership_weight", 0),
            "fuzzifier": checks.number(self.fuzzifier, "fuzzifier", 1),
        }
        if self.max_steps is not None:
            overrides["steps"] = integer(self.max_steps, "max_steps", 1)
        clusters = None if self.n_clusters is None else checks.cluster_count(self.n_clusters, rows)
        seed = checks.seed(self.random_state)
        return Settings("guided", clusters, seed, device(self.device), overrides)


def _scaled(rows: Floats, scaling: Scaling) -> Floats:
    features = np.empty_like(rows)
    scaling.apply(rows, features)
    return features


def _fit_scaling(rows: Floats, shape: tuple[int, ...]) -> Scaling:
    """As a project scales an array."""
    if len(shape) == 1:
        return Scaling.fit(rows, each_column=None)
    if len(shape) > 3 or shape[2:] not in [(), (1,), (3,), (4,)]:
        raise checks.InputError(
            f"Each row has shape {shape}. Give vectors, or images as (height, width) with an "
            "optional last axis of 1, 3 or 4 channels."
        )
    return Scaling.fit(rows, each_column=False).alike_for_all_columns()
