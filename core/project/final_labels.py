"""The labels that leave a project: those of a version, with the spot check's verdicts put in."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..records import ASIDE, Floats, Ints
from . import spot_checks
from .state import CurrentVersion, ProjectState


@dataclass(frozen=True, eq=False)
class FinalLabels:
    labels: Ints
    confidence: Floats
    labelled_by: NDArray[np.str_]  # "person", "selection", "column", "assistant" or "model"
    names: dict[int, str]  # of each id among the labels: the user's, or else its number


def final_labels(state: ProjectState, current: CurrentVersion) -> FinalLabels:
    """A verdict gives way only to a later answer of a person about that very row."""
    standing, clustering = state.store.log.standing(), current.clustering
    placements = state.outset(standing).placements
    labels = standing.groups.surviving(clustering.labels)
    rows = slice(len(labels))  # more may have been appended meanwhile
    pinned_to, pinned_at = placements.pinned.group[rows], placements.pinned.event[rows]
    # The version may lack an answer, or have outweighed it.
    sources = np.where(pinned_to == labels, placements.sources[rows], "model")

    given = spot_checks.verdicts(state, current)
    is_overtaken = (sources == "person") & (pinned_at > given.events)
    counts = (given.groups != ASIDE) & (labels != ASIDE) & ~is_overtaken
    final = np.where(counts & (given.groups != labels), given.groups, clustering.labels)
    return FinalLabels(
        final,
        np.where(counts, 1, clustering.confidence),
        np.where(counts, "person", sources),
        {id: given.names.get(id, name) for id, name in state.cluster_names(current, final).items()},
    )
