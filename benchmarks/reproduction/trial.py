"""The rows of the papers' tables: each is a method with settings, on one data set and seed."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from linkwise.core.data.features.scaling import Scaling
from linkwise.core.errors import DivergedError
from linkwise.core.estimators import DEC, SCDEC, SDEC, Autoencoder
from linkwise.core.experiments.design import ON_AUTOENCODER
from linkwise.core.experiments.methods import Methods, Pretrained
from linkwise.core.experiments.simulation import SimulatedAnswerer
from linkwise.core.metrics import accuracy, score
from linkwise.core.records import Answers, Floats, Ints

from . import published


@dataclass(frozen=True)
class Schedule:
    """The defaults or, if `full`, the papers' presets; then any lengths that are given."""

    full: bool = False
    epochs: int | None = None
    max_steps: int | None = None

    def __str__(self) -> str:
        parts = ["published" if self.full else "default"]
        parts += [] if self.epochs is None else [f"{self.epochs}-epochs"]
        parts += [] if self.max_steps is None else [f"{self.max_steps}-steps"]
        return "-".join(parts)


@dataclass(frozen=True)
class Variant:
    method: str
    as_printed: tuple[str, ...] = ()  # the settings that come from the paper's preset
    sign: int | None = None  # of a weight of the paper's size. None takes the rule's weight.


_SCDEC_TUNED = ("fuzzifier", "batch_size")
METHODS = {
    "k-means": Variant("kmeans"),
    "KM-cst": Variant("km-cst"),
    "AE+KM": Variant("ae-km"),
    "AE+KM-cst": Variant("ae-km-cst"),
    "DEC": Variant("dec"),
    "IDEC": Variant("idec"),
    "SDEC": Variant("sdec", ("centres",)),
    "SDEC, no margin": Variant("sdec", ("centres", "margin")),
    "SDEC, as printed": Variant("sdec", ("centres", "pair_weight", "margin")),
    "SC-DEC": Variant("scdec", _SCDEC_TUNED),
    "SC-DEC, reward": Variant("scdec", _SCDEC_TUNED, sign=1),
    "SC-DEC, penalty": Variant("scdec", _SCDEC_TUNED, sign=-1),
    "guided": Variant("guided"),
}


def methods_of(name: str) -> list[str]:
    return [method for method in METHODS if name in published.SCDEC or "SC-DEC" not in method]


@dataclass
class Trial:
    name: str
    rows: Floats
    truth: Ints  # for the simulated pairs, the number of classes and the scores
    seed: int
    schedule: Schedule
    checkpoints: Path
    _autoencoders: dict[str, Autoencoder] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._methods = Methods(self.rows, len(np.unique(self.truth)), self.seed)

    def run(self, title: str) -> dict[str, Any]:
        """The scores, and how the training went. The seconds are the processor's."""
        method, began = METHODS[title].method, time.process_time()
        try:
            pretrained, halfway = self._pretrained(method), time.process_time()
            settings = self._settings(METHODS[title])
            fitted = self._methods.fit(method, self._answers(method), pretrained, **settings)
        except DivergedError:
            return {"diverged": True}
        return {
            **(score(self.truth, fitted.labels) or {}),
            "seconds": time.process_time() - halfway,
            "pretraining_seconds": halfway - began,
            "pair_weight": fitted.pair_weight,
            "history": [
                {
                    "step": seen.step,
                    "acc": accuracy(self.truth, seen.labels),
                    "changed": seen.changed,
                    "kl": seen.kl,
                    "pair_loss": seen.pair_loss,
                }
                for seen in fitted.history
            ],
        }

    def _answers(self, method: str) -> Answers:
        """One random pair a row. SC-DEC has its paper's number, and only those of one class."""
        a_row = published.SCDEC[self.name].pairs_a_row if method == "scdec" else 1
        count = round(a_row * len(self.truth))
        answers = SimulatedAnswerer(self.truth).answer_random_pairs(count, self.seed)
        same, different = answers[answers.together], answers[~answers.together]
        return same if method == "scdec" else same + different

    def _settings(self, variant: Variant) -> dict[str, Any]:
        if variant.method == "scdec":
            preset = SCDEC.from_preset(f"scdec-{self.name}")
        else:
            preset = SDEC.from_preset("sdec") if variant.as_printed else DEC.from_preset("dec")
        settings = {name: getattr(preset, name) for name in variant.as_printed}
        if variant.sign is not None:
            settings["pair_weight"] = variant.sign * abs(preset.pair_weight)
        if self.schedule.max_steps is not None:
            settings["max_steps"] = self.schedule.max_steps
        elif self.schedule.full:
            settings["max_steps"] = preset.max_steps
        return {**settings, "checkpoint": self.checkpoints}

    def _pretrained(self, method: str) -> Pretrained | None:
        """On the full schedule SC-DEC has an autoencoder of its own. Otherwise all share one."""
        if method == "guided":
            features = np.empty_like(self.rows)
            Scaling.fit(self.rows, each_column=None).apply(self.rows, features)
            return self._methods.pretrain_guided(features)
        if method not in ON_AUTOENCODER:
            return None
        preset = (f"scdec-{self.name}" if method == "scdec" else "dec") * self.schedule.full
        if preset not in self._autoencoders:
            autoencoder = Autoencoder.from_preset(preset) if preset else Autoencoder()
            autoencoder.set_params(random_state=self.seed, checkpoint=self.checkpoints)
            if self.schedule.epochs is not None:
                autoencoder.set_params(epochs=self.schedule.epochs, steps=None)
            self._autoencoders[preset] = autoencoder.fit(self.rows)
        return self._autoencoders[preset]
