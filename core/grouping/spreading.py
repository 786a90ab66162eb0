"""Spreads implied labels over the neighbour graph.

A long chain of must-links is a label in all but name, and many such chains say more than the
regions can.
"""

import numpy as np

from ..evidence.pair_conflicts import must_components
from ..records import Answers, Floats, Ints
from .binding import bind
from .graph import neighbour_graph
from .regions import Regions

_LEAST_ROWS_A_LABEL = 5
_MOST_DEFIED_SHARE = 0.02
_ROUNDS = 12
# What a row's earlier membership counts for, beside the labels that reach it.
_EARLIER_WEIGHT = 0.1


def implied_labels(regions: Regions, answers: Answers, most: int) -> Ints | None:
    """Each row's chain, or -1. None unless the chains hold as many rows as there are regions."""
    component = must_components(answers, len(regions.of_row))
    apart = answers[answers.kinds == "cannot"]
    # Among many answers, a few wrong ones chain whole classes together.
    if np.sum(component[apart.a] == component[apart.b]) > _MOST_DEFIED_SHARE * len(apart):
        return None
    sizes = np.bincount(component)
    largest = np.argsort(-sizes, kind="stable")[:most]
    largest = largest[sizes[largest] >= _LEAST_ROWS_A_LABEL]
    if sizes[largest].sum() < len(regions):
        return None
    label_of = np.full(len(sizes), -1)
    label_of[largest] = np.arange(len(largest))
    return np.asarray(label_of[component])


def links_by_labels(regions: Regions, labels: Ints) -> Ints:
    """Where the sampler should start: so much evidence freezes it in the first grouping it meets.

    Each region follows its likeliest leader that has the same commonest label.
    """
    votes = np.zeros((len(regions), labels.max() + 1))
    np.add.at(votes, (regions.of_row[labels >= 0], labels[labels >= 0]), 1)
    label = np.where(votes.any(1), votes.argmax(1), -1)
    links = np.arange(len(regions))
    for region in range(1, len(regions)):
        leaders = regions.leaders[region, :region]
        alike = leaders if label[region] < 0 else leaders[label[leaders] == label[region]]
        if len(alike):
            links[region] = alike[0]
    return links


def propagate_labels(
    membership: Floats, regions: Regions, neighbours: Ints, answers: Answers, belief: Floats
) -> Floats:
    """`membership`, corrected by label propagation wherever labelled rows are near."""
    count = membership.shape[1]
    if (labels := implied_labels(regions, answers, count)) is None:
        return membership
    rows = np.flatnonzero(labels >= 0)
    certain = np.eye(count, dtype=np.float32)[bind(membership, answers, belief)[rows]]
    graph = neighbour_graph(neighbours)
    graph = graph / graph.sum(1)[:, None]
    heard = np.zeros_like(membership)
    for _ in range(_ROUNDS):
        heard[rows] = certain
        heard = graph @ heard
    heard[rows] = certain
    mixed = heard + _EARLIER_WEIGHT * membership
    return np.asarray(mixed / mixed.sum(1, keepdims=True), np.float32)
