"""Features to network inputs: centred, reduced if asked, and scaled so that ‖x‖²/d ≈ 1."""

import numpy as np
import torch
from sklearn.utils.extmath import randomized_svd
from torch import Tensor

from ..records import Arrays, Floats
from .networks import to_tensor

_FITTED_ROWS = 20_000
_CHUNK_ROWS = 4096


def fit_inputs(features: Floats, components: int | None, rng: np.random.Generator) -> Arrays:
    """Wider features are cut to their first principal `components`."""
    sample = features[np.sort(rng.permutation(len(features))[:_FITTED_ROWS])]
    mean = sample.mean(0, dtype=np.float64)
    sample = sample - mean
    fitted = {"mean": mean.astype(np.float32)}
    if components is not None and features.shape[1] > components:
        axes = randomized_svd(sample, components, random_state=int(rng.integers(2**31)))[2]
        fitted["axes"] = np.ascontiguousarray(axes.T, np.float32)
        sample = sample @ axes.T
    return {**fitted, "scale": np.array([np.sqrt(np.square(sample).mean()) or 1], np.float32)}


def apply_inputs(fitted: Arrays, features: Floats, device: torch.device) -> Tensor:
    mean, scale = to_tensor(fitted["mean"], device), fitted["scale"].item()
    axes = to_tensor(fitted["axes"], device) if "axes" in fitted else None
    chunks = []
    for start in range(0, len(features), _CHUNK_ROWS):
        chunk = (to_tensor(features[start : start + _CHUNK_ROWS], device) - mean) / scale
        chunks.append(chunk if axes is None else chunk @ axes)
    return torch.cat(chunks)
