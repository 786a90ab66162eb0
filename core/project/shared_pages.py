"""The groups as the exported pages show them, and the page that is only the map."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..data.palette import spare_marker
from ..data.sharing import shared_of
from ..data.writers.any_format import check_suffix
from ..data.writers.map_page import write_map_page
from ..data.writers.outline import Branch
from ..evidence.tree import Limb
from ..records import ASIDE, Ints, Progress
from . import clusters
from .final_labels import FinalLabels, final_labels
from .group_pictures import cluster_pictures
from .state import CurrentVersion, ProjectState

PAGE_SUFFIXES = (".html", ".htm")


def write_map(
    state: ProjectState, path: Path, columns: Sequence[str], progress: Progress
) -> list[str]:
    check_suffix(path, PAGE_SUFFIXES)
    current = state.trained()
    final = shown_labels(state, current)
    return write_map_page(
        path,
        state.store.folder.name,
        shared_of(current.data.source, current.data.survey, columns),
        state.coordinates(current),
        branches_of(state, current, final),
        final.labelled_by.tolist(),
        progress,
    )


def shown_labels(state: ProjectState, current: CurrentVersion) -> FinalLabels:
    """Two groups that were merged since the version are one already, as in `shares`."""
    final = final_labels(state, current)
    labels = state.groups().surviving(final.labels)
    return replace(final, labels=labels, names=state.cluster_names(current, labels) | final.names)


def branches_of(state: ProjectState, current: CurrentVersion, final: FinalLabels) -> list[Branch]:
    """The top of the tree over the groups that have rows."""
    rows, given = rows_by_label(final.labels), state.groups().names
    is_named = all(id in given or id == ASIDE for id in rows)
    suggested = {} if is_named else clusters.worded_names(state)
    markers, pictures = state.markers(current), cluster_pictures(current)

    def branch(limb: Limb) -> Branch:
        if not isinstance(id := limb.node, int):
            children = [*map(branch, limb.children)]
            under = np.concatenate([each.rows for each in children])
            return Branch(id[-1], under, children=children)
        if id != ASIDE and id not in markers:  # only a spot check has put rows in it
            markers[id] = spare_marker({*markers.values()})
        if id in given:
            return Branch(given[id], rows[id], id, marker=markers[id])
        name = suggested.get(id, final.names[id])
        return Branch(name, rows[id], id, id in suggested, markers.get(id), pictures.get(id))

    return [*map(branch, state.tree().limbs({id: len(each) for id, each in rows.items()}))]


def rows_by_label(labels: Ints) -> dict[int, Ints]:
    order = np.argsort(labels, kind="stable")
    ids, starts = np.unique(labels[order], return_index=True)
    return dict(zip(ids.tolist(), np.split(order, starts[1:]), strict=True))
