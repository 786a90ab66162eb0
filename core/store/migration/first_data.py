"""Describes the data of a project of format 1 with a manifest. Its files stay where they are."""

import json
from pathlib import Path

import numpy as np

from ...data.cells import Cells
from ...data.column import Part
from ...data.dataset import Dataset
from ...data.features.images import Pixels
from ...data.features.measures import Measure
from ...data.features.recipe import Recipe
from ...data.features.scaling import Scaling
from ...data.features.step import Step
from ...data.features.vectors import Vectors
from ...data.pictures import pixel_range
from ...data.readers.tables import table_source
from ...data.source import Matrix, Role, Source
from ...data.survey import Plan, survey
from ..array_files import read_arrays
from ..data_files import write_cells, write_labels, write_manifest, write_recipe


def describe_data(folder: Path) -> str:
    """Returns the manifest's name."""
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
