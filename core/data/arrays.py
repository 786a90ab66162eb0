"""Vectors and image stacks, from memory or from NumPy's files."""

import math
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import ArrayLike, NDArray

from ..errors import LinkwiseError
from .limits import MAX_VALUES, check_size

_CHANNELS = (1, 3, 4)


@dataclass(frozen=True)
class Stack:
    items: NDArray[Any]  # (rows, values), (rows, height, width) or (rows, height, width, channels)
    labels: NDArray[Any] | None = None


def stack_of_array(data: ArrayLike, labels: NDArray[Any] | None = None) -> Stack:
    try:
        items = np.asarray(data)
    except (ValueError, TypeError, RuntimeError) as error:
        raise LinkwiseError(f"The data cannot be read as an array: {error}") from None
    if items.ndim == 0:
        raise LinkwiseError(
            f"The data must be a path, a DataFrame or a dense array, not {type(data).__name__}."
        )
    if items.dtype.kind not in "biuf":
        raise LinkwiseError(f"The array must hold real numbers, not {items.dtype.name}.")
    if items.ndim == 4 and items.shape[3] not in _CHANNELS and items.shape[1] in _CHANNELS:
        items = np.moveaxis(items, 1, 3)  # channels first, as PyTorch keeps them
    if items.ndim == 4 and items.shape[3] == 1:
        items = items[..., 0]
    if not (items.ndim in (2, 3) or (items.ndim == 4 and items.shape[3] in _CHANNELS)):
        raise LinkwiseError(
            f"The array has shape {items.shape}. Give vectors as (rows, values), or images as "
            "(rows, height, width), with an optional axis of 1, 3 or 4 channels."
        )
    check_size(len(items), math.prod(items.shape[1:]))
    return Stack(items, labels)


def read_array_file(path: Path) -> Stack:
    try:
        if not zipfile.is_zipfile(path):
            with path.open("rb") as file:
                return stack_of_array(_read_array(file))
        with zipfile.ZipFile(path) as archive:
            return _read_archive(archive, path.name)
    except (ValueError, EOFError, RuntimeError, TokenError, zipfile.BadZipFile, zlib.error):
        raise LinkwiseError(
            f'"{path.name}" is damaged, or is not a NumPy file. '
            "Save it again with numpy.save or numpy.savez."
        ) from None


def _read_archive(archive: zipfile.ZipFile, file_name: str) -> Stack:
    def read(name: str) -> NDArray[Any]:
        with archive.open(f"{name}.npy") as file:
            return _read_array(file)

    names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
    if "x" not in names:
        raise LinkwiseError(
            f'"{file_name}" has no array named "x" (it has: {", ".join(names[:10]) or "none"}). '
            "Save it with numpy.savez(path, x=data), adding y=labels if there are any."
        )
    return stack_of_array(read("x"), read("y") if "y" in names else None)


def _read_array(file: IO[bytes]) -> NDArray[Any]:
    """Check the header first: a small compressed file can claim any size."""
    first_format = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if first_format else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise LinkwiseError(
            "The file holds pickled Python objects, which are not safe to load. "
            "Save plain arrays, such as x.astype(float) and y.astype(str)."
        )
    check_size(math.prod(shape[:1]), math.prod(shape[1:]))
    if math.prod(shape) * dtype.itemsize > 8 * MAX_VALUES:
        raise LinkwiseError(f"An array in the file is over the limit of {8 * MAX_VALUES:,} bytes.")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)
