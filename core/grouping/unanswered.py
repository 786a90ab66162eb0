"""Looks after the listed groups that have no example yet, which only their wording speaks for."""

import numpy as np

from ..records import Bools, Floats, Ints
from .diffusion import Space
from .examples import Examples
from .nearest import smallest

_TRIES = 3  # rows, to find an example of a group
_GROWTH = 1.4  # of the share that the wording gives the groups with examples


def with_room_left(of_groups: Floats, by_wording: Floats, examples: Examples) -> Floats:
    """The views know only the groups that have examples, and would give those every row.

    So those groups lose as much of their lead as keeps them near their due share of the rows.
    """
    is_unanswered = _are_unanswered(examples)
    if is_unanswered.all() or not is_unanswered.any():
        return of_groups
    by_names = np.mean(~is_unanswered[by_wording.argmax(1)])
    most = _GROWTH * max(by_names, np.mean(~is_unanswered))
    answered, unanswered = (of_groups[:, each].max(1) for each in (~is_unanswered, is_unanswered))
    lead = np.quantile(answered / (unanswered + 1e-20), max(1 - most, 0))
    if most >= 1 or lead <= 1:
        return of_groups
    lowered = of_groups / np.where(is_unanswered, 1, lead)
    return np.asarray(lowered * (of_groups.sum(1) / (lowered.sum(1) + 1e-30))[:, None], np.float32)


def sought(by_wording: Floats, examples: Examples, space: Space) -> Ints:
    """`(tries, 2)`: a row, and such a group whose wording it fits.

    Each group's best row comes before any second best, and the rarest group first.
    """
    places = np.flatnonzero(_are_unanswered(examples))
    if not len(places):
        return np.empty((0, 2), np.int64)
    places = places[np.argsort(by_wording[:, places].sum(0), kind="stable")]
    distinct = np.unique(space.originals)
    best = smallest(-by_wording[np.ix_(distinct, places)].T, min(_TRIES, len(distinct)))
    return np.asarray(np.c_[distinct[best.T].ravel(), np.tile(examples.ids[places], best.shape[1])])


def _are_unanswered(examples: Examples) -> Bools:
    return np.asarray(examples.is_listed & ~np.isin(examples.ids, examples.groups))
