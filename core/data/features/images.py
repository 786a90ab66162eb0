"""Images as they are seen: for a pretrained encoder, or as their own pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image, Resampling

from ..pictures import SMALL_SIDE, each_picture, picture_of_pixels, pixel_range
from ..source import Source
from .step import Encoders
from .vectors import check_finite, check_shape

_COMMON_SIZE = (32, 32)


def each_image(source: Source, name: str, levels: Sequence[float]) -> Iterator[Image | None]:
    """In RGB. `levels` are the values of black and white, where the images are an array."""
    if matrix := source.matrix_named(name):
        return (picture_of_pixels(each, *levels).convert("RGB") for each in matrix.values)
    assert source.pictures is not None
    return each_picture(source.pictures, name)


def levels_of(source: Source, name: str) -> Sequence[float]:
    matrix = source.matrix_named(name)
    return pixel_range(matrix.values) if matrix else (0, 255)


def small_common_size(source: Source, name: str) -> tuple[int, int] | None:
    """The width and height, if all the images share small ones."""
    sizes = set()
    for image in filter(None, each_image(source, name, (0, 255))):
        sizes.add(image.size)
        if len(sizes) > 1 or max(image.size) > SMALL_SIDE:
            return None
    return next(iter(sizes), None)


@dataclass(frozen=True)
class Pixels:
    column: str
    shape: Sequence[int]
    levels: Sequence[float]

    @classmethod
    def fit(cls, source: Source, name: str) -> Self:
        levels = levels_of(source, name)
        if matrix := source.matrix_named(name):
            return cls(name, matrix.values.shape[1:], levels)
        width, height = small_common_size(source, name) or _COMMON_SIZE
        images = map(np.asarray, filter(None, each_image(source, name, levels)))
        coloured = any(np.ptp(pixels, axis=2).any() for pixels in images)
        return cls(name, (height, width, 3) if coloured else (height, width), levels)

    @property
    def width(self) -> int:
        return prod(self.shape)

    def encode(self, source: Source, name: str, encoders: Encoders) -> NDArray[Any]:
        return self.pixels(source, name)

    def pixels(self, source: Source, name: str) -> NDArray[Any]:
        if matrix := source.matrix_named(name):
            check_shape(matrix.values.shape[1:], self.shape)
            pixels = np.asarray(matrix.values).reshape(len(source), self.width)
            check_finite(pixels, source.first_row)
            return pixels
        height, width, *channels = self.shape
        mode = "RGBA"[: channels[0]] if channels else "L"
        pixels = np.full((len(source), self.width), np.nan, np.float32)
        for row, image in enumerate(each_image(source, name, self.levels)):
            if image is not None:
                resized = image.resize((width, height), Resampling.LANCZOS)
                pixels[row] = np.asarray(resized.convert(mode)).ravel()
        black, white = self.levels
        pixels *= (white - black) / 255
        pixels += black
        return pixels
