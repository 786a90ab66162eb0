"""Lets what is known of some rows flow to the rows near them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import softmax

from ..processor import THREADS, in_threads
from ..records import ASIDE, Floats, Ints
from .graph import squared_lengths
from .members import means_of, member_matrix

_NEIGHBOURS = 12
_FALL = 3.0  # of a link's log weight, from a copy to the furthest of those neighbours
_RESTARTS, _RESTART_BY_DENSITY = (0.1, 0.4), 2.0  # the share that returns to its source each round
ROUNDS = 16
_AVERAGINGS, _ONWARD = 6, 0.8  # the rounds, and the neighbours' share in each
_ROUNDING = 1e-4
_LEAST_COLUMNS = 16  # that are worth a thread


@dataclass(frozen=True, eq=False)
class Space:
    """The rows as points in the reduced features, each with its nearest neighbours."""

    points: Floats
    neighbours: Ints

    @staticmethod
    def of(points: Floats, neighbours: Ints) -> "Space":
        """The last one again for the same arrays, as its graph is slow to derive."""
        same = (each for each in _last if each.points is points and each.neighbours is neighbours)
        space = next(same, None) or Space(points, neighbours)
        _last[:] = [space]
        return space

    @cached_property
    def graph(self) -> sparse.csr_array:
        """Symmetric. Near neighbours weigh most, and a row with many links speaks less to each."""
        nearest, size = self.neighbours[:, :_NEIGHBOURS], len(self.points)
        squared = squared_lengths(self.points, nearest)
        weights = np.exp(-_FALL * squared / (squared.max(1, keepdims=True) + 1e-9))
        ends = np.repeat(np.arange(size), nearest.shape[1]), nearest.ravel()
        listed = sparse.csr_array((weights.ravel(), ends), (size, size))
        graph = listed + listed.T
        scale = sparse.diags_array(graph.sum(1) ** -0.5)
        return sparse.csr_array(scale @ graph @ scale, dtype=np.float32)

    @cached_property
    def originals(self) -> Ints:
        """For each row, the first of its copies. A copy lists that one as its nearest."""
        own, nearest = np.arange(len(self.points)), self.neighbours[:, 0]
        is_copy = np.abs(self.points - self.points[nearest]).max(1) < _ROUNDING
        return np.where(is_copy, np.minimum(own, nearest), own)

    def spread(self, sources: Floats | Ints, known_rows: int = 0, rounds: int = ROUNDS) -> Floats:
        """What each row hears of the `(rows, …)` sources. Their totals stay about the same.

        The more `known_rows` there are in all, the closer to home each one's word stays.
        """
        restart = np.clip(_RESTART_BY_DENSITY * known_rows / len(self.points), *_RESTARTS)
        onward = self.graph * np.float32(1 - restart)

        def spread_columns(columns: NDArray[Any]) -> Floats:
            heard = np.ascontiguousarray(columns, np.float32)
            kept = np.float32(restart) * heard
            for _ in range(rounds):
                heard = onward @ heard
                heard += kept
            return heard

        if sources.ndim == 1:
            return spread_columns(sources)
        blocks = np.array_split(sources, min(THREADS, sources.shape[1] // _LEAST_COLUMNS + 1), 1)
        return np.hstack(in_threads(spread_columns, blocks))

    def averaged(self, values: Floats) -> Floats:
        """`(rows, …)`: each row's mean with those around it."""
        mean, onward = values, np.float32(_ONWARD) / self.graph.sum(1)[:, None]
        for _ in range(_AVERAGINGS):
            mean = onward * (self.graph @ mean) + np.float32(1 - _ONWARD) * values
        return mean

    def membership(self, labels: Ints, ids: Ints, rows: Ints) -> Floats:
        """`(rows, ids)`: the shares that these rows take from the labelled rows around them.

        Rows that no labelled row reaches go by the groups' centres.
        """
        members, links = member_matrix(labels, ids), self.graph[rows]
        heard = first = (links @ members.T).toarray().astype(np.float32)
        among = links[:, rows] * (labels[rows] == ASIDE)
        for _ in range(ROUNDS if among.count_nonzero() else 0):
            heard = first + among @ heard
        distances = cdist(self.points[rows], means_of(members, self.points), "sqeuclidean")
        nearness = softmax(-3 * distances / (distances.min(1, keepdims=True) + 1e-9), axis=1)
        heard = heard + 1e-4 * nearness + 1e-12
        return np.asarray(heard / heard.sum(1, keepdims=True), np.float32)


_last: list[Space] = []
