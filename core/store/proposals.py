"""The groups that were proposed for the batches, kept so that a later batch drops none.

A file holds all that were found up to one stage of the data, whether or not they still wait. What
people decided about them is in the log.
"""

from contextlib import suppress
from pathlib import Path

import numpy as np

from ..errors import LinkwiseError
from ..records import Ints
from .array_files import read_arrays, write_arrays
from .data_states import Stage


def read_proposals(folder: Path, stage: Stage) -> list[Ints] | None:
    """Each one's rows. None if the file is missing or damaged, and they must be found again."""
    with suppress(LinkwiseError, KeyError):
        arrays = read_arrays(_file(folder, stage))
        found = [arrays[str(number)] for number in range(len(arrays))]
        if all(_are_rows(each, stage.rows) for each in found):
            return found
    return None


def write_proposals(folder: Path, stage: Stage, found: list[Ints]) -> None:
    with suppress(LinkwiseError):  # the folder may be read-only
        write_arrays(_file(folder, stage), {str(n): rows for n, rows in enumerate(found)})


def _are_rows(array: Ints, count: int) -> bool:
    is_list = array.dtype == np.int64 and array.ndim == 1 and len(array) > 0
    return bool(is_list and array.min() >= 0 and array.max() < count)


def _file(folder: Path, stage: Stage) -> Path:
    return folder / "proposals" / f"{stage.features_id}.safetensors"
