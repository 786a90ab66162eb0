"""Before model format 3, a network knew its exceptions by their place in the embedding.

Such networks are in old model files, in pickled estimators and in projects' old versions. The
first two lack the rows from which digests could be made, so they go on as they did.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ...model.exceptions import Exceptions
from ...model.prediction import embed
from ...records import ASIDE, Arrays, Clustering, Floats, Ints

_EMBEDDING, _CLUSTERS, _OTHER = "exceptions.embedding", "exceptions.clusters", "other.embedding"
_SAME_ROW, _SAME_IMAGE = 2e-4, 3e-3


@dataclass(frozen=True)
class EmbeddedExceptions:
    network: Arrays

    def ids_of(self, contents: Iterable[bytes], features: Floats) -> Ints:
        return self.ids_at(embed(self.network, features))

    def ids_at(self, embedding: Floats) -> Ints:
        network, ids = self.network, np.full(len(embedding), ASIDE)
        rows, places = self._copies(embedding, network[_EMBEDDING])
        ids[rows] = network["ids"][network[_CLUSTERS][places]]
        if _OTHER in network:
            ids[self._copies(embedding, network[_OTHER])[0]] = network["other.id"]
        return ids

    def _copies(self, embedding: Floats, known: Floats) -> tuple[Ints, Ints]:
        """The rows that are among the `known`, and their places there."""
        reach = _SAME_IMAGE if "inputs.image_shape" in self.network else _SAME_ROW
        distance, nearest = KDTree(known).query(embedding, distance_upper_bound=reach)
        return np.flatnonzero(distance < np.inf), nearest[distance < np.inf]


def exceptions_of(network: Arrays) -> Exceptions | EmbeddedExceptions:
    """Of a saved network, whichever release saved it."""
    return EmbeddedExceptions(network) if _EMBEDDING in network else Exceptions.load(network)


def network_and_labels(clustering: Clustering) -> tuple[Arrays, Ints]:
    """A version's network without old exceptions, and the labels that its model must keep."""
    network, labels = clustering.network, clustering.labels
    if _EMBEDDING in network:
        labels = EmbeddedExceptions(network).ids_at(clustering.embedding)
    old = _EMBEDDING, _CLUSTERS, _OTHER
    return {name: each for name, each in network.items() if name not in old}, labels
