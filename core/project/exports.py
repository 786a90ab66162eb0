"""What a user takes away from a project. Each function returns what they should know of it."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.column import Part
from ..data.names import unique_names
from ..data.readers.frames import cells_of_frame
from ..data.source import Source
from ..data.writers.any_format import (
    TABLE_SUFFIXES,
    check_suffix,
    number_columns,
    suffixes_for,
    write_with_results,
)
from ..files import replacing
from ..records import Floats, Ints, Progress, no_progress
from .exported_answers import exported_answers
from .final_labels import final_labels
from .state import ProjectState


def label_table(
    labels: Ints,
    confidence: Floats,
    names: Mapping[int, str],
    paths: Mapping[int, str] | None = None,
) -> pd.DataFrame:
    """With `paths`, it has `cluster_path` too. A cluster that they lack has its name there."""
    ids = pd.Series(labels)
    columns = {"cluster": ids, "cluster_name": ids.map(names).astype("str")}
    if paths is not None:
        columns["cluster_path"] = ids.map({**names, **paths}).astype("str")
    return pd.DataFrame({**columns, "confidence": confidence})


def write_labels(state: ProjectState, path: Path, exact: bool, progress: Progress) -> list[str]:
    current = state.trained()
    data, final = current.data, final_labels(state, current)
    check_suffix(path, suffixes_for(data.source))
    places = state.coordinates(current)
    tree = state.tree()
    paths = tree.paths(final.names) if tree else None
    table = label_table(final.labels, final.confidence, final.names, paths)
    table = table.assign(map_x=places[:, 0], map_y=places[:, 1], labelled_by=final.labelled_by)
    numbers, labels = number_columns(data.source, data.survey), data.survey.plan.label_columns
    return write_with_results(path, data.source, table, numbers, exact, progress, labels)


def write_answers(state: ProjectState, path: Path, exact: bool) -> list[str]:
    return write_table(path, exported_answers(state), exact, no_progress)


def write_embedding(state: ProjectState, path: Path, exact: bool, progress: Progress) -> list[str]:
    data, embedding = (current := state.trained()).data, current.clustering.embedding
    if check_suffix(path, (".npy", *TABLE_SUFFIXES)) == ".npy":
        with replacing(path) as file:
            np.save(file, embedding)
        return []
    ids = pd.Series(range(data.rows), name="row") if data.ids is None else data.ids
    table = pd.concat([ids, pd.DataFrame(embedding).add_prefix("z")], axis=1)
    return write_table(path, table.set_axis(unique_names(table.columns), axis=1), exact, progress)


def write_table(path: Path, table: pd.DataFrame, exact: bool, progress: Progress) -> list[str]:
    source = Source(cells_of_frame(table), [Part(len(table))])
    return write_with_results(path, source, pd.DataFrame(), (), exact, progress)
