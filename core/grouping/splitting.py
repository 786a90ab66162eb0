"""Where a cluster comes apart most easily."""

import numpy as np
from scipy import sparse

from ..errors import LinkwiseError
from ..records import Bools, Floats, Ints
from .graph import neighbour_graph
from .regions import Regions

_MOST_SINGLE_ROWS = 500
_TRIED_DIRECTIONS = 4
# Faint links between all pieces, so that a few loose rows do not pass for the best cut.
_GLUE = 0.02
_ROUNDS = 4


def split_off(members: Ints, regions: Regions, neighbours: Ints) -> Ints:
    """The smaller side of a normalised cut through the members' neighbour graph."""
    if len(members) < 2:
        raise LinkwiseError("A cluster of one row cannot be split.")
    graph = _graph_among(members, neighbours)
    piece = np.unique(regions.of_row[members], return_inverse=True)[1]
    if len(members) <= _MOST_SINGLE_ROWS:
        piece = np.arange(len(members))
    elif piece.max() == 0:
        raise LinkwiseError("These rows are too alike to split. Lasso a part of them instead.")
    belongs = sparse.csr_array((np.ones(len(piece)), (piece, np.arange(len(piece)))))
    sizes = np.bincount(piece)
    links = (belongs @ graph @ belongs.T).toarray()
    links += (_GLUE * links.sum() + 1e-6) * np.outer(sizes, sizes) / len(members) ** 2
    side = _best_cut(links)[piece]
    vote = np.where(side, 1.0, -1.0)
    for _ in range(_ROUNDS):  # the graph knows the border better than the pieces do
        vote = (graph @ vote + vote) / (graph.sum(1) + 1)
    if 0 < np.sum(vote > 0) < len(members):
        side = vote > 0
    return members[side if 2 * side.sum() <= len(side) else ~side]


def _graph_among(members: Ints, neighbours: Ints) -> sparse.csr_array:
    """Their part of the whole graph, which is slow to make. One last row stands for all others."""
    place = np.full(len(neighbours), len(members))
    place[members] = np.arange(len(members))
    lists = np.pad(place[neighbours[members]], ((0, 1), (0, 0)), constant_values=len(members))
    return neighbour_graph(lists)[:-1, :-1]


def _best_cut(links: Floats) -> Bools:
    volume = links.sum(1)
    scale = volume**-0.5
    directions = np.linalg.eigh(links * scale * scale[:, None])[1][:, ::-1] * scale[:, None]
    cuts = []
    for direction in directions.T[1 : 1 + _TRIED_DIRECTIONS]:
        order = np.argsort(direction)
        ordered = links[np.ix_(order, order)]
        inside, held = ordered.cumsum(0).cumsum(1).diagonal()[:-1], volume[order].cumsum()[:-1]
        smaller = np.minimum(held, volume.sum() - held)
        # Of two cuts that are about as clean, the more even one is the more use.
        cost = (held - inside) / (held * (volume.sum() - held)) / smaller**0.5
        cuts.append((cost.min(), np.isin(np.arange(len(links)), order[: cost.argmin() + 1])))
    return min(cuts, key=lambda cut: cut[0])[1]
