"""The papers' pretraining as a transformer, so that several methods can share it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
from sklearn.utils.extmath import randomized_svd

from ..docstrings import explained_by
from ..model.devices import Device, resolve_device, run_on
from ..model.networks import Perceptron, to_array, to_tensor
from ..model.optimiser import Descent
from ..model.published.autoencoder import DROPPED_SHARE, WIDTHS, Pretraining, PretrainingPlan
from ..model.training import BATCH_ROWS
from ..project.arguments import choice, device, integer
from ..records import Arrays, Floats, Progress
from . import checks, presets
from .base import Embedder
from .checkpoints import checkpoint_folder, run_resumably
from .glossary import GLOSSARY
from .reporting import reporting

# An epoch of a small data set is a step or two, which would teach the network nothing.
_LEAST_STEPS_AN_EPOCH = 4
# DEC's rate of 0.1 suits data whose strongest direction holds a fifth of the variance.
_RATE_TIMES_SHARE = 0.02
_HIGHEST_RATE = 1.0
_ADAM_RATE = 1e-3


@dataclass(frozen=True)
class Pretrained:
    """A fitted autoencoder as plain arrays."""

    mean: Floats
    scale: float
    encoder: Arrays
    decoder: Arrays

    def inputs(self, rows: Floats) -> Floats:
        return (rows - self.mean) / self.scale


@explained_by(GLOSSARY)
@dataclass(kw_only=True, repr=False, eq=False)
class Autoencoder(Embedder):
    """A stacked denoising autoencoder, d-500-500-2000-10. `transform` gives its embedding.

    Pass a fitted one to DEC, IDEC, SDEC or SCDEC as `autoencoder`, and they start from a copy of
    it.

    Args:
        widths: The sizes of the encoder's layers, of which the last is the embedding.
        layer_epochs: Epochs for each layer alone. With 0, pretraining is end to end only.
        epochs: Epochs end to end. An epoch is at least four steps.
        layer_steps: An exact number of steps, in place of `layer_epochs`.
        steps: An exact number of steps, in place of `epochs`.
        dropout: The dropout while a layer trains alone.
        learning_rate: "auto" is set from the data for SGD, and is 0.001 for Adam. `learning_rate_`
            is the value used.
        decay_every: The steps after which the rate falls to a tenth.
        init_std: If given, the first weights are normal, with this standard deviation.
        centre: Whether to subtract the mean row before scaling.
    """

    widths: tuple[int, ...] = WIDTHS
    layer_epochs: int = 5
    epochs: int = 50
    layer_steps: int | None = None
    steps: int | None = None
    dropout: float = DROPPED_SHARE
    batch_size: int = BATCH_ROWS
    optimiser: Literal["sgd", "adam"] = "sgd"
    learning_rate: float | Literal["auto"] = "auto"
    momentum: float = 0.9
    decay_every: int | None = None
    init_std: float | None = None
    centre: bool = True
    random_state: int | np.random.RandomState | None = None
    device: str = "auto"
    progress: bool | Progress = False
    checkpoint: str | PathLike[str] | None = None

    @classmethod
    def from_preset(cls, name: str, **settings: Any) -> Self:
        """Return an autoencoder with a published schedule.

        Args:
            name: "dec", "scdec-mnist", "scdec-usps" or "scdec-stl10".
        """
        return cls(**{**presets.look_up(presets.PRETRAINING, name), **settings})

    def fit(self, X: Any, y: object = None) -> Self:
        """Learn to reconstruct the rows, and return this estimator."""
        rows = checks.rows(self, X, reset=True)
        mean = rows.mean(0, dtype=float).astype(np.float32) * bool(self.centre)
        scale = math.sqrt(np.square(rows - mean, dtype=float).mean()) or 1.0
        inputs = (rows - mean) / scale
        with checks.input_errors():
            plan, seed = self._plan(inputs), checks.seed(self.random_state)
            where = device(self.device)
            folder = checkpoint_folder(self.checkpoint, self.random_state)

        def train(on: Device) -> tuple[Arrays, Arrays]:
            pretraining = Pretraining(to_tensor(inputs, on), plan, np.random.default_rng(seed))
            run_resumably(pretraining, folder, [inputs, plan, seed], progress)
            return pretraining.encoder.arrays(), pretraining.decoder.arrays()

        with reporting(self.progress) as progress:
            weights = run_on(where, train)[0]
        self._pretrained = Pretrained(mean, scale, *weights)
        self.learning_rate_ = plan.descent.rate
        self._n_features_out = plan.widths[-1]
        return self

    def transform(self, X: Any) -> Floats:
        """Return each row's embedding. It runs on the CPU, wherever training ran."""
        checks.fitted(self, "_pretrained")
        cpu = resolve_device("cpu")
        x = to_tensor(self._pretrained.inputs(checks.rows(self, X, reset=False)), cpu)
        return to_array(Perceptron.load(self._pretrained.encoder, cpu).embed(x))

    def _plan(self, inputs: Floats) -> PretrainingPlan:
        batch = integer(self.batch_size, "batch_size", 1)
        epoch = max(math.ceil(len(inputs) / batch), _LEAST_STEPS_AN_EPOCH)
        layer_steps = integer(self.layer_epochs, "layer_epochs", 0) * epoch
        steps = integer(self.epochs, "epochs", 0) * epoch
        if not isinstance(self.widths, tuple | list) or not self.widths:
            raise checks.InputError(f"widths must list the layers' sizes, not {self.widths!r}.")
        descent = Descent(
            choice(self.optimiser, "optimiser", ("sgd", "adam")),
            self._rate(inputs),
            checks.number(self.momentum, "momentum", 0, 1),
            None if self.decay_every is None else integer(self.decay_every, "decay_every", 1),
        )
        return PretrainingPlan(
            layer_steps
            if self.layer_steps is None
            else integer(self.layer_steps, "layer_steps", 0),
            descent,
            steps if self.steps is None else integer(self.steps, "steps", 0),
            descent,
            tuple(integer(width, "Each of the widths", 1) for width in self.widths),
            batch,
            checks.number(self.dropout, "dropout", 0, 1),
            None if self.init_std is None else checks.positive(self.init_std, "init_std"),
        )

    def _rate(self, inputs: Floats) -> float:
        """SGD's rate must fall as the loss gets steeper, which the strongest direction decides."""
        if not (isinstance(self.learning_rate, str) and self.learning_rate == "auto"):
            return checks.positive(self.learning_rate, "learning_rate")
        if self.optimiser == "adam":
            return _ADAM_RATE
        share = float(randomized_svd(inputs, 1, random_state=0)[1][0]) ** 2 / inputs.size
        # Rounded, so that another machine finds the same rate, and so the same checkpoint.
        return float(f"{_RATE_TIMES_SHARE / max(share, _RATE_TIMES_SHARE / _HIGHEST_RATE):.1g}")
