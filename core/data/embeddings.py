"""Tells whether a later AnnData file's embedding, such as `X_pca`, has the first file's axes.

Two files that were each given a PCA or a UMAP use the same name for unrelated numbers. Two parts
of one analysis, or cells mapped onto a reference, share their axes, and must be let in.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial.distance import cdist

from ..errors import LinkwiseError
from ..records import Floats, Ints
from .genes import Genes, read_single_cells
from .source import Source

_SAMPLED_CELLS = 2000
_WITNESSES = 20
_MOST_REGIONS, _CELLS_A_REGION = 12, 10
_TELLING_GENES = 200
_CENTRED = 1e-4  # in standard deviations. A sample of a million cells is off by ten times that.
_LEAST_FAMILIAR, _FAMILIAR_SHARE = 10, 0.5
_MISPLACED_SHARE = 0.3  # it is about 0.05 on the same axes


@dataclass(frozen=True)
class Landmarks:
    """Regions of the first file's embedding, with their cells' genes. All fields are JSON."""

    width: int
    witnesses: Sequence[float]  # some cells' first coordinate, by which they are known again
    centres: Sequence[Sequence[float]] = ()
    profiles: Mapping[str, Sequence[float]] = field(default_factory=dict)  # a gene's mean in each
    # Of held-out cells: the likeness that most reach, and the miss that few do.
    likeness: float = 0
    miss: float = 0

    @classmethod
    def fit(cls, embedding: Any, genes: Genes | None) -> Self:
        rows, points = _sample(embedding)
        bare = cls(points.shape[1], points[:_WITNESSES, 0].tolist())
        count = min(_MOST_REGIONS, len(np.unique(points[::2], axis=0)) // _CELLS_A_REGION)
        if genes is None or count < 2:
            return bare
        from sklearn.cluster import KMeans  # slow to import

        regions = KMeans(count, n_init=1, random_state=0).fit(points[::2])
        members = regions.labels_ == np.arange(count)[:, None]
        means = sparse.csr_array(members / members.sum(1, keepdims=True).clip(1))
        profiles = (means @ genes.of_cells(rows[::2])).toarray()
        telling = np.argsort(-profiles.var(0), kind="stable")[:_TELLING_GENES]
        named = {genes.names[each]: profiles[:, each].round(3).tolist() for each in telling}
        found = replace(bare, centres=regions.cluster_centers_.tolist(), profiles=named)
        likeness, misses = found._compared(points[1::2], genes, rows[1::2])
        least, most = np.percentile(likeness, 10), np.percentile(misses, 95, method="higher")
        return replace(found, likeness=float(least), miss=float(most))

    def rule_out(self, embedding: Any, genes: Genes | None) -> bool:
        """Whether there is evidence that the embedding has other axes."""
        if embedding.shape[1] != self.width:
            return True
        rows, points = _sample(embedding)
        if len(rows) < 3 or self._recur_in(embedding):
            return False
        if _is_centred(embedding):  # so it was fitted on just these cells, as a PCA is
            return True
        if genes is None or 2 * len(self.profiles.keys() & genes.places) <= len(self.profiles):
            return False
        likeness, misses = self._compared(points, genes, rows)
        familiar = likeness >= self.likeness  # a new kind of cell may lie anywhere
        if familiar.sum() < max(_LEAST_FAMILIAR, _FAMILIAR_SHARE * len(rows)):
            return False
        return bool(np.mean(misses[familiar] > self.miss) > _MISPLACED_SHARE)

    def _recur_in(self, embedding: Any) -> bool:
        witnesses = np.unique(np.array(self.witnesses, np.float32))
        found = np.isin(witnesses, _dense(embedding[:, :1]))
        return bool(len(witnesses) > 2 and found.mean() > 0.5)

    def _compared(self, points: Floats, genes: Genes, rows: Ints) -> tuple[Floats, Floats]:
        """Each cell's likeness in genes to its best region, and how far its place misses that.

        The miss is between that region and the nearest one, so a batch's shift alone is none.
        """
        names = [name for name in self.profiles if name in genes.places]
        profiles = np.array([self.profiles[name] for name in names]).T
        values = genes.of_cells(rows)[:, [genes.places[name] for name in names]].toarray()
        mean, centres = profiles.mean(0), np.array(self.centres)
        likeness = np.nan_to_num(1 - cdist(values - mean, profiles - mean, "cosine"), nan=-1)
        by_genes, by_place = likeness.argmax(1), cdist(points, centres).argmin(1)
        return likeness.max(1), cdist(centres, centres)[by_genes, by_place]


def landmarks_of(source: Source) -> Landmarks | None:
    """Of the first file, if the source's matrix is an embedding from AnnData."""
    if not source.annotated or source.matrix is None or source.matrix.columns:
        return None
    genes = read_single_cells(replace(source, annotated=source.annotated[:1])).genes
    return Landmarks.fit(source.matrix.values[: source.parts[0].rows], genes)


def check_axes(new: Source, name: str, landmarks: Landmarks) -> None:
    """Refuses an AnnData file whose embedding is not on the axes of the project's, `name`."""
    if not new.annotated or new.matrix is None:
        return
    if new.matrix.columns:
        problem = f"The new file has no {name}, which is what this project learns from."
    elif landmarks.rule_out(new.matrix.values, read_single_cells(new).genes):
        problem = (
            f"The new file's {new.matrix.name} was computed apart from this project's {name}, so "
            "its axes mean other things."
        )
    else:
        return
    raise LinkwiseError(
        f"{problem} Map the new cells onto the first file's embedding, as scanpy.tl.ingest does. "
        'Or start a project on the genes, with "X" as the "matrix" option.'
    )


def _sample(embedding: Any) -> tuple[Ints, Floats]:
    """Some cells that have a place, in random order, and their places."""
    rows = np.random.default_rng(0).permutation(embedding.shape[0])[:_SAMPLED_CELLS]
    points = _dense(embedding[rows])
    is_placed = np.isfinite(points).all(1)
    return rows[is_placed], points[is_placed]


def _is_centred(embedding: Any) -> bool:
    if sparse.issparse(embedding):
        return False
    means, spreads = embedding.mean(0, dtype=float), embedding.std(0, dtype=float)
    return bool(np.linalg.norm(means) < _CENTRED * np.linalg.norm(spreads))


def _dense(values: Any) -> NDArray[np.float32]:
    return np.asarray(values.toarray() if sparse.issparse(values) else values, np.float32)
