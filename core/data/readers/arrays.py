"""Vectors and image stacks, from memory or from NumPy's and SciPy's files."""

import math
import zipfile
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from scipy import sparse

from ...errors import LinkwiseError
from ...records import Progress
from ..cells import Cells
from ..column import Part
from ..file_sets import ZIP_ERRORS
from ..limits import MAX_ROWS, MAX_VALUES, check_limit, check_size
from ..names import listing
from ..options import ReadOptions
from ..source import Matrix, Source
from ..truth import labels_as_text

_CHANNELS = (1, 3, 4)
_MOST_SPARSE_COLUMNS = 50_000_000


def array_source(data: Any, labels: NDArray[Any] | None = None) -> Source:
    values = checked_values(data)
    rows = values.shape[0]
    text = None if labels is None else labels_as_text(labels, rows)
    return Source(Cells.of({}), [Part(rows)], Matrix(values), labels=text)


def checked_values(data: Any) -> NDArray[Any] | sparse.csr_array:
    if sparse.issparse(data):
        return _sparse(data)
    try:
        items = np.asarray(data)
    except (ValueError, TypeError, RuntimeError) as error:
        raise LinkwiseError(f"The data cannot be read as an array: {error}") from None
    if items.ndim == 0:
        raise LinkwiseError(
            f"The data must be a path, a DataFrame or an array, not {type(data).__name__}."
        )
    _check_real(items.dtype)
    if items.ndim == 4 and items.shape[3] not in _CHANNELS and items.shape[1] in _CHANNELS:
        items = np.moveaxis(items, 1, 3)  # channels first, as PyTorch keeps them
    if items.ndim == 4 and items.shape[3] == 1:
        items = items[..., 0]
    if not (items.ndim in (2, 3) or (items.ndim == 4 and items.shape[3] in _CHANNELS)):
        raise LinkwiseError(
            f"The array has shape {items.shape}. Give vectors as (rows, values), or images as "
            "(rows, height, width), with an optional axis of 1, 3 or 4 channels."
        )
    if not math.prod(items.shape[1:]):
        raise LinkwiseError("The rows hold no values.")
    check_size(len(items), math.prod(items.shape[1:]))
    return items


def read_array_file(path: Path, _options: ReadOptions, _progress: Progress) -> Source:
    try:
        if not zipfile.is_zipfile(path):
            with path.open("rb") as file:
                return array_source(_read_array(file))
        with zipfile.ZipFile(path) as archive:
            return _read_archive(archive, path)
    except (ValueError, KeyError, TokenError, *ZIP_ERRORS):
        raise LinkwiseError(
            f'"{path.name}" is damaged, or is not a NumPy file. '
            "Save it again with numpy.save or numpy.savez."
        ) from None


def _sparse(data: Any) -> sparse.csr_array:
    _check_real(data.dtype)
    if data.ndim != 2 or not data.shape[1]:
        raise LinkwiseError(f"A sparse matrix must be (rows, values), not {data.shape}.")
    check_limit(data.shape[0], MAX_ROWS, "rows")
    check_limit(data.shape[1], _MOST_SPARSE_COLUMNS, "columns")
    check_limit(data.nnz, MAX_VALUES, "values that are not zero")
    if hasattr(data, "check_format"):
        data.check_format()  # a damaged index would make SciPy read outside its arrays
    return sparse.csr_array(data, dtype=np.float32)


def _check_real(dtype: np.dtype[Any]) -> None:
    if dtype.kind not in "biuf":
        raise LinkwiseError(f"The array must hold real numbers, not {dtype.name}.")


def _read_archive(archive: zipfile.ZipFile, path: Path) -> Source:
    def read(name: str) -> NDArray[Any]:
        with archive.open(f"{name}.npy") as file:
            return _read_array(file)

    names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
    if {"format", "shape", "data"} <= set(names):
        for name in names:
            with archive.open(f"{name}.npy") as file:
                _check_header(file)
        return array_source(sparse.load_npz(path))
    if "x" not in names:
        raise LinkwiseError(
            f'"{path.name}" has no array named "x" (it has: {listing(names) or "none"}). '
            'Save the data under the name "x", and any labels under "y".'
        )
    return array_source(read("x"), read("y") if "y" in names else None)


def _read_array(file: IO[bytes]) -> NDArray[Any]:
    shape = _check_header(file)
    check_size(math.prod(shape[:1]), math.prod(shape[1:]))
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _check_header(file: IO[bytes]) -> tuple[int, ...]:
    """Before any values are read: a small compressed file can claim any size."""
    first_format = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if first_format else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise LinkwiseError(
            "The file holds pickled Python objects, which are not safe to load. "
            "Save the data as an array of numbers, and any labels as numbers or text."
        )
    check_limit(math.prod(shape) * dtype.itemsize, 8 * MAX_VALUES, "bytes in one array")
    return shape
