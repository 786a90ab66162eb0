"""Runs a saved network in NumPy. Importing PyTorch would take longer than labelling most files.

It computes in double precision, so that a row's result does not depend on its place among others.
"""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from ..records import Arrays, Floats, section

_CHUNK_ROWS = 2048


def described(inputs: Arrays, features: Floats) -> Iterator[Floats]:
    """Some rows at a time: images by their edges and colours, and other rows as they are."""
    if "image_shape" in inputs:
        from .devices import CPU  # these import torch
        from .inputs import describe

        return (chunk.numpy() for chunk in describe(inputs, features, CPU))
    return _chunks(features.reshape(len(features), -1))


def reduced(inputs: Arrays, features: Floats) -> Floats:
    """As `apply_inputs`."""
    mean, scale, axes = inputs["mean"], inputs["scale"].item(), inputs.get("axes")
    centred = ((chunk.astype(float) - mean) / scale for chunk in described(inputs, features))
    return np.concatenate([(e if axes is None else e @ axes).astype(np.float32) for e in centred])


def embedded(network: Arrays, x: Floats) -> Floats:
    """As `Perceptron.embed`."""
    encoder = section(network, "encoder")
    depths = range(len(encoder) // 2)

    def through_layers(values: Floats) -> Floats:
        values = values.astype(float)
        for depth in depths:
            values = values.clip(min=0) if depth else values
            values = values @ encoder[f"weights.{depth}"].T + encoder[f"biases.{depth}"]
        return values.astype(np.float32)

    return np.concatenate([*map(through_layers, _chunks(x))])


def memberships(network: Arrays, z: Floats) -> Floats:
    """The q of `log_assignment`."""
    closeness = (1 + cdist(z, network["centres"], "sqeuclidean")) ** -network["sharpness"].item()
    return np.asarray(closeness / closeness.sum(1, keepdims=True), np.float32)


def _chunks(rows: Floats) -> Iterator[Floats]:
    return iter(np.split(rows, range(_CHUNK_ROWS, len(rows), _CHUNK_ROWS)))
