"""Brings saved arrays to today's format, be they in a project, a model file or a pickle."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...data.features.recipe import json_array, json_value
from ...errors import DamagedError
from ...records import Arrays, prefixed, section
from ..array_files import checksum, read_unchecked, write_arrays


def upgraded(arrays: Arrays) -> Arrays:
    """Those of a version, a pretraining, an experiment's answers or a model, with all they lack."""
    lacking: dict[str, NDArray[Any]] = {}
    if "regions.share" in arrays:
        lacking["regions.spread"] = np.zeros(len(arrays["regions.share"]))
        lacking["regions.is_blurred"] = np.zeros(1, bool)
        lacking["regions.extra_size"] = np.zeros(1)
    if (chances := arrays.get("grouping.likeliest.chances")) is not None:
        lacking["grouping.likeliest.need"] = 1 - chances[:, 0].astype(np.float32)
    if "regions.links" in arrays:
        lacking["regions.error_rates"] = np.zeros((0, 2))
    if "neighbours" in arrays and "sampled" not in arrays:
        lacking["sampled"] = np.unique(arrays["neighbours"]).astype(np.int64)
        lacking["base_rows"] = np.array([0])  # so that the graph is never extended
    if "kinds" in arrays:
        lacking["people"] = np.zeros_like(arrays["ids"])
        lacking["insist"] = np.ones(len(arrays["ids"]), bool)
    if "linkwise" in arrays:
        arrays = {
            **arrays,
            "linkwise": json_array({"paths": None} | json_value(arrays["linkwise"])),
        }
    return {**lacking, **arrays}


def upgraded_regions(regions: Arrays) -> Arrays:
    return section(upgraded(prefixed("regions", regions)), "regions")


def read_upgraded(path: Path) -> Arrays:
    """A file outside any project, which stays as it is."""
    return upgraded(_read(path)[0])


def upgrade_file(path: Path) -> None:
    """One that is damaged or gone is left for whoever needs it to deal with."""
    try:
        saved, has_checksum = _read(path) if path.is_file() else ({}, True)
        arrays = upgraded(saved)
    except (DamagedError, LookupError, TypeError, ValueError):
        return
    if not has_checksum or len(arrays) > len(saved):
        write_arrays(path, arrays)


def _read(path: Path) -> tuple[Arrays, bool]:
    """And whether the file has a checksum, which came with project format 4."""
    arrays, written = read_unchecked(path)
    if written not in (None, checksum(arrays)):
        raise DamagedError(path)
    return arrays, written is not None
