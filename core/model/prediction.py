"""Predicts the clusters of new rows, and tells which are unlike any that a project holds."""

import numpy as np
import torch
from scipy.spatial import KDTree
from sklearn.cluster import MiniBatchKMeans
from sklearn.metrics import pairwise_distances_argmin_min
from torch import Tensor

from ..grouping.nearest import sampled
from ..grouping.new_groups import MOST_KNOWN
from ..grouping.remoteness import Extents
from ..grouping.stand_ins import StandIns
from ..records import ASIDE, Arrays, Bools, Floats, Ints, prefixed, section
from .inputs import apply_inputs, describe, fit_description, fit_reduced_inputs, sample_rows
from .networks import ClusterNetwork

USUAL_SHARE = 0.99
_MOST_CENTRES = 256
_ROWS_A_CENTRE = 8
_SAMPLE_ROWS = 20_000
_SAMPLE_VALUES = 20_000_000
_COMPONENTS = 192  # more than the network's, since new groups lie along minor ones
_SAME_ROW = 2e-4  # a distance in the embedding: rounding differs between batches and devices
_SAME_IMAGE = 3e-3  # the square root of a faint edge's strength magnifies that rounding
_DISTANCE_WEIGHTS, _MOST_MOVED = (10.0, 3.0), 0.03
_LEAST_MEMBERSHIP = 1e-12
_CHUNK_ROWS = 4096
_CPU = torch.device("cpu")


def predict(network: Arrays, features: Floats) -> tuple[Ints, Floats]:
    """Cluster ids and confidence for any rows. It runs on the CPU, wherever training ran."""
    inputs = section(network, "inputs")
    x = apply_inputs(inputs, features, _CPU)
    z, q = ClusterNetwork.load(network, _CPU).assign(x)
    points, extents = points_for_extents(inputs, features, x), section(network, "extents")
    clusters = _with_exceptions(network, z, _likeliest(network, q, points))
    ids, confidence = network["ids"][clusters], q[np.arange(len(q)), clusters]
    if extents:  # a version from an earlier release has none
        confidence *= Extents(**extents).nearness(points, clusters)
    if other := section(network, "other"):
        rows, _ = _copies(network, z, other["embedding"])
        ids[rows], confidence[rows] = other["id"], 1
    return ids, confidence


@torch.no_grad()
def with_distances_weighed(network: Arrays, features: Floats, x: Floats, z: Floats) -> Arrays:
    """A network that also goes by how near a row is to each group, if the groups bear that out.

    A network has learned a small group's rows by heart, and its mean knows new ones better. But
    the user's groups may cut across the features, and then distance moves the project's own rows.
    `x` and `z` are those rows' inputs and embedding. They keep their labels, as exceptions.
    """
    if not section(network, "extents"):
        return network
    memberships = ClusterNetwork.load(network, _CPU).log_q
    points = x if "inputs.image_shape" in network else features

    def likeliest(weight: float, rows: Ints) -> Ints:
        weighed = {**network, "distance_weight": np.array([weight])}
        parts = np.array_split(rows, len(rows) // _CHUNK_ROWS + 1)
        found = ((memberships(torch.tensor(z[each])).exp().numpy(), points[each]) for each in parts)
        return np.concatenate([_likeliest(weighed, *each) for each in found])

    rows, sample = np.arange(len(z)), sampled(np.ones(len(z), bool), _SAMPLE_ROWS)
    alone = likeliest(0, rows)
    due = _with_exceptions(network, z, alone)
    # It may cost a row a group. With large groups there is little to gain.
    least = np.mean(alone[sample] == due[sample]) - min(len(network["ids"]) / len(z), _MOST_MOVED)
    for weight in _DISTANCE_WEIGHTS:
        if np.mean(likeliest(weight, sample) == due[sample]) >= least:
            known = exceptions(z, due, likeliest(weight, rows), np.zeros(len(z), bool))
            return {**network, **known, "distance_weight": np.array([weight])}
    return network


def _likeliest(network: Arrays, q: Floats, points: Floats) -> Ints:
    if not (weight := network.get("distance_weight", np.zeros(1)).item()):
        return np.asarray(q.argmax(1))
    distances = Extents(**section(network, "extents")).distances_to_groups(points)
    return np.asarray((np.log(q + _LEAST_MEMBERSHIP) - weight * distances).argmax(1))


def _with_exceptions(network: Arrays, z: Floats, likeliest: Ints) -> Ints:
    rows, copied = _copies(network, z, network.get("exceptions.embedding", z[:0]))
    clusters = likeliest.copy()
    clusters[rows] = network.get("exceptions.clusters", copied)[copied]
    return clusters


def points_for_extents(inputs: Arrays, features: Floats, x: Tensor) -> Floats:
    """The features, since the reduced `x` drops the very directions in which junk stands out.

    Images that are described by their edges are the exception: in pixels any blur is near the mean.
    """
    return x.cpu().numpy() if "image_shape" in inputs else features.reshape(len(features), -1)


def _copies(network: Arrays, z: Floats, known: Floats) -> tuple[Ints, Ints]:
    """The rows that are among the `known`, and their places there."""
    reach = _SAME_IMAGE if "inputs.image_shape" in network else _SAME_ROW
    distance, nearest = KDTree(known).query(z, distance_upper_bound=reach)
    return np.flatnonzero(distance < np.inf), nearest[distance < np.inf]


def exceptions(embedding: Floats, clusters: Ints, likeliest: Ints, pinned: Bools) -> Arrays:
    """What lets `predict` give the project's own rows their labels, where the network differs.

    Of two copies of a row with different labels, the one that the user has placed counts.
    """
    rows = np.flatnonzero(((clusters != likeliest) | pinned) & (clusters != ASIDE))
    rows = rows[np.argsort(~pinned[rows], kind="stable")]
    rows = rows[np.unique(embedding[rows], axis=0, return_index=True)[1]]
    rows = rows[clusters[rows] != likeliest[rows]]
    return {"exceptions.embedding": embedding[rows], "exceptions.clusters": clusters[rows]}


def embed(network: Arrays, features: Floats) -> Floats:
    x = apply_inputs(section(network, "inputs"), features, _CPU)
    return ClusterNetwork.load(network, _CPU).assign(x)[0]


def fit_novelty(features: Floats) -> Arrays:
    """Half of the rows place the centres. The rest, new to them, show how far is usual.

    It looks at the features, since the network puts every row into some cluster. It looks at
    images by their edges, since in pixels any blur is near the mean.
    """
    count = min(_SAMPLE_ROWS, max(_SAMPLE_VALUES // features[0].size, 100))
    sample = features[np.random.default_rng(0).permutation(len(features))[:count]]
    description, sample = fit_description(sample, _CPU) if sample.ndim > 2 else ({}, sample)
    placing, measuring = sample[::2], sample[1::2]
    clusters = int(np.clip(len(placing) // _ROWS_A_CENTRE, 1, _MOST_CENTRES))
    kmeans = MiniBatchKMeans(clusters, n_init=1, random_state=0, reassignment_ratio=0)
    centres = kmeans.fit(placing).cluster_centers_.astype(np.float32)
    distances = pairwise_distances_argmin_min(measuring, centres)[1]
    reach = np.quantile(distances, [USUAL_SHARE], method="higher")
    # The margin keeps rounding from marking the very row that set the reach.
    return {**description, "centres": centres, "reach": 1.001 * reach + 1e-4}


def are_unusual(novelty: Arrays, features: Floats) -> Bools:
    """A row with no feature at all, such as an empty text, is unusual too."""
    described = torch.cat([*describe(novelty, features, _CPU)]).numpy()
    distances = pairwise_distances_argmin_min(described, novelty["centres"])[1]
    return np.asarray((distances > novelty["reach"]) | ~features.any(axis=1))


def fit_stand_ins(features: Floats) -> Arrays:
    """With the `inputs` that take new rows into the same space."""
    rng = np.random.default_rng(0)
    sample = features[sample_rows(features, MOST_KNOWN, rng)]
    inputs = fit_reduced_inputs(sample, _COMPONENTS, _CPU, rng)
    stand_ins = StandIns.fit(reduced(inputs, sample))
    return {**prefixed("inputs", inputs), **prefixed("stand_ins", vars(stand_ins))}


def reduced(inputs: Arrays, features: Floats) -> Floats:
    return apply_inputs(inputs, features, _CPU).numpy()
