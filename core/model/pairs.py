"""Batches of answered pairs. Both ends seldom fall in one batch of rows, so they get their own."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ..records import Answers, Floats
from .losses import squared_distances
from .networks import to_tensor

_BATCH_PAIRS = 128


@dataclass(frozen=True)
class PairBatch:
    ends: Tensor  # every pair's first row, then every pair's second
    together: Tensor
    hard: Tensor
    weight: Tensor

    @classmethod
    def draw(
        cls, answers: Answers, weights: Floats, rng: np.random.Generator, device: torch.device
    ) -> Self:
        """A weighted sum over the batch estimates the weighted sum over all of `answers`."""
        picked = rng.choice(len(answers), min(len(answers), _BATCH_PAIRS), replace=False)
        pairs = answers[picked]
        return cls(
            to_tensor(np.concatenate([pairs.a, pairs.b]), device),
            to_tensor(pairs.together, device),
            to_tensor(pairs.hard, device),
            to_tensor(weights[picked] * len(answers) / max(len(picked), 1), device),
        )


def centre_spacing(centres: Tensor) -> float:
    """The usual distance from a centre to the nearest other: how far apart is far enough."""
    if len(centres) < 2:
        return 1.0
    nearest = squared_distances(centres, centres).topk(2, largest=False).values[:, 1]
    return max(nearest.median().sqrt().item(), 1e-2)
