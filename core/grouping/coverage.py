"""Which rows the examples that came in bulk can speak for.

A search's hits, a lasso's rows and labels for only some classes say nothing of the rows that are
unlike them. So the views learn to tell those examples from random rows, as Elkan and Noto (2008)
do with positive and unlabelled data. Examples from all over the data cannot be told from them, and
so cover every row.
"""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..records import Floats, Ints
from .descriptions import Descriptions
from .diffusion import Space
from .examples import MOST_FITTED, Examples
from .nearest import sampled
from .view_weights import ViewWeights
from .views import graph_view, views_of

_LEAST_OTHERS = 300
_LEEWAY = 1.5  # a row that looks so many times less like an example than they do is still covered


def coverage(space: Space, described: Descriptions, parts: Ints, examples: Examples) -> Floats:
    """`(rows, ids)`, from 0 to 1. Each single answer beyond a group's cover loosens it.

    A cluster among the `parts` that the user has taken for a group is covered by it.
    """
    is_other = np.ones(len(space.points), bool)
    is_other[examples.rows] = False
    bulk = np.flatnonzero(examples.is_bulk)
    others = sampled(is_other, max(len(bulk), _LEAST_OTHERS))
    if len(others) < 2 or len(bulk) < 2:
        return np.ones((1, len(examples.ids)), np.float32)
    sides = np.repeat([0, 1], [len(bulk), len(others)])
    contrast = Examples.single(np.r_[examples.rows[bulk], others], sides, 1)
    contrast = replace(contrast, most_fitted=MOST_FITTED // 2)  # there are only two sides to tell
    views = [graph_view(space, contrast)[0], *views_of(space, described, contrast)]
    weights = ViewWeights.fit(views, contrast)
    likeness = weights.chances(views)[:, 0]
    likeness[contrast.rows] = weights.foreseen(views, contrast)[:, 0]
    own = likeness[examples.rows[bulk]]

    places, columns = examples.places, np.arange(len(examples.ids))
    has_bulk = np.bincount(places, examples.is_bulk, len(columns)) > 0
    usual = np.where(has_bulk, ndimage.median(own, places[bulk], columns), 1).astype(np.float32)
    uncovered = (1 - _LEEWAY * likeness[:, None] / usual).clip(min=0) * has_bulk
    taken_whole = np.isin(examples.ids, examples.groups[examples.worth == 0])
    uncovered[(parts[:, None] == examples.ids) & taken_whole] = 0
    beyond = np.bincount(places, ~examples.is_bulk * uncovered[examples.rows, places], len(columns))
    return np.asarray(1 - uncovered / np.float32(1 + beyond))
