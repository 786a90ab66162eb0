"""A project's own copy of its data, written once."""

import json
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.dataset import Dataset, Schema
from ..data.scaling import Scaling
from ..data.truth import Truth
from ..files import explained_os_errors, replacing
from ..records import Floats
from .array_files import read_arrays, write_arrays


class DataFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def write(self, dataset: Dataset) -> None:
        self._write_json("schema", asdict(dataset.schema))
        self._write_array("features", dataset.features)
        write_arrays(self._folder / "scaling.safetensors", asdict(dataset.scaling))
        if isinstance(dataset.items, pd.DataFrame):
            with replacing(self._folder / "items.parquet") as file:
                dataset.items.to_parquet(file, index=False)
        else:
            self._write_array("items", dataset.items)
        self._write_json("classes", dataset.truth.names if dataset.truth else [])
        if dataset.truth:
            self._write_array("truth", dataset.truth.codes)

    @cached_property
    def schema(self) -> Schema:
        return Schema(**self._read_json("schema"))

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling(**read_arrays(self._folder / "scaling.safetensors"))

    @cached_property
    def truth(self) -> Truth | None:
        names = self._read_json("classes")
        return Truth(self._read_array("truth"), names) if names else None

    @cached_property
    def items(self) -> pd.DataFrame | NDArray[Any]:
        if self.schema.kind != "table":
            return self._read_array("items")
        with explained_os_errors(f'read the table in "{self._folder}"'):
            return pd.read_parquet(self._folder / "items.parquet")

    def features(self) -> Floats:
        return self._read_array("features")

    def _write_json(self, name: str, value: object) -> None:
        with replacing(self._folder / f"{name}.json") as file:
            file.write(json.dumps(value).encode())

    def _read_json(self, name: str) -> Any:
        path = self._folder / f"{name}.json"
        with explained_os_errors(f'read "{path}"'):
            return json.loads(path.read_bytes())

    def _write_array(self, name: str, array: NDArray[Any]) -> None:
        with replacing(self._folder / f"{name}.npy") as file:
            np.save(file, array, allow_pickle=False)

    def _read_array(self, name: str) -> NDArray[Any]:
        path = self._folder / f"{name}.npy"
        with explained_os_errors(f'read "{path}"'):
            # Copy-on-write: PyTorch warns of read-only arrays, and the file must never change.
            return np.asarray(np.load(path, mmap_mode="c", allow_pickle=False))
