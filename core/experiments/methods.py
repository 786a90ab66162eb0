"""Fits any method by its name. Experiments and the papers' reproduction both come through here.

`sdec` and `scdec` are the estimators, so they have the paper weighting of the pair terms.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..estimators import DEC, IDEC, SCDEC, SDEC, Autoencoder, ConstrainedKMeans, Refresh
from ..estimators.self_training import project_network
from ..evidence.work import Work
from ..grouping.descriptions import Descriptions
from ..model.kmeans import fit_kmeans
from ..model.pretraining import pretrain
from ..model.refinement import refine
from ..records import Answers, Arrays, Floats, Ints, Progress, Settings, no_progress, prefixed
from .design import SELF_TRAINED, USING_ANSWERS

# What a method starts from: a fitted autoencoder, or the arrays that `guided` pretrains.
Pretrained = Autoencoder | Arrays


@dataclass(frozen=True)
class Fitted:
    labels: Ints
    result: Arrays | None = None  # for a method that a project has, all that a version needs
    history: Sequence[Refresh] = ()
    pair_weight: float | None = None


class Methods:
    """Fits methods to the same `rows` with one seed. Those that start from k-means share it."""

    def __init__(
        self,
        rows: Floats,
        clusters: int,
        seed: int,
        device: str = "auto",
        progress: Progress = no_progress,
    ) -> None:
        self._rows, self._clusters, self._seed = rows, clusters, seed
        self._device, self._progress = device, progress
        self._kmeans = cache(lambda encoder: fit_kmeans(self._points(encoder), clusters, seed))

    def pretrain_guided(self, features: Floats) -> Arrays:
        """`features` are the rows as a project has them: scaled, and images in their shape."""
        return pretrain(features, self._guided_settings(), self._progress)

    def fit(
        self, method: str, answers: Answers, pretrained: Pretrained | None, **settings: Any
    ) -> Fitted:
        """`settings` go to the estimator of DEC, IDEC, SDEC or SC-DEC. The rest have none."""
        if isinstance(pretrained, Mapping):
            return self._guided(answers, pretrained)
        if method in SELF_TRAINED:
            return self._self_trained(method, answers, autoencoder=pretrained, **settings)
        self._progress("Clustering", 0)
        kmeans = self._kmeans(pretrained)
        if method not in USING_ANSWERS:
            return Fitted(kmeans.labels_)
        same, different = answers.same_and_different()
        constrained = ConstrainedKMeans(
            self._clusters, init=kmeans.cluster_centers_, n_init=1, random_state=self._seed
        ).fit(self._points(pretrained), must_link=same, cannot_link=different)
        return Fitted(constrained.labels_, pair_weight=constrained.pair_weight_)

    def _self_trained(self, method: str, answers: Answers, **settings: Any) -> Fitted:
        same, different = answers.same_and_different()
        estimator, pairs = {
            "dec": (DEC, {}),
            "idec": (IDEC, {}),
            "sdec": (SDEC, {"must_link": same, "cannot_link": different}),
            "scdec": (SCDEC, {"should_link": same, "should_not_link": different}),
        }[method]
        how: dict[str, Any] = {"device": self._device, "progress": self._progress, **settings}
        fitted = estimator(self._clusters, random_state=self._seed, **how).fit(self._rows, **pairs)
        embedding, membership = fitted._assign(self._rows)
        result = _result(fitted.labels_, membership.max(1), embedding, project_network(fitted))
        return Fitted(fitted.labels_, result, fitted.history_, vars(fitted).get("pair_weight_"))

    def _guided(self, answers: Answers, pretrained: Arrays) -> Fitted:
        settings = self._guided_settings()
        described = Descriptions(self._rows)
        found = refine(described, pretrained, Work(answers), settings, None, self._progress)
        result = _result(found.labels, found.confidence, found.embedding, found.network)
        return Fitted(found.labels, result)

    def _guided_settings(self) -> Settings:
        return Settings("guided", self._clusters, self._seed, self._device)

    def _points(self, autoencoder: Autoencoder | None) -> Floats:
        return self._rows if autoencoder is None else autoencoder.transform(self._rows)


def _result(labels: Ints, confidence: Floats, embedding: Floats, network: Arrays) -> Arrays:
    rows: Arrays = {"labels": labels, "confidence": confidence, "embedding": embedding}
    return {**rows, **prefixed("network", network)}
