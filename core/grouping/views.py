"""The ways in which a row can be like a group. Each *view* scores every group for every row.

Scores have a column for each of the examples' groups, and a last one for none of them. A view also
scores each example as if that had not been given, which shows how well it foresees the user.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from ..data.features.words import Words
from ..records import Floats, Ints
from .descriptions import Descriptions
from .diffusion import Space
from .examples import Examples
from .members import member_matrix
from .regions import Regions

_FOLDS = 32
_FAINT = 0.02  # of what a row hears on average. Any less is as good as silence.
_FAINT_LIKENESS = 0.003  # likewise, of what an example in a row's own region says
_PENALTY, _PENALTY_OF_COLUMNS = 0.5, 0.05  # of a ridge regression. A table has less noise.
_OFFSET = 0.1  # added to a linear kernel, so that a group can be common everywhere
_FALL = 2.0  # of a radial kernel's log, at the rows' mean squared distance from their centre
_PRIOR_EXAMPLES = 5  # that say that all columns matter alike
_CHUNK_ROWS = 2048


@dataclass(frozen=True)
class View:
    name: str
    left_out: Floats  # (examples, columns)
    scores: Callable[[], Floats]  # (rows, columns), or one line for all rows
    # Where the scores are linear in what the network would not see otherwise: their weights.
    by_grams: Floats | None = None
    by_features: Floats | None = None


def views_of(space: Space, described: Descriptions, examples: Examples) -> Iterator[View]:
    """Those that the data has, but for the graph, the regions, the clusters and the wording."""
    features, words = described.features, described.words
    points = _of_unit_spread(space.points)
    yield _sizes(examples)
    yield _linear(points, examples, _PENALTY_OF_COLUMNS if described.is_table else _PENALTY)
    if words is None:
        yield _columns(features if described.is_table else points, examples)
    else:
        yield _words(words, examples)


def graph_view(space: Space, examples: Examples) -> tuple[View, Floats]:
    """Each example flows to the rows around it. Also returns how much each row hears in all."""
    rows, marks = examples.rows, examples.marks
    # An example's echo is found in one pass with those of others, which seldom lie near it.
    folds = np.empty(len(rows), int)
    folds[np.argsort(examples.places, kind="stable")] = np.arange(len(rows)) % _FOLDS
    sources = np.zeros((len(space.points), marks.shape[1] + folds.max(initial=0) + 1), np.float32)
    sources[rows, examples.places] = sources[rows, marks.shape[1] + folds] = 1
    heard, echoes = np.hsplit(space.spread(sources, len(rows)), [marks.shape[1]])
    of_others = (heard[rows] - marks * echoes[rows, folds][:, None]).clip(min=0)
    faint = _FAINT * max(len(rows), 1) / len(heard)
    view = View("neighbours", np.log1p(of_others / faint), lambda: np.log1p(heard / faint))
    return view, heard.sum(1)


def cluster_votes(parts: Ints, examples: Examples) -> tuple[Ints, Floats]:
    """Each row's place among the clusters, and each cluster's count of examples in each column."""
    part = np.unique(parts, return_inverse=True)[1]
    votes = np.zeros((part.max() + 1, examples.marks.shape[1]), np.float32)
    np.add.at(votes, (part[examples.rows], examples.places), 1)
    return part, votes


def cluster_views(parts: Ints, examples: Examples) -> Iterator[View]:
    """A cluster leans to the groups of its examples. One with no example may be a group itself."""
    (part, votes), marks = cluster_votes(parts, examples), examples.marks
    of_others = votes[part[examples.rows]] - marks
    none = np.eye(1, marks.shape[1], marks.shape[1] - 1, np.float32)

    def leaning(votes: Floats) -> Floats:
        return np.asarray(votes / (1 + votes.sum(1, keepdims=True)))

    def unreached(votes: Floats) -> Floats:
        return np.asarray(np.exp(-2 * votes.sum(1, keepdims=True)) * none)

    yield View("cluster", leaning(of_others), lambda: leaning(votes)[part])
    yield View("unreached", unreached(of_others), lambda: unreached(votes)[part])
    yield View("none", np.broadcast_to(none, marks.shape), lambda: none)


def region_view(regions: Regions, examples: Examples) -> View:
    """As the graph, but by distance in the pretrained embedding, and so across gaps too."""
    of_examples = regions.of_row[examples.rows]
    likeness = (1 + cdist(regions.centres, regions.centres, "sqeuclidean")) ** -2
    members = member_matrix(of_examples, np.arange(len(regions)))
    heard = np.asarray(likeness @ (members @ examples.marks), np.float32)
    left_out = np.log1p((heard[of_examples] - examples.marks).clip(min=0) / _FAINT_LIKENESS)
    return View("regions", left_out, lambda: np.log1p(heard / _FAINT_LIKENESS)[regions.of_row])


def column_weights(features: Floats, examples: Examples) -> Floats:
    """For each column, its variance between the examples' groups over that within them."""
    marks, count = examples.marks[:, :-1], len(examples.ids)
    centred = features[examples.rows] - features[examples.rows].mean(0)
    total = np.square(centred).sum(0) + 1e-9
    between = np.minimum((np.square(marks.T @ centred) / marks.sum(0)[:, None]).sum(0), total)
    prior = _PRIOR_EXAMPLES * total / len(examples)
    within = (total - between + prior) / (len(examples) - count + _PRIOR_EXAMPLES)
    return np.asarray((between + prior) / (count - 1 + _PRIOR_EXAMPLES) / within)


def _sizes(examples: Examples) -> View:
    """A group with many examples is heard the most, but may only have been asked about the most."""
    counts = examples.marks.sum(0, keepdims=True)
    left_out = -np.log((counts - examples.marks).clip(min=1))
    return View("sizes", left_out, lambda: -np.log(counts.clip(min=1)))


def _linear(points: Floats, examples: Examples, penalty: float) -> View:
    known = points[examples.rows[examples.fitted]]
    dual, left_out = _ridge(known @ known.T + _OFFSET, examples, penalty)
    weights, offsets = known.T @ dual, _OFFSET * dual.sum(0)
    # A line rises without end, but a row beyond a group's examples is no surer of it than they are.
    of_examples = left_out(points[examples.rows] @ weights + offsets).clip(max=1)
    return View("features", of_examples, lambda: (points @ weights + offsets).clip(max=1))


def _columns(features: Floats, examples: Examples) -> View:
    """A radial kernel, in which each column counts by how well it tells the groups apart."""
    points = _of_unit_spread(features * np.sqrt(column_weights(features, examples)))
    known = points[examples.rows[examples.fitted]]

    def kernel(asked: Floats) -> Floats:
        closeness = asked @ (2 * _FALL * known.T)
        closeness -= _FALL * np.square(known).sum(1)
        closeness -= _FALL * np.square(asked).sum(1, keepdims=True)
        return np.asarray(np.exp(closeness.clip(-30, 0, out=closeness), out=closeness))

    def scores(asked: Floats) -> Floats:
        chunks = np.split(asked, range(_CHUNK_ROWS, len(asked), _CHUNK_ROWS))
        return np.concatenate([kernel(chunk) @ dual for chunk in chunks])

    dual, left_out = _ridge(kernel(known), examples, _PENALTY_OF_COLUMNS)
    return View("columns", left_out(scores(points[examples.rows])), lambda: scores(points))


def _words(words: Words, examples: Examples) -> View:
    known = words[examples.rows[examples.fitted]].vectors()
    dual, left_out = _ridge((known @ known.T).toarray(), examples, _PENALTY)
    weights = known.T @ dual
    scores = words.scores(weights)
    return View("words", left_out(scores[examples.rows]), lambda: scores, by_grams=weights)


def _ridge(
    kernel: Floats, examples: Examples, penalty: float
) -> tuple[Floats, Callable[[Floats], Floats]]:
    """The dual weights of the fitted examples, and what leaves each out of its own scores."""
    marks = examples.marks[examples.fitted]
    inverse = np.linalg.inv(kernel.astype(float) + penalty * np.eye(len(kernel)))
    dual = inverse @ marks

    def left_out(scores: Floats) -> Floats:
        scores[examples.fitted] = marks - dual / inverse.diagonal()[:, None]
        return scores

    return dual.astype(np.float32), left_out


def _of_unit_spread(points: Floats) -> Floats:
    centred = points - points.mean(0)
    return np.asarray(centred / spread_of(centred), np.float32)


def spread_of(centred: Floats) -> float:
    return float(np.sqrt(np.einsum("ij,ij->", centred, centred) / len(centred))) or 1.0
