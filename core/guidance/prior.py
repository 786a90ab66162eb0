"""What the data alone says about which regions belong together."""

import numpy as np

from ..records import Floats, Ints

# Log odds that two branches share a group, as a sum over: 1, and the logs of the smaller share of
# rows, the larger share, the squared distance in the embedding, that in the features, and the
# conductance of the neighbour graph between them. docs/guided.md says how they were chosen.
_TOUCHING = np.array([-2.5, -1.7, -0.2, -0.15, 0.0, 2.1])
_DISTANT = np.array([-11.5, -0.8, -0.65, -0.65, -1.1, 0.0])
_LEAST_CONDUCTANCE = 0.003
_LEAST_DISTANCE = 1e-6


def order_regions(share: Floats, x: Floats, z: Floats, edges: Floats) -> tuple[Ints, Floats]:
    """Merge the likeliest two branches, again and again, noting the smaller one's options.

    Returns the regions from last merged to first, and in that numbering the odds that each
    shares the group of each earlier one.
    """
    count = len(share)
    share, edges, volume = share.copy(), edges.copy(), edges.sum(1)
    x, z = _unit_spread(x, share), _unit_spread(z, share)
    alive = np.ones(count, bool)

    def log_odds(branch: int) -> Floats:
        measures = [
            np.full(count, np.e),
            np.minimum(share, share[branch]),
            np.maximum(share, share[branch]),
            np.square(z - z[branch]).sum(1) + _LEAST_DISTANCE,
            np.square(x - x[branch]).sum(1) + _LEAST_DISTANCE,
            edges[branch] * (1 / volume + 1 / volume[branch]) + _LEAST_CONDUCTANCE,
        ]
        logs = np.log(measures)
        others = alive & (np.arange(count) != branch)
        return np.where(others, np.logaddexp(_TOUCHING @ logs, _DISTANT @ logs), -np.inf)

    current = np.array([log_odds(branch) for branch in range(count)])
    noted = np.full((count, count), -np.inf)
    merged = []
    for _ in range(count - 1):
        small, large = sorted(divmod(int(current.argmax()), count), key=lambda at: share[at])
        noted[small] = current[small]
        merged.append(small)
        for centres in (x, z):
            centres[large] = np.average(centres[[small, large]], 0, share[[small, large]])
        for totals in (share, volume, edges, edges.T):
            totals[large] += totals[small]
        alive[small] = False
        current[small] = current[:, small] = -np.inf
        current[large] = current[:, large] = log_odds(large)
    order = np.array([alive.argmax(), *merged[::-1]])
    return order, np.exp(noted[np.ix_(order, order)])


def _unit_spread(centres: Floats, share: Floats) -> Floats:
    centred = centres - share @ centres
    return np.asarray(centred / (np.sqrt(share @ np.square(centred).sum(1)) or 1))
