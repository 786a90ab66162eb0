"""Brings the files beside the database to today's format.

Each is replaced whole, so another project's hard link keeps the original. Each step may be taken
again, so the next opening finishes what a crash has left.
"""

import hashlib
import json
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...data.features.pretrained import TEXT_ENCODER
from ...data.features.vectors import Vectors
from ...data.survey import Plan
from ...errors import LinkwiseError
from ...files import move, replacing
from ..array_files import write_arrays
from ..data_files import DataFiles
from .old_arrays import upgrade_file

_WITH_ARRAYS = ("data", "starts", "versions", "labels", "maps", "experiments/*")
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError)


def upgrade_array_files(folder: Path) -> None:
    for part in _WITH_ARRAYS:
        for path in sorted(folder.glob(f"{part}/*.safetensors")):
            upgrade_file(path)


def upgrade_data(connection: sqlite3.Connection, folder: Path) -> None:
    first_id = _id_of_first_features(folder / "data" / "features.npy")
    for path in sorted(folder.glob("data/manifest-*.json")):
        _edit(path, lambda manifest: _complete(manifest, first_id))
        _record_first_file(path)
    _name_first_features(connection, folder, first_id)


def _id_of_first_features(path: Path) -> str:
    """Format 1 gave its features none. Dask's workers tell projects' features apart by it."""
    if not path.is_file():
        return "0" * 8
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:8]


def _complete(manifest: dict[str, Any], first_id: str) -> None:
    manifest["edition"] = manifest["edition"] or first_id
    manifest.setdefault("doubts", [])
    manifest.setdefault("hidden_columns", [])
    plan = Plan(**manifest["plan"])
    texts = {each["name"] for each in manifest["columns"] if each["role"] == "text"}
    if plan.text_encoder is None and texts.difference(plan.label_columns):
        manifest["plan"]["text_encoder"] = TEXT_ENCODER  # the default for every language


def _record_first_file(manifest: Path) -> None:
    """The units or landmarks that later files must agree with."""
    try:
        data = DataFiles(manifest.parent, manifest.name)
        old = data.recipe.steps
        steps = [_recorded(each, data) if isinstance(each, Vectors) else each for each in old]
    except (LinkwiseError, *_MALFORMED):
        return
    if any(new is not before for new, before in zip(steps, old, strict=True)):
        write_arrays(data.folder / data.files["recipe"], replace(data.recipe, steps=steps).arrays())


def _recorded(step: Vectors, data: DataFiles) -> Vectors:
    if step.units or step.landmarks:
        return step
    recorded = step.with_first_file(data.source)
    return recorded if recorded.counts == step.counts else step  # the features must not change


def _name_first_features(connection: sqlite3.Connection, folder: Path, id: str) -> None:
    def name_in_design(saved: dict[str, Any]) -> None:
        saved["basis"]["edition"] = saved["basis"]["edition"] or id

    for path in sorted(folder.glob("experiments/*/design.json")):
        _edit(path, name_in_design)
    for name in ("graph", "neighbours", "autoencoder"):
        with suppress(FileNotFoundError):
            path = folder / "starts" / f"{name}.safetensors"
            move(path, path.with_stem(f"{name}-{id}"))
    for statement in (
        "UPDATE versions SET edition = :id WHERE edition = ''",
        """UPDATE data_states SET lineage = replace(lineage, '[""', '["' || :id || '"')""",
        """UPDATE events SET chosen = replace(chosen, '"dismissed//', '"dismissed/' || :id || '/')
           WHERE chosen LIKE '{"dismissed//%'""",
    ):
        connection.execute(statement, {"id": id})


def _edit(path: Path, change: Callable[[dict[str, Any]], None]) -> None:
    """A file that is damaged or gone stays so."""
    try:
        saved = path.read_bytes()
        content = json.loads(saved)
        change(content)
    except (FileNotFoundError, *_MALFORMED):
        return
    if content != json.loads(saved):
        with replacing(path) as file:
            file.write(json.dumps(content).encode())
