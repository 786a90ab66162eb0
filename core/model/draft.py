"""Clusters from the neighbour graph alone, to show and ask about until a network is trained."""

import numpy as np
import torch

from ..grouping.members import means_of, member_matrix
from ..grouping.spreading import smoothed
from ..records import Arrays, Clustering, Continuation, Floats, Progress, Settings, Work
from .devices import run_on
from .networks import resident
from .refinement import outset_of
from .row_graph import RowGraph
from .sample_grouping import SampleGrouping

_COMPONENTS = 32
_ROUNDS = 25


def draft(
    features: Floats,
    graph: Arrays,
    work: Work,
    settings: Settings,
    progress: Progress,
    since: Continuation,
) -> Clustering:
    """Its network has only ids and centres, so it can label no new row."""
    rows = RowGraph.load(graph)
    whole, z = outset_of(None, work, since, len(features)), _embedding(rows)

    def group(device: torch.device) -> SampleGrouping:
        rng = np.random.default_rng(settings.seed)
        regions = rows.regions(resident(z, device), rng, progress, settings.clusters)
        return SampleGrouping.begin(rows.reduced, rows.neighbours, regions, whole, settings)

    grouping, _ = run_on(settings.device, group)
    grouping.regroup()
    labels, ids = grouping.labels(), grouping.regrouping.ids
    # Regions blur a row's chances, so the share of its neighbours that agree says more.
    agreeing = np.asarray(np.mean(labels[rows.neighbours] == labels[:, None], 1), np.float32)
    return Clustering(
        method=settings.method,
        labels=labels,
        confidence=agreeing,
        embedding=z,
        network={"ids": ids, "centres": means_of(member_matrix(labels, ids), z)},
        regions=grouping.for_pair_questions(),
        error_rate=None,
        grouping=grouping.to_go_on_from(labels, agreeing),
    )


def _embedding(graph: RowGraph) -> Floats:
    """Averaging over neighbours draws each group together, as the network will."""
    sample, z = graph.sample, graph.reduced[:, :_COMPONENTS].copy()
    averaged = smoothed(z[sample.rows], sample.neighbours(graph.neighbours), _ROUNDS)
    z[sample.rows] = averaged
    if not sample.is_whole:
        z = (z[graph.neighbours[:, 0]] + z[graph.neighbours[:, 1]]) / 2
        z[sample.rows] = averaged
    return z
