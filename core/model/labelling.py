"""Gives every row its embedding, label and confidence, once the sample's rows are grouped."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from ..grouping.regions import Regions
from ..grouping.remoteness import BRANCHES, Extents
from ..records import ASIDE, Arrays, Clustering, Floats, Ints, prefixed
from .networks import ClusterNetwork, chunks, group_means, to_array, to_tensor
from .prediction import exceptions, points_for_extents
from .training_setup import Trained, TrainingSetup


class Labelled(NamedTuple):
    labels: Ints
    membership: Floats  # in its own cluster
    confidence: Floats  # the same, but less for a row that is far from that cluster
    embedding: Floats
    network: Arrays


@torch.no_grad()
def label_rows(
    setup: TrainingSetup, trained: Trained, features: Floats, inputs: Arrays, regions: Regions
) -> Labelled:
    ids, x, sample = setup.regrouping.ids, setup.x, setup.sample
    z = trained.network.encoder.embed(x)
    # A cluster that came after the training has its centre at its mean.
    centres = group_means(z[to_tensor(sample.rows, x.device)], setup.regrouping.labels, ids)
    _, kept, learned = np.intersect1d(ids, trained.ids, return_indices=True)
    centres[kept] = trained.network.centres[learned]
    network = ClusterNetwork(trained.network.encoder, centres, trained.network.sharpness)

    likeliest = to_array(torch.cat([network.log_q(chunk).argmax(1) for chunk in chunks(z)]))
    labels = _extended(setup, ids[likeliest], trained.is_leading)
    clusters = np.where(labels == ASIDE, ASIDE, np.searchsorted(ids, labels))
    pieces = zip(chunks(z), chunks(to_tensor(clusters.clip(min=0)[:, None], x.device)), strict=True)
    log_q = torch.cat([network.log_q(chunk).gather(1, own)[:, 0] for chunk, own in pieces])
    membership, embedding = np.where(labels == ASIDE, 1, to_array(log_q.exp())), to_array(z)
    known = exceptions(embedding, clusters, likeliest, setup.whole.fixes.pinned.event > 0)
    points = points_for_extents(inputs, features, x)
    extents = Extents.fit(points, clusters, len(ids), regions.branches(BRANCHES)[regions.of_row])
    confidence = membership * extents.nearness(points, clusters)
    arrays = {**trained.further, **network.arrays(), **known, "ids": ids}
    arrays |= prefixed("extents", vars(extents))
    return Labelled(labels, membership, confidence, embedding, arrays)


def with_other(clustering: Clustering, other: int, rows: Ints) -> Clustering:
    """With these rows, which it has as set aside, in the group `other`. That has no centre."""
    if not len(rows):
        return clustering
    labels = clustering.labels.copy()
    labels[rows] = other
    known = {"id": np.array([other]), "embedding": np.unique(clustering.embedding[rows], axis=0)}
    return replace(
        clustering, labels=labels, network={**clustering.network, **prefixed("other", known)}
    )


def _extended(setup: TrainingSetup, verdicts: Ints, is_leading: bool) -> Ints:
    """A row outside the sample moves with its nearest neighbour, or by the network's verdict."""
    sample, whole, regrouping = setup.sample, setup.whole, setup.regrouping
    if sample.is_whole:
        return regrouping.labels
    labels = whole.labels.copy()
    labels[sample.rows] = regrouping.labels
    nearest = setup.nearest
    is_along = (whole.labels == whole.labels[nearest]) & (whole.labels != ASIDE)
    labels = np.where(is_along, labels[nearest], labels)
    is_open = ~np.isin(labels, regrouping.ids)
    if is_leading:
        is_open |= ~np.isin(labels, [*whole.held])
    labels = whole.fixes.without_intruders(np.where(is_open, verdicts, labels))
    if (is_barred := labels == ASIDE).any():  # from a locked cluster
        unlocked = np.setdiff1d(regrouping.ids, [lock.cluster for lock in whole.fixes.locks])
        fallback = np.where(
            np.isin(whole.labels, unlocked), whole.labels, unlocked.max(initial=ASIDE)
        )
        labels[is_barred] = fallback[is_barred]
    labels[sample.rows] = regrouping.labels
    return np.where(whole.fixes.aside, ASIDE, labels)
