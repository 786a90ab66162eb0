"""One row, made ready for a person to look at."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image

from .numbers import is_gap

_LARGEST_THUMBNAIL = (256, 256)


class Field(NamedTuple):
    name: str
    text: str
    value: float | None  # in standard deviations from the mean; None if absent or not learned from


def fields(cells: Mapping[str, object], standardised: Mapping[str, float]) -> list[Field]:
    texts = {name: _text(cell) for name, cell in cells.items()}
    return [
        Field(name, text, None if is_gap(text) else standardised.get(name))
        for name, text in texts.items()
    ]


def pixel_range(images: NDArray[Any]) -> tuple[float, float]:
    """The values to draw as black and as white, judged from an even sample of the images."""
    sample = np.nan_to_num(images[:: max(1, len(images) // 1000)].astype(np.float32))
    return float(sample.min()), float(sample.max())


def thumbnail_png(pixels: NDArray[Any], black: float, white: float) -> bytes:
    levels = (np.nan_to_num(pixels.astype(float), nan=black) - black) / ((white - black) or 1)
    image = Image.fromarray(np.rint(255 * levels.clip(0, 1)).astype(np.uint8))
    image.thumbnail(_LARGEST_THUMBNAIL)
    png = BytesIO()
    image.save(png, "PNG")
    return png.getvalue()


def _text(cell: object) -> str:
    if isinstance(cell, float | np.floating):
        return "" if np.isnan(cell) else f"{cell:.7g}"
    return "" if cell is pd.NA else str(cell)
