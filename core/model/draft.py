"""Clusters from the neighbour graph alone, to show and ask about until a network is trained.

They are the data's own best guess. No answer counts in them, so they need no sampler either, which
on a new install has yet to be compiled.
"""

import numpy as np
import torch

from ..grouping.cluster_ids import with_new_ids
from ..grouping.counting import propose_count
from ..grouping.members import means_of, member_matrix
from ..grouping.posterior import Chains, Posterior
from ..grouping.regions import Regions
from ..records import ASIDE, Arrays, Clustering, Floats, Ints, Progress, Settings, ids_in
from .averaging import row_membership, smoothed
from .devices import run_on
from .inputs import are_hollow
from .networks import resident
from .row_graph import RowGraph, regions_needed

_COMPONENTS = 32
_ROUNDS = 10
# Of its own place. Averaging alone shrinks every clump to a dot, and each would pass for a group.
_KEPT_SHARE = 0.3
# A few of the rows show too few clusters, and a name for such a one would take too many rows.
_LEAST_CLUSTERS_OF_A_PART = 10


def draft(
    features: Floats,
    graph: Arrays,
    settings: Settings,
    progress: Progress,
    is_partial: bool = False,
) -> Clustering:
    """Its ids run from 0. Its network has only those and their centres, and labels no new row."""
    progress("Drafting clusters", 0)
    rows = RowGraph.load(graph)

    def group(device: torch.device) -> Clustering:
        z, rng = _embedding(rows, device), np.random.default_rng(settings.seed)
        regions = rows.cut(resident(z, device), regions_needed(settings.clusters), rng)
        least = min(_LEAST_CLUSTERS_OF_A_PART * is_partial, len(regions))
        count = settings.clusters or max(propose_count(regions), least)
        chains = Chains.fresh(regions, count, fixed=True)
        prior = Posterior.before_any_answer(chains)
        labels = np.where(are_hollow(features), ASIDE, _labels(rows, regions, prior, device))
        agreeing = np.asarray(np.mean(labels[rows.neighbours] == labels[:, None], 1), np.float32)
        ids = ids_in(labels)
        network = {"ids": ids, "centres": means_of(member_matrix(labels, ids), z)}
        return Clustering(settings.method, labels, agreeing, z, network, prior.arrays(), None)

    return run_on(settings.device, group)[0]


def _embedding(graph: RowGraph, device: torch.device) -> Floats:
    """Averaging over neighbours draws each group together, as the network will."""
    sample, x = graph.sample, graph.reduced[:, :_COMPONENTS]
    averaged = smoothed(x[sample.rows], sample.neighbours(graph.neighbours), _ROUNDS, device)
    z: Floats = (1 - _KEPT_SHARE) * sample.extended(averaged, graph.neighbours[:, 0])
    z += _KEPT_SHARE * x
    return z


def _labels(graph: RowGraph, regions: Regions, prior: Posterior, device: torch.device) -> Ints:
    """The largest cluster is the first."""
    sample = graph.sample
    of_sample = sample.regions(regions), prior.consensus, sample.neighbours(graph.neighbours)
    clusters = row_membership(*of_sample, device).argmax(1)
    sizes = np.bincount(clusters)
    labels = with_new_ids(np.full(len(sizes), ASIDE), sizes, 0)[clusters]
    return sample.extended(labels, graph.neighbours[:, 0])
