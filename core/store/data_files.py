"""Reads and writes a project's own copy of its data.

A manifest names the files that make up one state of the data. A new state is written beside the
files of the one before, so that readers of that one are not disturbed.
"""

import json
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, BinaryIO
from uuid import uuid4

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import ArrowException
from scipy import sparse

from ..data.cells import Cells
from ..data.column import Part
from ..data.dataset import Dataset
from ..data.features.blanks import blank_rows
from ..data.features.pretrained import Pretrained
from ..data.features.recipe import Recipe
from ..data.features.step import Encoders
from ..data.file_sets import ZIP_ERRORS
from ..data.roles import ColumnReport
from ..data.row_ids import row_ids
from ..data.source import HiddenRows, Matrix, Role, Source
from ..data.survey import Plan, Survey, truth_of
from ..data.telltales import telltale_columns
from ..data.truth import Classes, classes_of
from ..errors import DamagedError, LinkwiseError
from ..files import explained_os_errors, replacing
from ..records import Bools, Floats
from .array_files import arrays_as_bytes, read_arrays

# A project may come from anyone, and what it names must not lead out of its folder.
_PLAIN_NAME = re.compile(r"[\w-]*(\.\w+)?")


class _StoredMatrix(Matrix):
    """Takes a function that maps the values, and calls it at each use.

    Caches and Streamlit's old widgets keep a source for long, and Windows cannot move a project
    to the trash while one of its files is mapped.
    """

    @property
    def values(self) -> Any:
        given = vars(self)["values"]
        return given() if callable(given) else given

    @values.setter
    def values(self, given: Any) -> None:
        vars(self)["values"] = given


class DataFiles:
    def __init__(self, folder: Path, name: str) -> None:
        self.folder = folder
        self.name = name
        with self._reading(name) as path:
            self.manifest: dict[str, Any] = json.loads(path.read_bytes())
            self.files: Mapping[str, str] = self.manifest["files"]
            self.rows: int = sum(part["rows"] for part in self.manifest["parts"])
            # The same for as long as the features are, and so for as long as a version holds.
            self.features_id: str = self.manifest["edition"]
            self.notes: list[str] = self.manifest["notes"]
            # In the app, a new project's first state may have only some rows encoded. The next
            # state then names that one's manifest.
            self.is_partial: bool = self.manifest.get("is_partial", False)
            self.completes: str = self.manifest.get("completes", "")
            names = self.features_id, self.completes, *self.files.values()
            if not all(map(_PLAIN_NAME.fullmatch, names)):
                raise DamagedError(path)

    @cached_property
    def source(self) -> Source:
        saved, matrix = self.manifest, None
        if "matrix" in self.files:
            matrix = _StoredMatrix(self._matrix_values(), **saved["matrix"])
        labels = self._cells("labels").column("label") if "labels" in self.files else None
        return Source(
            self._cells("cells"),
            [Part(**part) for part in saved["parts"]],
            matrix,
            self._cells("pictures") if "pictures" in self.files else None,
            None if labels is None else labels.to_numpy(),
            [self.folder / file for file in self._group("annotated ").values()],
            saved["usual_roles"],
            saved["reading_notes"],
            self._cells("styles") if "styles" in self.files else None,
            saved["hidden_columns"],
            self._hidden_rows(),
        )

    @cached_property
    def survey(self) -> Survey:
        saved = self.manifest
        columns = [ColumnReport(**each) for each in saved["columns"]]
        plan = Plan(**saved["plan"])
        return Survey(self.rows, plan, columns, saved["giveaways"], saved["doubts"])

    @cached_property
    def recipe(self) -> Recipe:
        return Recipe.load(read_arrays(self.folder / self.files["recipe"]))

    def verified_recipe(self, encoders: Encoders) -> Recipe:
        """With a fingerprint for each encoder. One that is lacking is taken now."""
        steps = []
        for step in self.recipe.steps:
            if isinstance(step, Pretrained) and not step.fingerprint:
                step = step.verified(self.encoded()[step.key], self.source, encoders)
            steps.append(step)
        self.recipe = replace(self.recipe, steps=steps)  # so that the rows are encoded only once
        return self.recipe

    @cached_property
    def blank(self) -> Bools:
        """The rows in which every column that is learned from is empty or unread."""
        if "blank" in self.files:
            return np.array(self._array(self.files["blank"]), bool)
        # One full column settles it, unread. The survey does not count images that failed to open.
        full = {c.name for c in self.survey.columns if not c.missing and c.role != "image"}
        if full & self.survey.learned.keys():
            return np.zeros(self.rows, bool)
        return blank_rows(self.source, self.recipe.steps)

    @cached_property
    def truth(self) -> Classes | None:
        return truth_of(self.source, self.survey.plan.label)

    @cached_property
    def known(self) -> Classes | None:
        name = self.survey.plan.known
        return None if name is None else classes_of(self.source.column(name))

    @cached_property
    def ids(self) -> "pd.Series[str] | None":
        """Appended rows may repeat an id, or have none."""
        return row_ids(self.source, self.survey)

    @cached_property
    def shown_columns(self) -> dict[str, Role]:
        """Those that a person sees of a row: none that tells its true label, and so sways them."""
        return {name: role for name, role in self.columns.items() if name not in self.telltales}

    @cached_property
    def telltales(self) -> list[str]:
        return telltale_columns(self.source, self.survey, self.truth)

    @cached_property
    def columns(self) -> dict[str, Role]:
        """Those that a person can ask for by name: all but the true label."""
        hidden = (self.survey.plan.label, self.source.matrix and self.source.matrix.name)
        roles = {each.name: each.role for each in self.survey.columns if each.name not in hidden}
        if (known := self.survey.plan.known) is not None:
            roles[known] = "category"  # also where the labels look like numbers
        return roles

    def check_encoded(self) -> None:
        if self.is_partial:
            raise LinkwiseError("Some rows are not encoded yet. Wait for the first version.")

    def features(self) -> Floats:
        return self._array(self.files["features"])

    def encoded(self) -> dict[str, Floats]:
        return {key: self._array(file) for key, file in self._group("encoded ").items()}

    def _hidden_rows(self) -> HiddenRows | None:
        if "hidden cells" not in self.files:
            return None
        styles = self._cells("hidden styles") if "hidden styles" in self.files else None
        places = np.array(self._array(self.files["hidden places"]))
        return HiddenRows.of(self._cells("hidden cells"), styles, places)

    def _group(self, prefix: str) -> dict[str, str]:
        files = self.files.items()
        return {key.removeprefix(prefix): file for key, file in files if key.startswith(prefix)}

    def _matrix_values(self) -> Callable[[], NDArray[Any]] | sparse.csr_array:
        file = self.files["matrix"]
        if file.endswith(".npy"):
            return partial(self._array, file)
        with self._reading(file) as path:
            values = sparse.csr_array(sparse.load_npz(path))
            values.check_format()  # SciPy would follow a wrong index out of the array
            return values

    def _cells(self, part: str) -> Cells:
        with self._reading(self.files[part]) as path:
            return Cells.open(path)

    def _array(self, file: str) -> NDArray[Any]:
        with self._reading(file) as path:
            # Copy-on-write: PyTorch warns of read-only arrays, and the file must never change.
            return np.asarray(np.load(path, mmap_mode="c", allow_pickle=False))

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        path = self.folder / name
        try:
            if not _PLAIN_NAME.fullmatch(name):
                raise DamagedError(self.folder)
            with explained_os_errors(f'read "{path}"'):
                yield path
        except (ValueError, KeyError, TypeError, ArrowException, *ZIP_ERRORS):
            raise DamagedError(path) from None


def write_data(folder: Path, dataset: Dataset, before: DataFiles | None) -> DataFiles:
    """What `dataset` shares with `before` is not written again. Rows are only ever added."""
    files = dict(before.files) if before else {}
    if before is None or len(dataset.source) != before.rows:
        files = {key: file for key, file in files.items() if key.startswith("encoded ")}
        files |= _write_rows(folder, dataset.source)
    elif dataset.source.copies and dataset.source.pictures is not None:  # a new role made them
        files["pictures"] = write_cells(folder, "pictures", dataset.source.pictures)
    if (features := dataset.features) is None:
        assert before is not None
        return write_manifest(folder, dataset, files, before.features_id)
    files["features"] = _write_array(folder, "features", features.values)
    files["blank"] = _write_array(folder, "blank", features.blank)
    files["recipe"] = write_recipe(folder, features.recipe)
    kept = before.encoded() if before else {}
    for key, vectors in features.encoded.items():
        if key not in kept or not np.array_equal(kept[key], vectors, equal_nan=True):
            files[f"encoded {key}"] = _write_array(folder, "encoded", vectors)
    completes = before.name if before and before.is_partial else ""
    return write_manifest(folder, dataset, files, uuid4().hex[:8], completes)


def write_manifest(
    folder: Path, dataset: Dataset, files: Mapping[str, str], features_id: str, completes: str = ""
) -> DataFiles:
    source, survey = dataset.source, dataset.survey
    manifest = {
        "edition": features_id,
        "files": files,
        "parts": [asdict(part) for part in source.parts],
        "matrix": source.matrix and {"name": source.matrix.name, "columns": source.matrix.columns},
        "usual_roles": source.usual_roles,
        "hidden_columns": source.hidden_columns,
        "reading_notes": source.notes,
        "plan": asdict(survey.plan),
        "columns": [vars(each) for each in survey.columns],
        "giveaways": survey.giveaways,
        "doubts": survey.doubts,
        "notes": dataset.notes,
        "is_partial": dataset.is_partial,
        "completes": completes,
    }
    content = json.dumps(manifest).encode()
    return DataFiles(folder, _write(folder, "manifest.json", lambda file: file.write(content)))


def write_recipe(folder: Path, recipe: Recipe) -> str:
    content = arrays_as_bytes(recipe.arrays())
    return _write(folder, "recipe.safetensors", lambda file: file.write(content))


def write_cells(folder: Path, name: str, cells: Cells) -> str:
    return _write(folder, f"{name}.parquet", cells.copy_to)


def write_labels(folder: Path, labels: NDArray[np.object_]) -> str:
    return write_cells(folder, "labels", Cells.of({"label": pa.array(labels, pa.string())}))


def remove_unused(folder: Path, *kept: DataFiles) -> None:
    used = {file for each in kept for file in (each.name, *each.files.values())}
    for path in folder.iterdir():
        if path.name not in used:
            with suppress(OSError):  # Windows keeps a file that someone has open
                path.unlink()


def _write_rows(folder: Path, source: Source) -> dict[str, str]:
    files = {"cells": write_cells(folder, "cells", source.cells)}
    if source.pictures is not None:
        files["pictures"] = write_cells(folder, "pictures", source.pictures)
    if source.styles is not None:
        files["styles"] = write_cells(folder, "styles", source.styles)
    if hidden := source.hidden_rows:
        files["hidden cells"] = write_cells(folder, "hidden-cells", hidden.source.cells)
        files["hidden places"] = _write_array(folder, "hidden-places", hidden.places)
        if hidden.source.styles is not None:
            files["hidden styles"] = write_cells(folder, "hidden-styles", hidden.source.styles)
    if source.labels is not None:
        files["labels"] = write_labels(folder, source.labels)
    if source.matrix and sparse.issparse(values := source.matrix.values):
        files["matrix"] = _write(folder, "matrix.npz", lambda file: sparse.save_npz(file, values))
    elif source.matrix:
        files["matrix"] = _write_array(folder, "matrix", source.matrix.values)
    for place, path in enumerate(source.annotated):
        is_kept = path.parent == folder
        name = path.name if is_kept else _write(folder, "original.h5ad", partial(_copy, path))
        files[f"annotated {place}"] = name
    return files


def _copy(path: Path, target: BinaryIO) -> None:
    with path.open("rb") as file:
        shutil.copyfileobj(file, target)


def _write_array(folder: Path, name: str, array: NDArray[Any]) -> str:
    return _write(folder, f"{name}.npy", lambda file: np.save(file, array, allow_pickle=False))


def _write(folder: Path, name: str, write: Callable[[BinaryIO], object]) -> str:
    """Under a name of its own, so that no reader ever sees a file change."""
    path = folder / name.replace(".", f"-{uuid4().hex[:8]}.")
    with replacing(path) as file:
        write(file)
    return path.name
