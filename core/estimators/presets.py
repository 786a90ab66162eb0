"""The published settings, by name."""

from collections.abc import Mapping
from typing import Any

from ..project.arguments import choice
from .checks import input_errors

Preset = Mapping[str, Any]

# The papers train until the labels settle, and give no figure for the step limit.
_STEP_LIMIT = 20_000

# SC-DEC's tuned epochs, m, printed gamma and batch size.
_SCDEC_TUNED = {
    "scdec-mnist": (300, 1.7, 1.0, 256),
    "scdec-usps": (50, 1.5, -100.0, 256),
    "scdec-stl10": (20, 1.7, 100.0, 512),
}

PRETRAINING: Mapping[str, Preset] = {
    "dec": {
        "layer_steps": 50_000,
        "steps": 100_000,
        "learning_rate": 0.1,
        "decay_every": 20_000,
        "init_std": 0.01,
        "centre": False,
    },
    **{
        name: {"layer_epochs": epochs, "epochs": epochs, "learning_rate": 0.01, "centre": False}
        for name, (epochs, *_) in _SCDEC_TUNED.items()
    },
}

# `autoencoder` names an entry of PRETRAINING.
DEC: Mapping[str, Preset] = {"dec": {"autoencoder": "dec", "max_steps": _STEP_LIMIT}}
SDEC: Mapping[str, Preset] = {
    "sdec": {**DEC["dec"], "pair_weight": 1e-5, "margin": None, "centres": "gradient"}
}
SCDEC: Mapping[str, Preset] = {
    name: {
        "autoencoder": name,
        "max_steps": _STEP_LIMIT,
        "fuzzifier": fuzzifier,
        "pair_weight": -printed,  # the paper's formula adds the term, and ours subtracts it
        "batch_size": batch,
    }
    for name, (_, fuzzifier, printed, batch) in _SCDEC_TUNED.items()
}


def look_up(presets: Mapping[str, Preset], name: object) -> dict[str, Any]:
    with input_errors():
        return dict(presets[choice(name, "The preset", [*presets])])
