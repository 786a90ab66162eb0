"""Makes must-links and cannot-links hold for their own rows, at the least cost in likelihood."""

from collections import defaultdict

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet
from scipy.optimize import Bounds, LinearConstraint, milp

from ..evidence.pair_conflicts import must_components
from ..records import Answers, Bools, Floats, Ints

_LEAST_MEMBERSHIP = 1e-4
# Dearer than any move of rows, so a cannot-link yields only when the clusters run out.
_BREAKING_COST = 1e5
# Keeping cannot-links apart is graph colouring. Past these limits the best so far stands.
_MOST_ROUNDS = 20
_MOST_EXACT_TERMS = 30_000
_MOST_SECONDS = 5.0


def bind(
    membership: Floats, answers: Answers, belief: Floats, weights: Floats | None = None
) -> Ints:
    """Each row's likeliest cluster, changed as little as the hard answers allow.

    Where they cannot all hold, those of least `belief` yield, and then the older. A row's
    entry in `weights` multiplies the cost of moving it.
    """
    labels: Ints = membership.argmax(1)
    by_belief = np.lexsort((-answers.ids, -belief))
    by_belief = by_belief[answers.hard[by_belief]]
    kept = by_belief[without_contradictions(answers[by_belief], len(labels))]
    answers, belief = answers[kept], belief[kept]
    if not len(answers):
        return labels

    rows = np.union1d(answers.a, answers.b)
    component = must_components(answers, len(labels))
    bundles, bundle_of = np.unique(component[rows], return_inverse=True)
    cost = np.zeros((len(bundles), membership.shape[1]))
    dislike = -np.log(membership[rows] + _LEAST_MEMBERSHIP)
    np.add.at(cost, bundle_of, dislike if weights is None else dislike * weights[rows, None])
    apart = ~answers.together
    edges = np.searchsorted(bundles, component[np.c_[answers.a, answers.b][apart]])
    labels[rows] = _colour(cost, edges, _BREAKING_COST * (1 + belief[apart]))[bundle_of]
    return labels


def without_contradictions(answers: Answers, rows: int) -> Bools:
    """Which of these firm answers to keep. The later ones yield."""
    is_kept = ~_are_in_contradiction(answers, rows)
    is_kept[~is_kept] = _consistent(answers[~is_kept])
    return is_kept


def _are_in_contradiction(answers: Answers, rows: int) -> Bools:
    """Those within a chain of must-links that a cannot-link defies. No other has to yield."""
    component = must_components(answers, rows)
    a, b = component[answers.a], component[answers.b]
    return np.asarray((a == b) & np.isin(a, a[(a == b) & ~answers.together]))


def _consistent(answers: Answers) -> Bools:
    """Take each answer in turn, unless it contradicts those already taken."""
    joined = DisjointSet(np.union1d(answers.a, answers.b).tolist())
    apart: dict[int, set[int]] = defaultdict(set)
    taken = np.ones(len(answers), bool)
    pairs = zip(answers.a.tolist(), answers.b.tolist(), answers.together.tolist(), strict=True)
    for index, (a, b, together) in enumerate(pairs):
        a, b = joined[a], joined[b]
        if b in apart[a] if together else a == b:
            taken[index] = False
        elif not together:
            apart[a].add(b)
            apart[b].add(a)
        elif joined.merge(a, b):
            root, absorbed = (a, b) if joined[a] == a else (b, a)
            for other in apart.pop(absorbed, ()):
                apart[other].remove(absorbed)
                apart[other].add(root)
                apart[root].add(other)
    return taken


def _colour(cost: Floats, edges: Ints, penalty: Floats) -> Ints:
    """The cheapest cluster for each bundle, with an edge's two ends apart.

    Few edges are ever in the way, so only those seen to clash go to the solver.
    """
    colours: Ints = cost.argmin(1)
    active = np.zeros(len(edges), bool)
    for _ in range(_MOST_ROUNDS):
        clashing = colours[edges[:, 0]] == colours[edges[:, 1]]
        if not (clashing & ~active).any():
            return colours
        active |= clashing
        if active.sum() * cost.shape[1] > _MOST_EXACT_TERMS:
            break
        involved, ends = np.unique(edges[active], return_inverse=True)
        solved = _solve(cost[involved], ends.reshape(-1, 2), penalty[active])
        if solved is None:
            break
        colours[involved] = solved
    return _mend_singly(colours, cost, edges, penalty)


def _solve(cost: Floats, edges: Ints, penalty: Floats) -> Ints | None:
    """An integer program, with a variable for each bundle and cluster, and for each broken edge."""
    bundles, clusters = cost.shape
    touches = sparse.coo_array(
        (np.ones(edges.size), (np.arange(edges.size) // 2, edges.ravel())), (len(edges), bundles)
    )
    one_each = sparse.kron(sparse.eye_array(bundles), np.ones((1, clusters)))
    not_both = sparse.kron(touches, sparse.eye_array(clusters))
    unless_broken = -sparse.kron(sparse.eye_array(len(edges)), np.ones((clusters, 1)))
    matrix = sparse.block_array([[one_each, None], [not_both, unless_broken]])
    lowest = np.r_[np.ones(bundles), np.full(not_both.shape[0], -np.inf)]
    result = milp(
        np.r_[cost.ravel(), penalty],
        constraints=LinearConstraint(matrix, lowest, 1),
        integrality=np.r_[np.ones(cost.size), np.zeros(len(edges))],
        bounds=Bounds(0, 1),
        options={"time_limit": _MOST_SECONDS, "mip_rel_gap": 1e-6},
    )
    return None if result.x is None else result.x[: cost.size].reshape(cost.shape).argmax(1)


def _mend_singly(colours: Ints, cost: Floats, edges: Ints, penalty: Floats) -> Ints:
    """Move one clashing bundle at a time to its cheapest cluster, while that helps."""
    bundles, clusters = cost.shape
    graph = sparse.coo_array((penalty, tuple(edges.T)), (bundles, bundles))
    graph = (graph + graph.T).tocsr()
    for _ in range(_MOST_ROUNDS):
        before = colours.copy()
        for bundle in np.unique(edges[colours[edges[:, 0]] == colours[edges[:, 1]]]):
            own = slice(*graph.indptr[bundle : bundle + 2])
            blocked = np.bincount(colours[graph.indices[own]], graph.data[own], clusters)
            colours[bundle] = (cost[bundle] + blocked).argmin()
        if np.array_equal(before, colours):
            break
    return colours
