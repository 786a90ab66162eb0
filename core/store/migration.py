"""Brings a project to today's format. Its rows, features and versions stay where they are."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..data.cells import Cells
from ..data.column import Part
from ..data.dataset import Dataset
from ..data.features.images import Pixels
from ..data.features.measures import Measure
from ..data.features.recipe import Recipe
from ..data.features.scaling import Scaling
from ..data.features.step import Step
from ..data.features.vectors import Vectors
from ..data.pictures import pixel_range
from ..data.readers.tables import table_source
from ..data.source import Matrix, Role, Source
from ..data.survey import Plan, survey
from ..files import explained_os_errors
from ..records import METHODS_WITHOUT_ANSWERS
from .array_files import read_arrays
from .data_files import write_cells, write_labels, write_manifest, write_recipe
from .database import Database
from .schema import (
    AUDITS_TABLE,
    FIXES_TABLE,
    GROUP_NAME_COLUMN,
    INSIST_COLUMN,
    LEARNED_FROM_LABELS_COLUMN,
    OVERLAP_COLUMN,
    UNUSED_ID_COLUMN,
)


def migrate(database: Database, data_folder: Path) -> None:
    """One transaction decides it, so a crash leaves the old format and some unused files."""
    with database.writing() as connection:
        if connection.execute("PRAGMA user_version").fetchone()[0] == 1:
            with explained_os_errors(f'bring "{data_folder.parent}" up to date'):
                manifest = _describe_data(data_folder)
            _to_format_2(connection, manifest)
        if connection.execute("PRAGMA user_version").fetchone()[0] == 2:
            _to_format_3(connection)
        if connection.execute("PRAGMA user_version").fetchone()[0] == 3:
            _to_format_4(connection)
        if connection.execute("PRAGMA user_version").fetchone()[0] == 4:
            _to_format_5(connection, data_folder.with_name("experiments"))


def _to_format_5(connection: sqlite3.Connection, experiments: Path) -> None:
    """Format 4 kept no record of an adoption, so it is told by its run's method and scores."""
    connection.execute(f"ALTER TABLE versions ADD COLUMN {LEARNED_FROM_LABELS_COLUMN}")
    connection.execute(f"ALTER TABLE events ADD COLUMN {INSIST_COLUMN}")
    connection.execute(f"ALTER TABLE fixes ADD COLUMN {GROUP_NAME_COLUMN}")
    connection.execute(f"ALTER TABLE state ADD COLUMN {UNUSED_ID_COLUMN}")
    connection.execute("UPDATE state SET unused_id = 100")
    connection.execute("ALTER TABLE names DROP COLUMN typical_row")
    runs, marked = [*_runs_on_true_labels(experiments)], set[int]()
    query = "SELECT number, origin, at, last_event, method, scores FROM versions ORDER BY number"
    for number, origin, at, last_event, method, scores in connection.execute(query).fetchall():
        own = last_event, method, _rounded(json.loads(scores) or {})
        is_adopted = any(began < at and run == own for began, run in runs)
        if (origin in marked) if origin else (is_adopted or number - 1 in marked):
            marked.add(number)
    marking = "UPDATE versions SET learned_from_labels = 1 WHERE number = ?"
    connection.executemany(marking, [(number,) for number in marked])
    connection.execute("PRAGMA user_version = 5")


def _runs_on_true_labels(experiments: Path) -> Iterator[tuple[float, object]]:
    """For each run that learned from them: when it began, and how its version would look."""
    for folder in experiments.glob("[1-9]*"):
        # A damaged experiment must not keep its project from opening.
        with suppress(OSError, ValueError, LookupError, TypeError):
            saved = json.loads((folder / "design.json").read_bytes())
            kind, simulated = saved["design"]["kind"], saved["design"]["simulated"]
            last_event = 0 if simulated or saved["basis"]["fixes"] else saved["basis"]["last_event"]
            if saved["basis"]["labelled"] and (kind == "tune" or (kind == "compare" and simulated)):
                for run in json.loads((folder / "runs.json").read_bytes())["runs"]:
                    if run["method"] not in METHODS_WITHOUT_ANSWERS:
                        yield saved["began"], (last_event, run["method"], _rounded(run["scores"]))


def _rounded(scores: Mapping[str, float]) -> dict[str, float]:
    return {name: round(value, 9) for name, value in scores.items()}


def _to_format_4(connection: sqlite3.Connection) -> None:
    connection.execute("ALTER TABLE events ADD COLUMN whose TEXT")
    connection.execute(f"ALTER TABLE state ADD COLUMN {OVERLAP_COLUMN}")
    connection.execute("PRAGMA user_version = 4")


def _to_format_3(connection: sqlite3.Connection) -> None:
    connection.execute(FIXES_TABLE)
    connection.execute(AUDITS_TABLE)
    connection.execute("ALTER TABLE versions ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0")
    connection.execute("ALTER TABLE versions ADD COLUMN origin INTEGER REFERENCES versions")
    connection.execute("PRAGMA user_version = 3")


def _to_format_2(connection: sqlite3.Connection, manifest: str) -> None:
    connection.execute("ALTER TABLE state ADD COLUMN data TEXT NOT NULL DEFAULT ''")
    connection.execute("ALTER TABLE versions ADD COLUMN edition TEXT NOT NULL DEFAULT ''")
    connection.execute(
        "CREATE TABLE names (cluster INTEGER UNIQUE, name TEXT NOT NULL, typical_row)"
    )
    connection.execute("UPDATE state SET data = ?", (manifest,))
    connection.execute("PRAGMA user_version = 2")


def _describe_data(folder: Path) -> str:
    schema = json.loads((folder / "schema.json").read_bytes())
    classes = json.loads((folder / "classes.json").read_bytes())
    files, labels = {"features": "features.npy"}, None
    if classes and schema["label"] is None:
        labels = np.array([*classes, ""], object)[np.load(folder / "truth.npy")]
        files["labels"] = write_labels(folder, labels)
    steps: list[Step]
    if schema["kind"] == "table":
        table = table_source(Cells.open(folder / "items.parquet"), {})
        source = Source(table.cells, table.with_habits(Part(0)).parts, labels=labels)
        steps = [Measure(name) for name in schema["columns"]]
        learned = set(schema["columns"])
        roles: dict[str, Role] = {n: "number" if n in learned else "ignored" for n in source.names}
        plan = Plan(roles, label=schema["label"])
        files["cells"] = "items.parquet"
    else:
        items = np.load(folder / "items.npy", mmap_mode="r")
        source = Source(Cells.of({}), [Part(len(items))], Matrix(items), labels=labels)
        if schema["kind"] == "image":
            steps = [Pixels("x", schema["shape"], pixel_range(items))]
        else:
            steps = [Vectors("x", schema["shape"][0])]
        plan = Plan(image_encoder="pixels")
        files |= {"cells": write_cells(folder, "cells", source.cells), "matrix": "items.npy"}
    scaling = Scaling(**read_arrays(folder / "scaling.safetensors"))
    files["recipe"] = write_recipe(folder, Recipe(steps, scaling, source.parts[0]))
    return write_manifest(folder, Dataset(source, survey(source, plan), None, []), files, "").name
