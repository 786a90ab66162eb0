"""An experiment's runs with one seed: their answers, their pretraining and their scores."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ..errors import DivergedError
from ..estimators import Autoencoder
from ..metrics import score
from ..records import Answers, Arrays, Floats, Ints, Progress
from .design import ON_AUTOENCODER, USUAL_BATCH, Basis, Design, Run, Variation
from .methods import Methods, Pretrained
from .simulation import SimulatedAnswerer
from .tuner import held_out_agreement, split_held_out

# As in the estimators' defaults: 1,536 steps with T = 256, and 5 epochs a layer before 50.
_REFRESHES, _LONGEST_REFRESH = 6, 256
_EPOCHS_A_LAYER_EPOCH = 10
_ESTIMATORS_NAMES = {"lambda": "pair_weight", "gamma": "pair_weight", "m": "fuzzifier"}

PretrainingKey = int | Literal["guided"]  # a number is an autoencoder's epochs
PretrainedByKey = Mapping[PretrainingKey, Pretrained]


@dataclass(frozen=True)
class TrialInputs:
    """All but the features that a trial needs. It opens no file, so it can run anywhere."""

    design: Design
    basis: Basis
    shape: Sequence[int]  # of one row's features
    truth: Ints | None  # only the scores and the simulated answers see it
    answers: Answers

    def pretraining_of(self, run: Run) -> PretrainingKey | None:
        if run.method == "guided":
            return "guided"
        epochs = int(run.variation.get("epochs", self.design.epochs or 0))
        return epochs if run.method in ON_AUTOENCODER else None


class Trial:
    def __init__(
        self,
        inputs: TrialInputs,
        seed: int,
        rows: Floats,
        progress: Progress,
        pretrained: Mapping[PretrainingKey, Pretrained] = {},
    ) -> None:
        self._inputs, self._design, self._basis = inputs, inputs.design, inputs.basis
        self._rows, self._seed, self._progress = rows, seed, progress
        self._pretrained = dict(pretrained)
        assert self._basis.clusters is not None
        self._methods = Methods(rows, self._basis.clusters, seed, self._basis.device, progress)
        self._truth, self._given, self._held = inputs.truth, inputs.answers, None
        if self._truth is None:
            self._given, self._held = split_held_out(self._given, seed)

    def pretrained(self, key: PretrainingKey) -> Pretrained:
        if key not in self._pretrained:
            self._pretrained[key] = (
                self._methods.pretrain_guided(self._rows.reshape(-1, *self._inputs.shape))
                if key == "guided"
                else self._fit_autoencoder(key)
            )
        return self._pretrained[key]

    def run(self, planned: Run) -> tuple[Run, Arrays | None]:
        """How it went and, if it could be adopted, all that a version needs of it."""
        answers, key = self._answers(planned.variation), self._inputs.pretraining_of(planned)
        try:
            pretrained = None if key is None else self.pretrained(key)
            began = time.perf_counter()
            fitted = self._methods.fit(
                planned.method, answers, pretrained, **self._settings(planned.variation)
            )
        except DivergedError:
            return planned, None
        seconds, losses = time.perf_counter() - began, ("loss", "kl", "pair_loss", "reconstruction")
        training = [
            {"step": seen.step, **self._scores(seen.labels), **{n: vars(seen)[n] for n in losses}}
            for seen in fitted.history
        ]
        run = replace(
            planned, scores=self._scores(fitted.labels), seconds=seconds, training=training
        )
        is_adoptable = self._seed == self._basis.seed and self._design.kind != "sweep"
        return run, fitted.result if is_adoptable else None

    def _answers(self, variation: Variation) -> Answers:
        design = self._design
        if design.simulated is None or self._truth is None:
            return self._given[: int(variation.get("pairs", len(self._given)))]
        answerer = SimulatedAnswerer(self._truth, design.wrong, self._seed)
        count = int(variation.get("pairs", design.simulated))
        return answerer.answer_random_pairs(count, self._seed)

    def _settings(self, variation: Variation) -> dict[str, float]:
        steps = self._design.steps
        return {
            "max_steps": steps,
            "refresh_every": min(-(-steps // _REFRESHES), _LONGEST_REFRESH),
            "batch_size": int(variation.get("batch", USUAL_BATCH)),
            **{theirs: variation[n] for n, theirs in _ESTIMATORS_NAMES.items() if n in variation},
        }

    def _scores(self, labels: Ints) -> dict[str, float]:
        if self._held is not None:
            return {"held-out": held_out_agreement(self._held, labels)}
        assert self._truth is not None
        return score(self._truth, labels) or {}

    def _fit_autoencoder(self, epochs: int) -> Autoencoder:
        fitted = Autoencoder(
            epochs=epochs,
            layer_epochs=max(1, epochs // _EPOCHS_A_LAYER_EPOCH),
            random_state=self._seed,
            device=self._basis.device,
            progress=self._progress,
        ).fit(self._rows)
        fitted.progress = False  # a callback cannot be sent to another machine
        return fitted
