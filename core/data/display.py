"""One row, made ready for a person to look at."""

from base64 import b64encode
from collections.abc import Mapping
from io import BytesIO
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from PIL import Image

from ..records import Floats
from .pictures import picture_of_pixels, pixel_range
from .source import Matrix, Role, Source
from .values import as_text, is_gap, is_vector

_LONGEST_TEXT = 20_000
_LONGEST_CELL = 500
_HIGHEST = 15


class Field(NamedTuple):
    name: str
    text: str
    value: float | None  # in standard deviations from the mean; None if absent or not learned from
    role: Role


def fields(
    source: Source, row: int, roles: Mapping[str, Role], standardised: Mapping[str, float]
) -> list[Field]:
    """The row's cells in the columns of `roles`."""
    cells = source.cells.between(row, row + 1)
    found = []
    for name, role in roles.items():
        text = _shortened(_text(cells[name]), _LONGEST_TEXT if role == "text" else _LONGEST_CELL)
        found.append(Field(name, text, None if is_gap(text) else standardised.get(name), role))
    return found


def vector_fields(matrix: Matrix, row: int, features: Floats) -> list[Field]:
    """The values of a row that has nothing else to show. Of a reduced matrix, its features."""
    prefix, values = "z", features
    if matrix.values.shape[1] == len(features):
        prefix, values = "x", matrix.dense(slice(row, row + 1))[0]
    return [
        Field(f"{prefix}{place}", _number(value), None if np.isnan(value) else z, "number")
        for place, (value, z) in enumerate(zip(values.tolist(), features.tolist(), strict=True))
    ]


def highest_values(matrix: Matrix, row: int, features: Floats) -> Field:
    """The names, such as genes, under which the row stands out."""
    is_reduced = len(features) != len(matrix.columns)
    values = matrix.dense(slice(row, row + 1))[0] if is_reduced else features
    places = np.argsort(-values)[:_HIGHEST]
    names = ", ".join(matrix.columns[place] for place in places if values[place] > 0)
    return Field(matrix.name, f"Highest: {names}", None, "text")


def levels(source: Source) -> tuple[float, float]:
    """The values of black and of white."""
    matrix = source.matrix
    return pixel_range(matrix.values) if matrix and matrix.role == "image" else (0, 255)


def picture(source: Source, row: int, levels: tuple[float, float]) -> Image.Image | None:
    """The row's first image."""
    if source.matrix and source.matrix.role == "image":
        return picture_of_pixels(source.matrix.values[row], *levels)
    if source.pictures is None:
        return None
    content = source.pictures.between(row, row + 1)[0][0].as_py()
    return None if content is None else Image.open(BytesIO(content))


def thumbnail(image: Image.Image, side: int) -> str:
    """A copy that fits a square, as a data URL."""
    kind = "jpeg" if image.format == "JPEG" else "png"
    image.thumbnail((side, side))
    saved = BytesIO()
    image.save(saved, kind, quality=88)
    return f"data:image/{kind};base64,{b64encode(saved.getvalue()).decode()}"


def _text(cell: pa.ChunkedArray) -> str:
    value = cell[0].as_py()
    if isinstance(value, float):
        return _number(value)
    if value is None or isinstance(value, str | int):
        return "" if value is None else str(value)
    return f"{len(value):,} values" if is_vector(cell.type) else as_text(cell).iloc[0]


def _number(value: float) -> str:
    return "" if np.isnan(value) else f"{value:.15g}" if value % 1 == 0 else f"{value:.7g}"


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}… ({len(text):,} characters)"
