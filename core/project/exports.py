"""What a user takes away from a project. Each function returns what they should know of it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.column import Part
from ..data.names import unique_names
from ..data.readers.frames import cells_of_frame
from ..data.sharing import shared_of
from ..data.source import Source
from ..data.writers.any_format import (
    TABLE_SUFFIXES,
    check_suffix,
    number_columns,
    suffixes_for,
    write_with_results,
)
from ..data.writers.map_page import write_map_page
from ..data.writers.outline import Branch
from ..evidence.tree import Limb
from ..files import replacing
from ..records import ASIDE, Floats, Ints, Progress, no_progress
from . import clusters
from .exported_answers import exported_answers
from .final_labels import final_labels
from .state import CurrentVersion, ProjectState

PAGE_SUFFIXES = (".html", ".htm")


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


def write_map(
    state: ProjectState, path: Path, columns: Sequence[str], progress: Progress
) -> list[str]:
    check_suffix(path, PAGE_SUFFIXES)
    current = state.trained()
    return write_map_page(
        path,
        state.store.folder.name,
        shared_of(current.data.source, current.data.survey, columns),
        state.coordinates(current),
        branches_of(state, current),
        progress,
    )


def branches_of(state: ProjectState, current: CurrentVersion) -> list[Branch]:
    """The top of the tree over the version's clusters, with their rows."""
    labels, groups, names = current.clustering.labels, state.groups(), clusters.shown_names(state)
    rows = {id: np.flatnonzero(labels == id) for id in names}
    markers = state.markers(current)

    def branch(limb: Limb) -> Branch:
        if isinstance(id := limb.node, int):
            is_suggested = id != ASIDE and not groups[id].name
            return Branch(names[id], rows[id], id, is_suggested, markers.get(id))
        children = [*map(branch, limb.children)]
        return Branch(id[-1], np.concatenate([each.rows for each in children]), children=children)

    return [*map(branch, state.tree().limbs({id: len(each) for id, each in rows.items()}))]


def write_table(path: Path, table: pd.DataFrame, exact: bool, progress: Progress) -> list[str]:
    source = Source(cells_of_frame(table), [Part(len(table))])
    return write_with_results(path, source, pd.DataFrame(), (), exact, progress)
