"""A project of single cells: its groups' markers, and the file's own UMAP as its map."""

import numpy as np
import pandas as pd

from ..data.markers import marker_table
from ..errors import LinkwiseError
from ..records import ASIDE
from ..store.log_writer import Author
from .state import ProjectState


def markers(state: ProjectState, cluster: int, other: int | None) -> pd.DataFrame:
    current = state.current()
    if (genes := state.facets(current.data).single_cells.genes) is None:
        raise LinkwiseError(
            "This project has no genes. Markers need AnnData files that share some genes, and "
            "whose values are either all scaled or all not."
        )
    labels = current.clustering.labels
    for each in {cluster, other} - {None, *np.unique(labels).tolist()}:
        raise LinkwiseError(f"There is no cluster {each}.")
    outside = (labels != ASIDE if other is None else labels == other) & (labels != cluster)
    if not outside.any():
        raise LinkwiseError("Markers need another cluster to compare this one with.")
    return marker_table(genes, np.flatnonzero(labels == cluster), np.flatnonzero(outside))


def use_file_map(state: ProjectState, wanted: bool, author: Author) -> None:
    if wanted and state.facets(state.store.data()).single_cells.umap is None:
        raise LinkwiseError("This project's file has no X_umap.")
    state.store.log.choose(author, {"file_map": wanted or None})
