"""Gives every row its embedding, label and confidence, once the sample's rows are grouped."""

from typing import NamedTuple

import numpy as np
import torch

from ..grouping.remoteness import BRANCHES, Extents
from ..records import ASIDE, Arrays, Floats, Ints, prefixed
from .confidence import fit_calibration, lowered_if_far
from .networks import ClusterNetwork, chunks, group_means, to_array, to_tensor
from .prediction import PINNED_ROWS, points_for_extents
from .training_setup import Trained, TrainingSetup


class Labelled(NamedTuple):
    labels: Ints
    membership: Floats  # in its own cluster
    confidence: Floats  # that its label is right: less for a row that is far from that cluster
    embedding: Floats
    network: Arrays


@torch.no_grad()
def label_rows(setup: TrainingSetup, trained: Trained, inputs: Arrays) -> Labelled:
    regions = setup.grouping.regions
    ids, x, sample = setup.grouping.regrouping.ids, trained.x, setup.grouping.sample
    z = trained.network.encoder.embed(x)
    # A cluster that came after the training has its centre at its mean.
    centres = group_means(
        z[to_tensor(sample.rows, x.device)], setup.grouping.regrouping.labels, ids
    )
    _, kept, learned = np.intersect1d(ids, trained.ids, return_indices=True)
    centres[kept] = trained.network.centres[learned]
    network = ClusterNetwork(trained.network.encoder, centres, trained.network.sharpness)

    surest = [network.log_q(chunk).max(1) for chunk in chunks(z)]
    log_q, likeliest = (to_array(torch.cat(each)) for each in zip(*surest, strict=True))
    labels = setup.grouping.labels(ids[likeliest], trained.is_leading)
    place = np.full(ids.max() + 2, ASIDE)  # the last is for the rows set aside
    place[ids] = np.arange(len(ids))
    clusters = place[labels]
    others = np.flatnonzero(clusters != likeliest)
    own = to_tensor(clusters[others].clip(min=0)[:, None], x.device)
    pieces = zip(chunks(z[to_tensor(others, x.device)]), chunks(own), strict=True)
    log_q[others] = to_array(torch.cat([network.log_q(e).gather(1, at)[:, 0] for e, at in pieces]))
    membership, embedding = np.where(labels == ASIDE, 1, np.exp(log_q)), to_array(z)
    pinned = np.flatnonzero(setup.grouping.whole.placements.is_pinned)
    points = points_for_extents(inputs, setup.described.features, x.cpu().numpy())
    extents = Extents.fit(points, clusters, len(ids), regions.branches(BRANCHES)[regions.of_row])
    nearness = extents.nearness(points, clusters)
    confidence = membership * nearness
    arrays = {**trained.further, **network.arrays(), "ids": ids, PINNED_ROWS: pinned}
    arrays |= prefixed("extents", vars(extents))
    if setup.settings.method == "guided" and setup.grouping.regrouping.chances:
        chance, is_live = setup.grouping.chance_of_labels(membership), labels != ASIDE
        arrays["calibration"] = fit_calibration(membership[is_live], chance[is_live])
        membership = np.where(is_live, chance, 1)
        confidence = lowered_if_far(membership, nearness)
        rows, belief = setup.grouping.belief_in_labels()
        confidence[rows] = belief
    return Labelled(labels, membership, confidence, embedding, arrays)
