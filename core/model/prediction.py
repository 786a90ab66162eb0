"""Predicts the clusters of new rows, and makes a network give its own rows their labels."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..data.features.words import Words
from ..grouping.nearest import sampled
from ..grouping.remoteness import Extents
from ..records import ASIDE, Arrays, Floats, Ints, section
from .confidence import lowered_if_far
from .exceptions import Exceptions, digests_of, salt_of
from .forward import described, embedded, memberships, reduced
from .hints import Hints

PINNED_ROWS = "pinned_rows"  # among the arrays of a version's network
_SAMPLE_ROWS = 20_000
_CLOSE_CALL = 0.1  # a lead in log membership that another device's rounding might overturn
_DISTANCE_WEIGHTS, _MOST_MOVED = (10.0, 3.0), 0.03
_LEAST_MEMBERSHIP = 1e-12
_CHUNK_ROWS = 4096


class OwnRows(NamedTuple):
    """Those that a network was trained on."""

    labels: Ints  # `ASIDE` leaves a row to the network
    embedding: Floats
    points: Floats  # as `points_for_extents` gives them


def predict(
    network: Arrays, features: Floats, kept: Ints, texts: Sequence[str] = ()
) -> tuple[Ints, Floats]:
    """Cluster ids and confidence for any rows. It runs on the CPU, wherever training ran.

    `kept` has the id of each row that is an exception, and `ASIDE` for the rest.
    """
    inputs = section(network, "inputs")
    x = reduced(inputs, features)
    if hints := Hints.load(network):
        x = np.c_[x, hints.inputs(features, Words.of(texts, hints.rarity))]
    q = memberships(network, embedded(network, x))
    points, extents = points_for_extents(inputs, features, x), section(network, "extents")
    clusters = _scores(network, q, points).argmax(1)
    rows, kept_clusters = np.nonzero(kept[:, None] == network["ids"])
    clusters[rows] = kept_clusters
    ids, confidence = network["ids"][clusters], q[np.arange(len(q)), clusters]
    if extents:  # an adopted run has none
        nearness = Extents(**extents).nearness(points, clusters)
        if "calibration" in network:  # the user has given examples
            chance = np.interp(confidence, *network["calibration"]).astype(np.float32)
            confidence = lowered_if_far(chance, nearness)
        else:
            confidence *= nearness
    in_other = (kept != ASIDE) & (kept != ids)  # that group has no centre
    ids[in_other], confidence[in_other] = kept[in_other], 1
    return ids, confidence


def with_distances_weighed(network: Arrays, own: OwnRows) -> Arrays:
    """A network that also goes by how near a row is to each group, if the groups bear that out.

    A network has learned a small group's rows by heart, and its mean knows new ones better. But
    the user's groups may cut across the features, and then distance moves the project's own rows.
    """
    if not section(network, "extents"):
        return network
    sample = sampled(np.ones(len(own.labels), bool), _SAMPLE_ROWS)
    alone = _likeliest(network, own, sample)[0]
    due = np.where(np.isin(own.labels[sample], network["ids"]), own.labels[sample], alone)
    # It may cost a row a group. With large groups there is little to gain.
    least = np.mean(alone == due) - min(len(network["ids"]) / len(own.labels), _MOST_MOVED)
    for weight in _DISTANCE_WEIGHTS:
        weighed = {**network, "distance_weight": np.array([weight])}
        if np.mean(_likeliest(weighed, own, sample)[0] == due) >= least:
            return weighed
    return network


def with_exceptions(
    network: Arrays, own: OwnRows, contents_of: Callable[[Ints], Iterable[bytes]]
) -> Arrays:
    """A network with which any device gives the own rows their labels.

    Of copies of a row with different labels, one that the user has placed counts, or else one
    that overrules the network. `contents_of` gets rows in ascending order.
    """
    every = np.arange(len(own.labels))
    alone = _likeliest({**network, "distance_weight": np.zeros(1)}, own, every)[0]
    likeliest, lead = _likeliest(network, own, every)
    due = np.where(own.labels == ASIDE, alone, own.labels)
    is_needed = (due != likeliest) | (lead < _CLOSE_CALL)
    network = dict(network)
    is_pinned = np.isin(every, network.pop(PINNED_ROWS, [])) & (own.labels != ASIDE)
    if not is_needed.any():
        return network
    precedence = 2 * is_pinned + (due != alone)
    rows, salt = np.flatnonzero(is_needed | (precedence > 0)), salt_of(network)
    order = np.argsort(-precedence[rows], kind="stable")
    digests, first = np.unique(digests_of(contents_of(rows), salt)[order], return_index=True)
    rows = rows[order][first]
    exceptions = Exceptions(salt, digests[is_needed[rows]], due[rows[is_needed[rows]]])
    return {**network, **exceptions.arrays()}


def _likeliest(network: Arrays, own: OwnRows, rows: Ints) -> tuple[Ints, Floats]:
    """The id that the network gives each of these rows, and its lead over the next."""
    ids, leads = [], []
    for part in np.array_split(rows, len(rows) // _CHUNK_ROWS + 1):
        scores = _scores(network, memberships(network, own.embedding[part]), own.points[part])
        ids.append(network["ids"][scores.argmax(1)])
        ranked = np.sort(scores, axis=1)
        leads.append(ranked[:, -1] - (ranked[:, -2] if scores.shape[1] > 1 else -np.inf))
    return np.concatenate(ids), np.concatenate(leads)


def _scores(network: Arrays, q: Floats, points: Floats) -> Floats:
    scores: Floats = np.log(q + _LEAST_MEMBERSHIP)
    if weight := network.get("distance_weight", np.zeros(1)).item():
        distances = Extents(**section(network, "extents")).distances_to_groups(points)
        return np.asarray(scores - weight * distances)
    return scores


def points_for_extents(inputs: Arrays, features: Floats, x: Floats) -> Floats:
    """The features, since the reduced `x` drops the very directions in which junk stands out.

    Images that are described by their edges are the exception: in pixels any blur is near the mean.
    """
    return x if "image_shape" in inputs else features.reshape(len(features), -1)


def embed(network: Arrays, features: Floats) -> Floats:
    return embedded(network, reduced(section(network, "inputs"), features))


def compared(fitted: Arrays, features: Floats) -> Floats:
    """The points that `UsualRows` takes. Before format 3, a model's images were not reduced."""
    if "mean" in fitted:
        return reduced(fitted, features)
    return np.concatenate([*described(fitted, features)])
