"""Tells whether a later AnnData file's embedding, such as `X_pca`, has the first file's axes.

Two files that were each given a PCA or a UMAP use the same name for unrelated numbers. So a later
file must show that it has those axes: its cells must lie where their genes would put them in the
first file. A ridge regression from that file's genes to its embedding says where that is.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..errors import LinkwiseError
from ..records import Floats, Ints
from .genes import Genes, read_single_cells
from .source import Source

_SAMPLED_CELLS, _MOST_GENES, _MOST_AXES = 1500, 800, 30
_LEAST_CELLS = 10
_WITNESSES = 20
_CENTRED = 1e-4  # in standard deviations. A sample of a million cells is off by ten times that.
_PENALTIES = np.logspace(-2, 4, 7)
_LEAST_EXPLAINED = 0.5  # of an axis's variance in held-out cells, for the genes to tell of it
# Against the held-out miss, blood cells on the same axes have about 0.7, and a new kind of them 2.
_MISS_FACTOR = 3
_MISS_BOUNDS = (0.05, 0.6)  # as shares of the variance
# Of the given places on the predicted: 1 on the same axis, 0 on another, and -1 on a mirrored one.
_LEAST_SLOPE, _STANDARD_ERRORS = 0.2, 3


@dataclass(frozen=True)
class Landmarks:
    """What the first file's embedding is known by. All fields are JSON."""

    width: int
    witnesses: Sequence[float]  # some cells' first coordinate, by which they are known again
    axes: Sequence[int] = ()  # those that the genes tell of
    centre: Sequence[float] = ()
    genes: Sequence[str] = ()
    means: Sequence[float] = ()
    weights: Sequence[Sequence[float]] = ()  # (genes, axes)
    tolerance: float = 0  # the squared distance by which a typical cell may miss its place

    @classmethod
    def fit(cls, embedding: Any, genes: Genes | None) -> Self:
        rows, points = _sample(embedding)
        bare = cls(points.shape[1], points[:_WITNESSES, 0].tolist())
        if genes is None or len(rows) < _LEAST_CELLS:
            return bare
        from sklearn.linear_model import RidgeCV  # slow to import

        axes = np.argsort(-points.var(0), kind="stable")[:_MOST_AXES]
        points, cells = points[:, axes].astype(float), genes.of_cells(rows)
        # By the covariance with the embedding, which leaves out the genes that only add noise.
        strengths = np.linalg.norm(cells.T @ (points - points.mean(0)), axis=1)
        chosen = np.argsort(-strengths, kind="stable")[:_MOST_GENES]
        values = cells[:, chosen].toarray().astype(float)
        spreads = values.std(0).clip(values.std(0).mean() / 2 or 1)
        ridge = RidgeCV(_PENALTIES, alpha_per_target=True).fit(values / spreads, points)
        misses, variances = -np.atleast_1d(ridge.best_score_), points.var(0)
        told = misses < (1 - _LEAST_EXPLAINED) * variances
        if not told.any():
            return bare
        least, most = np.multiply(_MISS_BOUNDS, variances[told].sum())
        return replace(
            bare,
            axes=axes[told].tolist(),
            centre=points.mean(0)[told].tolist(),
            genes=[genes.names[each] for each in chosen],
            means=values.mean(0).tolist(),
            weights=(np.atleast_2d(ridge.coef_)[told] / spreads).T.tolist(),
            tolerance=float(np.clip(_MISS_FACTOR * misses[told].sum(), least, most)),
        )

    def doubt(self, embedding: Any, genes: Genes | None) -> str | None:
        """Why the embedding cannot be taken to have these axes. None if it can."""
        if embedding.shape[1] != self.width:
            return f"it has {embedding.shape[1]:,} axes, and not {self.width:,}"
        rows, points = _sample(embedding)
        if not len(rows) or self._recur_in(embedding):
            return None
        if not self.axes:
            return "the first file has no genes that tell where a cell lies, so nothing checks it"
        if genes is None or 2 * len(genes.places.keys() & self.genes) <= len(self.genes):
            return "the new file has too few of the first one's genes to check it"
        given, predicted = points[:, self.axes], self._places(genes, rows)
        miss = np.median(np.square(given - predicted).sum(1))
        # A few cells show no single axis, and a PCA of just these cells is centred on them.
        is_suspect = len(rows) < _LEAST_CELLS or _is_centred(embedding)
        tolerance = self.tolerance / 2 if is_suspect else self.tolerance
        if miss > tolerance or _has_other_axis(given, predicted):
            return "its cells do not lie where their genes put them, as if it was computed apart"
        return None

    def _recur_in(self, embedding: Any) -> bool:
        witnesses = np.unique(np.array(self.witnesses, np.float32))
        found = np.isin(witnesses, _dense(embedding[:, :1]))
        return bool(len(witnesses) > 2 and found.mean() > 0.5)

    def _places(self, genes: Genes, rows: Ints) -> Floats:
        """A gene that the file lacks counts as its mean."""
        shared = [place for place, name in enumerate(self.genes) if name in genes.places]
        values = genes.of_cells(rows)[:, [genes.places[self.genes[each]] for each in shared]]
        offsets = values.toarray() - np.array(self.means)[shared]
        return np.asarray(self.centre + offsets @ np.array(self.weights)[shared])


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
    elif doubt := landmarks.doubt(new.matrix.values, read_single_cells(new).genes):
        problem = f"The new file's {new.matrix.name} may not have the axes of {name} here: {doubt}."
    else:
        return
    raise LinkwiseError(
        f"{problem} Start a project on the joined files with one embedding, or on the genes, with "
        '"X" as the "matrix" option. If you know that the axes are the same, give the new '
        "embedding alone, as an array or a .npy file."
    )


def _has_other_axis(given: Floats, predicted: Floats) -> bool:
    """Even a minor one, which the distances hide: the first axes of two PCAs are often alike."""
    if len(given) < _LEAST_CELLS:
        return False
    given, predicted = given - given.mean(0), predicted - predicted.mean(0)
    squares = np.square(predicted).sum(0).clip(np.finfo(np.float32).tiny)
    slopes = (given * predicted).sum(0) / squares
    errors = (given - slopes * predicted).std(0, ddof=2) / np.sqrt(squares)
    return bool((slopes + _STANDARD_ERRORS * errors < _LEAST_SLOPE).any())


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
