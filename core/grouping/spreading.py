"""From regions back to rows: spreads memberships, and labels, over the neighbour graph.

The labels are implied ones. A long chain of must-links is a label in all but name, and many such
chains say more than the regions can.
"""

from operator import methodcaller
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from ..caching import while_array_lives
from ..evidence.conflicts import must_components
from ..records import Answers, Floats, Ints
from .binding import bind
from .consensus import Consensus
from .graph import neighbour_graph
from .regions import Regions
from .threads import THREADS, in_threads

ROUNDS = 8
# Each round, a row gets back this much of its region's verdict, or small groups would wash out.
RESTART = 0.04
_LEAST_ROWS_A_LABEL = 5
_MOST_DEFIED_SHARE = 0.02
_ROUNDS = 12
_LEAST_BAND_ROWS = 5000
# What a row's earlier membership counts for, beside the labels that reach it.
_EARLIER_WEIGHT = 0.1


def row_membership(regions: Regions, consensus: Consensus, neighbours: Ints) -> Floats:
    """Each region's membership, spread over the graph, which knows the borders better."""
    count = consensus.membership.shape[1]
    decided = 0.9 * consensus.membership + 0.1 * np.eye(count)[consensus.groups]
    verdict = membership = decided.astype(np.float32)[regions.of_row]
    # Where regions are single rows there is no border to mend, and spreading would only blur.
    if len(regions.of_row) > 2 * len(regions):
        bands, rest = _bands(neighbours, "columns"), RESTART * verdict

        def heard_in(band: _Band) -> Floats:
            heard = band.graph @ membership
            heard *= (1 - RESTART) / np.einsum("ij->i", heard)[:, None]
            return np.asarray(heard + rest[band.rows])

        for _ in range(ROUNDS):
            membership = np.concatenate(in_threads(heard_in, bands))
    return np.asarray(membership / np.einsum("ij->i", membership)[:, None])


def smoothed(points: Floats, neighbours: Ints, rounds: int) -> Floats:
    """In each round, every row goes to the weighted mean of its neighbours."""
    bands = [each.graph for each in _bands(neighbours, "rows")]
    for _ in range(rounds):
        points = np.concatenate(in_threads(methodcaller("dot", points), bands))
    return points


class _Band(NamedTuple):
    rows: slice
    graph: sparse.csr_array


@while_array_lives
def _bands(neighbours: Ints, adding_to_one: Literal["rows", "columns"]) -> list[_Band]:
    """The graph, in a band for each thread. By columns, a much-listed row speaks less to each."""
    graph = neighbour_graph(neighbours)
    totals = graph.sum(0)
    graph = sparse.csr_array(graph / (totals[:, None] if adding_to_one == "rows" else totals))
    height = max(-(-len(totals) // THREADS), _LEAST_BAND_ROWS)
    bands = (slice(start, start + height) for start in range(0, len(totals), height))
    return [_Band(rows, graph[rows]) for rows in bands]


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
