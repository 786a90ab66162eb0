"""What a project's current version says, in the forms that callers take it."""

from typing import BinaryIO

import numpy as np
import pandas as pd

from .data.export import input_table, write_csv
from .errors import LinkwiseError
from .layout import provisional, steady
from .records import Floats
from .store.folder import Store
from .store.versions import Version
from .worker.refining import add_missing_map


def current_version(store: Store) -> Version:
    version = store.versions.current()
    if version is None:
        raise LinkwiseError(
            "This project has no clusters yet. Refine it first, with refine() or `linkwise refine`."
        )
    return version


def drawn_coordinates(store: Store, version: Version) -> Floats:
    """The UMAP, drawn in this process if nobody has drawn it yet."""
    add_missing_map(store, version, lambda new, last: steady.draw(new.embedding, new.labels, last))
    return available_coordinates(store, version)


def available_coordinates(store: Store, version: Version) -> Floats:
    """The UMAP if it is there, and otherwise a stand-in that needs no umap-learn."""
    versions = store.versions
    is_drawn = versions.has_map(version)
    last = versions.last_map(version)
    if is_drawn and last is not None:
        return last.coordinates
    embedding = versions.clustering(version).embedding
    if last is not None:
        return provisional.carry_over(embedding, last)
    return provisional.project_like(embedding, versions.first_embedding())


def answer_table(store: Store) -> pd.DataFrame:
    standing, version = store.log.standing(), store.versions.current()
    answers = standing.arrays
    holds = answers.hold_in(store.versions.clustering(version).labels) if version else None
    return pd.DataFrame(
        {
            "id": answers.ids,
            "a": answers.a,
            "b": answers.b,
            "kind": answers.kinds,
            "by": pd.Series([record.by for record in standing.records], dtype=object),
            "holds": pd.array([None] * len(answers), "boolean") if holds is None else holds,
            "at": pd.to_datetime([record.at for record in standing.records], unit="s", utc=True),
        }
    )


def write_export(file: BinaryIO, store: Store, version: Version, coordinates: Floats) -> None:
    clustering = store.versions.clustering(version)
    results = {
        "cluster": clustering.labels,
        "cluster_name": np.char.add("Cluster ", clustering.labels.astype(str)),
        "confidence": clustering.confidence,
        "map_x": coordinates[:, 0],
        "map_y": coordinates[:, 1],
    }
    write_csv(file, input_table(store.data.items, store.data.truth), results)
