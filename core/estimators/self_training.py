"""The fit that DEC, IDEC, SDEC and SC-DEC share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from os import PathLike
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin, clone
from sklearn.frozen import FrozenEstimator

from ..docstrings import explained_by
from ..model.devices import Device, resolve_device, run_on
from ..model.kmeans import RESTARTS
from ..model.networks import ClusterNetwork, Perceptron, to_array, to_tensor
from ..model.optimiser import Descent
from ..model.published.pair_terms import PairTerm
from ..model.published.self_training import (
    SETTLED_SHARE,
    ClusteringPlan,
    Recentring,
    Refresh,
    SelfTraining,
    start_centres,
)
from ..model.training import BATCH_ROWS
from ..project.arguments import choice, device, integer
from ..records import AnswerKind, Arrays, Floats, Ints, Progress, prefixed
from . import checks, presets
from .autoencoder import Autoencoder, Pretrained
from .base import Embedder
from .checkpoints import checkpoint_folder, run_resumably
from .glossary import GLOSSARY
from .reporting import reporting


@explained_by(GLOSSARY)
@dataclass(repr=False, eq=False)
class SelfTrainedClustering(ClusterMixin, Embedder):  # type: ignore[misc]
    n_clusters: int = 8
    _: KW_ONLY
    autoencoder: Autoencoder | None = None
    n_init: int = RESTARTS
    max_steps: int = 1536
    refresh_every: int = 256
    tol: float = SETTLED_SHARE
    batch_size: int = BATCH_ROWS
    optimiser: Literal["sgd", "adam"] = "sgd"
    learning_rate: float = 0.01
    momentum: float = 0.9
    random_state: int | np.random.RandomState | None = None
    device: str = "auto"
    progress: bool | Progress = False
    callback: Callable[[Refresh, Floats], bool | None] | None = None
    warm_start: bool = False
    checkpoint: str | PathLike[str] | None = None

    _PRESETS: ClassVar[Mapping[str, presets.Preset]] = presets.DEC
    _KINDS: ClassVar[tuple[AnswerKind, ...]] = ()
    _TRAINS_DECODER: ClassVar[bool] = False

    @classmethod
    def from_preset(cls, name: str, **settings: Any) -> Self:
        """Return an estimator with a paper's settings, pretraining included.

        Args:
            name: For DEC and IDEC, "dec". For SDEC, "sdec". For SCDEC, "scdec-mnist", "scdec-usps"
                or "scdec-stl10".
        """
        preset = presets.look_up(cls._PRESETS, name)
        preset["autoencoder"] = Autoencoder.from_preset(preset["autoencoder"])
        return cls(**{**preset, **settings})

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

        SDEC takes `must_link` and `cannot_link`, and SCDEC the other two. DEC and IDEC take no
        pairs. It sets `labels_`, `cluster_centers_`, `history_`, `n_iter_` and `autoencoder_`.
        """
        warm = bool(self.warm_start) and hasattr(self, "labels_")
        rows = checks.rows(self, X, reset=not warm)
        given = must_link, cannot_link, should_link, should_not_link
        answers = checks.pairs(self, given, self._KINDS, len(rows))
        with checks.input_errors():
            clusters = checks.cluster_count(self.n_clusters, len(rows))
            plan, term, is_done = self._plan(), self._pair_term(), self._stopping_rule()
            restarts, seed = integer(self.n_init, "n_init", 1), checks.seed(self.random_state)
            refits_centres = self._refits_centres()
            where = device(self.device)
            folder = checkpoint_folder(self.checkpoint, self.random_state)

        def train(on: Device) -> tuple[Pretrained, Floats, list[Refresh], float]:
            x, encoder = to_tensor(inputs, on), Perceptron.load(pretrained.encoder, on)
            if warm and len(self.cluster_centers_) == clusters:
                network = ClusterNetwork(encoder, to_tensor(self.cluster_centers_, on), 1.0)
            else:
                network = start_centres(encoder, x, clusters, seed, restarts)
            decoder = Perceptron.load(pretrained.decoder, on) if self._TRAINS_DECODER else None
            # Pairs draw from a generator of their own, so every method sees the same batches.
            row_rng, pair_rng = np.random.default_rng([seed, earlier_steps]).spawn(2)
            pairs, weight = term.loss(answers, network, x, pair_rng) if term else (None, 0.0)
            has_pair_term = pairs is not None and weight != 0  # without one, the method is DEC
            recentring = Recentring(seed, restarts) if refits_centres and has_pair_term else None
            training = SelfTraining(network, decoder, pairs, x, plan, is_done, row_rng, recentring)
            causes = [
                *(type(self).__name__, plan, term, recentring, self.tol, clusters, restarts, seed),
                *(inputs, answers.a, answers.b, answers.kinds, *pretrained.encoder.values()),
            ]
            run_resumably(training, folder, causes, progress)
            decoder_arrays = pretrained.decoder if decoder is None else decoder.arrays()
            trained = replace(pretrained, encoder=encoder.arrays(), decoder=decoder_arrays)
            return trained, to_array(training.centres), training.history, weight

        earlier_steps = self.n_iter_ if warm else 0
        with reporting(self.progress) as progress:
            autoencoder = self.autoencoder_ if warm else self._pretrain(rows, seed, progress)
            pretrained = self._trained if warm else autoencoder._pretrained
            inputs = pretrained.inputs(rows)
            trained, centres, history, weight = run_on(where, train)[0]

        self._trained: Pretrained = trained
        self.autoencoder_: Autoencoder = autoencoder
        self.cluster_centers_: Floats = centres
        self.history_ = history
        self.labels_ = history[-1].labels.astype(np.int64)
        self.n_iter_: int = earlier_steps + history[-1].step
        self._n_features_out = self.cluster_centers_.shape[1]
        if term:
            self.pair_weight_ = weight
        return self

    def transform(self, X: Any) -> Floats:
        """Return each row's embedding. It runs on the CPU, wherever training ran."""
        return self._assign(X)[0]

    def predict_membership(self, X: Any) -> Floats:
        """Return each row's memberships q, with a column for each cluster."""
        return self._assign(X)[1]

    def predict(self, X: Any) -> Ints:
        """Return the number of each row's nearest centre."""
        return np.asarray(self.predict_membership(X).argmax(1))

    def _assign(self, X: Any) -> tuple[Floats, Floats]:
        checks.fitted(self, "labels_")
        cpu = resolve_device("cpu")
        encoder = Perceptron.load(self._trained.encoder, cpu)
        x = to_tensor(self._trained.inputs(checks.rows(self, X, reset=False)), cpu)
        return ClusterNetwork(encoder, to_tensor(self.cluster_centers_, cpu), 1.0).assign(x)

    def _pretrain(self, rows: Floats, seed: int, progress: Progress) -> Autoencoder:
        given = Autoencoder() if self.autoencoder is None else self.autoencoder
        if isinstance(given, FrozenEstimator):
            given = given.estimator
        if not isinstance(given, Autoencoder):
            raise checks.InputError(f"autoencoder must be an Autoencoder, not {given!r}.")
        if hasattr(given, "_pretrained"):
            if (width := len(given._pretrained.mean)) != rows.shape[1]:
                raise checks.InputError(
                    f"The autoencoder was fitted on {width} features, but X has {rows.shape[1]}."
                )
            return given
        own: Autoencoder = clone(given).set_params(
            random_state=seed if given.random_state is None else given.random_state,
            device=self.device if given.device == "auto" else given.device,
            checkpoint=given.checkpoint or self.checkpoint,
            progress=given.progress or progress,
        )
        own.fit(rows).progress = given.progress  # a bar cannot be copied with the estimator
        return own

    def _plan(self) -> ClusteringPlan:
        descent = Descent(
            choice(self.optimiser, "optimiser", ("sgd", "adam")),
            checks.positive(self.learning_rate, "learning_rate"),
            checks.number(self.momentum, "momentum", 0, 1),
            largest_gradient=None,
        )
        return ClusteringPlan(
            integer(self.max_steps, "max_steps", 0),
            descent,
            integer(self.refresh_every, "refresh_every", 1),
            integer(self.batch_size, "batch_size", 1),
        )

    def _pair_term(self) -> PairTerm | None:
        return None

    def _refits_centres(self) -> bool:
        return False

    def _stopping_rule(self) -> Callable[[Refresh, Floats], bool]:
        tol, callback = checks.number(self.tol, "tol", 0, 1), self.callback
        if not (callback is None or callable(callback)):
            raise checks.InputError(f"callback must be a function, not {callback!r}.")

        def is_done(refresh: Refresh, embedding: Floats) -> bool:
            return bool(callback and callback(refresh, embedding)) or refresh.changed < tol

        return is_done


def project_network(fitted: SelfTrainedClustering) -> Arrays:
    """The trained network, in the form that a project's version keeps it."""
    trained, cpu = fitted._trained, resolve_device("cpu")
    centres = to_tensor(fitted.cluster_centers_, cpu)
    inputs = {"mean": trained.mean, "scale": np.array([trained.scale], np.float32)}
    return {
        **prefixed("inputs", inputs),
        **prefixed("decoder", trained.decoder if fitted._TRAINS_DECODER else {}),
        **ClusterNetwork(Perceptron.load(trained.encoder, cpu), centres, 1.0).arrays(),
        "ids": np.arange(len(centres)),
    }
