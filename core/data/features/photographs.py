"""Chooses the encoder for images whose user has chosen none, by what the images show."""

from collections.abc import Sequence

import numpy as np
from PIL.Image import Image, Resampling
from scipy.ndimage import uniform_filter

from ...records import no_progress
from ..source import Source
from ..subsets import sample_of
from .images import each_image, levels_of, small_common_size
from .pretrained import IMAGE_ENCODER, PIXELS

_SAMPLED_ROWS = 64
_SIDE = 32
_LEAST_SIDE = 16  # with fewer pixels, a pretrained network finds nothing that it knows
_BLANK_SPREAD = 0.2  # it is about 0 for digits and for clothes on black, and 0.3 to 0.6 for photos
_NOISE_ROUGHNESS = 0.7  # it is 1 for noise, and 0.1 to 0.5 for photos


def default_image_encoder(source: Source, names: Sequence[str]) -> str:
    """One for all those columns. It reads only a sample, so the preview can afford it too."""
    sample = sample_of(source, _SAMPLED_ROWS).with_pictures(names, no_progress)
    return PIXELS if all(_suits_pixels(sample, name) for name in names) else IMAGE_ENCODER


def _suits_pixels(source: Source, name: str) -> bool:
    if not source.matrix_named(name) and not small_common_size(source, name):
        return False
    return not _are_photographs([*filter(None, each_image(source, name, levels_of(source, name)))])


def _are_photographs(images: Sequence[Image]) -> bool:
    """Whether they fill their frames with something other than noise.

    Digits, symbols and cut-out goods leave a part of the frame blank, the same part in most of
    them. They are also lined up, which is why their pixels can be compared.
    """
    if min(size := images[0].size) < _LEAST_SIDE:
        return False
    size = min(size[0], _SIDE), min(size[1], _SIDE)
    grey = np.array([each.convert("L").resize(size, Resampling.BOX) for each in images], float)
    steps = sum(np.square(np.diff(grey, axis=axis)).mean() for axis in (1, 2))
    if steps / 4 >= _NOISE_ROUGHNESS * grey.var(axis=(1, 2)).mean():
        return False
    grey = uniform_filter(grey, (1, 3, 3))
    border = np.c_[grey[:, 0], grey[:, -1], grey[:, :, 0], grey[:, :, -1]]
    on_background = grey - np.median(border, axis=1)[:, None, None]
    # For each position, how far the images differ there. Then its calm end against its busy one.
    spread = np.subtract(*np.percentile(on_background, [75, 25], axis=0))
    calm, busy = np.percentile(spread, [10, 90])
    return bool(calm > _BLANK_SPREAD * busy)
