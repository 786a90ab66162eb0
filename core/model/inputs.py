"""Features to network inputs: centred, reduced if asked, and scaled so that ‖x‖²/d ≈ 1.

`guided` describes images by their edges, which tell shapes apart far better than pixels do.
"""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np
import torch
from scipy.spatial.distance import cdist
from sklearn.utils.extmath import randomized_svd
from torch import Tensor

from ..data.features.filling import MOST_LEVELS
from ..grouping.nearest import nearest
from ..processor import in_threads
from ..records import Arrays, Bools, Floats, Ints
from .devices import chunk_rows, one_thread_an_operation, product
from .edges import edges_and_colours
from .networks import to_array, to_tensor

Result = TypeVar("Result")

_FITTED_ROWS, _FITTED_IMAGES = 20_000, 8000
_MOST_COVARIED = 1000  # columns. With more, a randomised SVD is quicker than their covariance.
_CHUNK_VALUES, _LEAST_CHUNK_ROWS = 100_000, 64
# Of each channel, beside the edges' 1: enough to tell red from blue, too little to hide a shape.
COLOUR_SPREAD = 0.3
# The power of the neighbours' variance that each direction is divided by. A half evens them out.
WHITENING = 0.5
# No column is dropped: the user's grouping may rest on it alone.
LEAST_SUPPORT = 0.1
_SUPPORT_ROWS = 1000
_WHITENING_ROWS = 4000


def fit_plain_inputs(features: Floats, rng: np.random.Generator) -> Arrays:
    """Every feature or pixel, as the papers have it."""
    sample = _sample(features, rng)
    return _fit_centring(sample.reshape(len(sample), -1), None, rng)


def fit_reduced_inputs(
    features: Floats, components: int, device: torch.device, rng: np.random.Generator
) -> Arrays:
    """The first principal `components` of the features or, for images, of edges and colours."""
    if features.ndim == 2:
        return _fit_centring(_sample(features, rng), components, rng)
    images = features[sample_rows(features, _FITTED_IMAGES, rng)]
    description, described = fit_description(images, device)
    return {**description, **_fit_centring(described, components, rng)}


def fit_description(images: Floats, device: torch.device) -> tuple[Arrays, Floats]:
    """How to describe such images by their edges and colours, and these ones so described."""
    shape = np.array([*images.shape[1:], 1][:3])

    def describe_rows(rows: slice) -> tuple[Tensor, Tensor]:
        return edges_and_colours(to_tensor(images[rows], device).reshape(-1, *shape))

    parts = _for_each_chunk(describe_rows, images, device)
    edges, colours = (to_array(torch.cat(part)) for part in zip(*parts, strict=True))
    weight = COLOUR_SPREAD * np.sqrt(shape[2]) * (_spread(edges) or 1) / (_spread(colours) or 1)
    description = {"image_shape": shape, "colour_weight": np.array([weight], np.float32)}
    return description, np.c_[edges, weight * colours]


def describe(fitted: Arrays, features: Floats, device: torch.device) -> Iterator[Tensor]:
    """Some rows at a time: images as `fitted` describes them, and other rows as they are."""
    return (_described(fitted, features[rows], device) for rows in _chunks(features, device))


def apply_inputs(fitted: Arrays, features: Floats, device: torch.device) -> Tensor:
    mean, scale = to_tensor(fitted["mean"], device), fitted["scale"].item()
    axes = to_tensor(fitted["axes"], device) if "axes" in fitted else None
    done = mean.new_empty(len(features), len(mean if axes is None else axes.T))

    def apply(rows: slice) -> None:
        centred = (_described(fitted, features[rows], device) - mean) / scale
        done[rows] = centred if axes is None else product(centred, axes)

    _for_each_chunk(apply, features, device)
    return done


def are_hollow(features: Floats) -> Bools:
    """The rows without features, as empty ones are. With one column, 0 is a value like any."""
    flat = features.reshape(len(features), -1)
    # A few columns rule out most rows.
    hollow = np.asarray(~flat[:, :: flat.shape[1] // 4 + 1].any(1))
    hollow[hollow] = ~flat[hollow].any(1)
    return np.asarray(hollow & (features[0].size > 1 and np.sum(~hollow) > 1))


def sample_rows(features: Floats, most: int, rng: np.random.Generator) -> Ints:
    """Some rows to learn from, in order."""
    rows = rng.permutation(len(features))
    return np.sort(rows[~are_hollow(features)[rows]][:most])


def _sample(features: Floats, rng: np.random.Generator) -> Floats:
    return features[sample_rows(features, _FITTED_ROWS, rng)]


def _described(fitted: Arrays, features: Floats, device: torch.device) -> Tensor:
    chunk = to_tensor(features, device).flatten(1)
    if "image_shape" not in fitted:
        return chunk
    edges, colours = edges_and_colours(chunk.reshape(-1, *fitted["image_shape"]))
    return torch.cat([edges, fitted["colour_weight"].item() * colours], 1)


def _chunks(features: Floats, device: torch.device) -> list[slice]:
    values = chunk_rows(_CHUNK_VALUES, 64 * _CHUNK_VALUES, device)
    rows = max(values // int(np.prod(features.shape[1:])), _LEAST_CHUNK_ROWS)
    return [slice(start, start + rows) for start in range(0, len(features), rows)]


def _for_each_chunk(
    work: Callable[[slice], Result], features: Floats, device: torch.device
) -> list[Result]:
    if device.type != "cpu":
        return [*map(work, _chunks(features, device))]
    with one_thread_an_operation():
        return in_threads(work, _chunks(features, device))


def _spread(values: Floats) -> float:
    return float(np.sqrt(values.var(0).sum()))


def _fit_centring(sample: Floats, components: int | None, rng: np.random.Generator) -> Arrays:
    mean = sample.mean(0, dtype=np.float64).astype(np.float32)
    sample, fitted = sample - mean, {"mean": mean}
    if components is not None:
        axes = _principal_axes(sample, components, rng)
        if _are_few_measurements(sample, axes) and not _are_coarse(sample):
            sample = sample.astype(float)
            if sample.shape[1] <= components:
                axes = axes * _support(sample, rng)
            axes = axes @ _whitening(sample @ axes, rng)
        fitted["axes"] = np.ascontiguousarray(axes, np.float32)
        sample = sample @ axes
    scale = np.sqrt(np.square(sample).mean(dtype=float))
    return {**fitted, "scale": np.array([scale or 1], np.float32)}


def _principal_axes(centred: Floats, components: int, rng: np.random.Generator) -> Floats:
    """`(columns, components)`. Few columns stay as they are."""
    if (columns := centred.shape[1]) <= components:
        return np.eye(columns, dtype=np.float32)
    if columns > _MOST_COVARIED:
        return np.asarray(
            randomized_svd(centred, components, random_state=rng.integers(2**31))[2].T
        )
    return np.ascontiguousarray(np.linalg.eigh(centred.T @ centred)[1][:, : -components - 1 : -1])


def _are_few_measurements(centred: Floats, axes: Floats) -> bool:
    """Whether the columns were each scaled by itself, and the `axes` hold nearly all of them.

    Such columns have no natural distance, so one is learned. An embedding's own is better.
    """
    variances = np.einsum("ij,ij->j", centred, centred) / len(centred)
    evenly_scaled = np.median(variances[variances > 0]) > 0.8 * variances.max()
    return bool(evenly_scaled and (centred @ axes).var(0).sum() > 0.95 * variances.sum())


def _are_coarse(sample: Floats) -> bool:
    """Whether most columns are short scales, such as ratings, or yes and no.

    Neighbours then differ by a step of a scale, which tells nothing about noise.
    """
    levels = np.median([len(np.unique(column)) for column in sample.T])
    return bool(levels <= min(MOST_LEVELS, len(sample) / 3))


def _support(sample: Floats, rng: np.random.Generator) -> Floats:
    """For each column, how far rows agree on it that are neighbours by all the other columns.

    Groups show in several columns at once. A column that goes its own way only scatters them.
    """
    sample = rng.permutation(np.unique(sample, axis=0))[:_WHITENING_ROWS]
    rows = sample[:_SUPPORT_ROWS]
    distances = cdist(rows, sample, "sqeuclidean")
    np.fill_diagonal(distances, np.inf)
    support = []
    for asked, column in zip(rows.T, sample.T, strict=True):
        closest = (distances - np.square(asked[:, None] - column)).argmin(1)
        support.append(1 - np.square(asked - column[closest]).mean() / (2 * asked.var() or 1))
    # A column with separate peaks shows groups by itself. An even spread has a kurtosis of 1.8.
    centred = sample - sample.mean(0)
    kurtosis = (centred**4).mean(0) / np.maximum(centred.var(0) ** 2, 1e-12)
    return np.asarray(np.maximum(support, (1.8 - kurtosis) / 0.3).clip(LEAST_SUPPORT, 1))


def _whitening(sample: Floats, rng: np.random.Generator) -> Floats:
    """Shrinks the directions in which even neighbours differ: they hold noise, not groups."""
    sample = sample[np.unique(sample.round(4), axis=0, return_index=True)[1]]
    if len(sample) < 4:
        return np.eye(sample.shape[1])
    rows = rng.permutation(sample)[:_WHITENING_ROWS]
    steps = rows - sample[nearest(rows.astype(float), sample.astype(float), 4)[:, -1]]
    variances, directions = np.linalg.eigh(steps.T @ steps)
    # Few rows give a poor estimate, which the floor then outweighs.
    floor = 0.1 + sample.shape[1] / len(rows)
    return np.asarray(directions / (variances / variances.mean() + floor) ** WHITENING)
