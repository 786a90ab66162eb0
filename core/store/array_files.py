"""Named arrays in safetensors files, with a checksum."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from ..errors import DamagedError
from ..files import explained_os_errors, replacing
from ..records import Arrays


def write_arrays(path: Path, arrays: Arrays) -> None:
    with replacing(path) as file:
        file.write(arrays_as_bytes(arrays))


def arrays_as_bytes(arrays: Arrays) -> bytes:
    # safetensors copies raw memory, and would scramble an array with other strides.
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    return safetensors.numpy.save(contiguous, {"crc32": checksum(contiguous)})


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    arrays, written = read_unchecked(path)
    if written != checksum(arrays):
        raise DamagedError(path)
    return arrays


def read_unchecked(path: Path) -> tuple[dict[str, NDArray[Any]], str | None]:
    """With the checksum that the file states."""
    with _opened(path) as content:
        arrays = {name: content.get_tensor(name) for name in content.offset_keys()}
        return arrays, (content.metadata() or {}).get("crc32")


def read_one_array(path: Path, name: str) -> NDArray[Any]:
    """Without reading the rest of the file, and so without the checksum."""
    with _opened(path) as content:
        return np.asarray(content.get_tensor(name))


def checksum(arrays: Arrays) -> str:
    total = 0
    for name, array in sorted(arrays.items()):
        total = zlib.crc32(f"{name} {array.dtype.str} {array.shape}".encode(), total)
        total = zlib.crc32(array.ravel().data, total)
    return f"{total:08x}"


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with explained_os_errors(f'read "{path}"'), safe_open(path, "numpy") as content:
            yield content
    except (SafetensorError, TypeError):  # the second for a type that NumPy lacks
        raise DamagedError(path) from None
