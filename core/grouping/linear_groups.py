"""What a straight border says of the groups, where the neighbour graph knows only local things."""

import warnings

import numpy as np

from ..records import Floats, Ints

_CENTRE_WEIGHT = 0.07
_MOST_AGAINST = 3.0  # log odds. A group that lies in several places has no useful centre.
_SHRINKAGE = 0.9
_LEAST_ROWS_A_GROUP = 4
_MOST_FITTED_ROWS = 2000
_FOLDS = 5
_BLENDS = np.linspace(0, 1, 6)


def fit(foreseen: Floats) -> float:
    """How well these chances foresee the assignments. A few mistakes must not decide that."""
    return float(np.log(foreseen + 0.02).sum())


def centre_log_odds(points: Floats, shares: Floats) -> Floats:
    """`(rows, groups)`: a little for the groups whose centres are near, by linear discriminants."""
    sure = shares**3
    weights = sure.sum(0).clip(min=1e-9)
    centres = sure.T @ points / weights[:, None]
    within = (points.T * sure.sum(1)) @ points - (centres.T * weights) @ centres
    within = within.astype(float) / weights.sum()
    even = (np.trace(within) / len(within) + 1e-6) * np.eye(len(within))
    directions = np.linalg.solve((1 - _SHRINKAGE) * within + _SHRINKAGE * even, centres.T)
    odds = points @ directions.astype(np.float32) - (centres * directions.T).sum(1) / 2
    odds = _CENTRE_WEIGHT * (odds - odds.max(1, keepdims=True))
    return np.asarray(odds.clip(min=-_MOST_AGAINST), np.float32)


def logistic_chances(
    points: Floats, rows: Ints, groups: Ints, foreseen: Floats, chances: Floats
) -> Floats:
    """`chances`, blended with a logistic regression as far as that foresees the assignments better.

    `foreseen` is the chance that the graph gave each assigned row's group, without that row.
    """
    named = np.unique(groups)
    if len(named) < 2 or len(rows) < _LEAST_ROWS_A_GROUP * len(named):
        return chances
    fitted = np.random.default_rng(0).permutation(len(rows))[:_MOST_FITTED_ROWS]
    x, groups, foreseen = points[rows[fitted]], groups[fitted], foreseen[fitted]
    fold, linear = np.arange(len(x)) % _FOLDS, np.zeros(len(x))
    for left_out in (fold == each for each in range(_FOLDS)):
        predicted = _logistic(x[~left_out], groups[~left_out], x[left_out], chances.shape[1])
        linear[left_out] = predicted[np.arange(len(predicted)), groups[left_out]]
    blended = np.outer(1 - _BLENDS, foreseen) + np.outer(_BLENDS, linear)
    if not (blend := float(_BLENDS[np.argmax([*map(fit, blended)])])):
        return chances
    # It knows only the named groups, so it divides only their share of each row.
    blended = (1 - blend) * chances
    theirs = chances[:, named].sum(1, keepdims=True)
    blended += blend * theirs * _logistic(x, groups, points, chances.shape[1])
    others = np.setdiff1d(np.arange(chances.shape[1]), named)
    blended[:, others] = chances[:, others]
    return blended


def _logistic(x: Floats, groups: Ints, points: Floats, count: int) -> Floats:
    from sklearn.exceptions import ConvergenceWarning  # late, since the app never needs it
    from sklearn.linear_model import LogisticRegression

    chances = np.zeros((len(points), count), np.float32)
    if len(named := np.unique(groups)) < 2:
        chances[:, named] = 1
        return chances
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        chances[:, named] = LogisticRegression(max_iter=60).fit(x, groups).predict_proba(points)
    return chances
