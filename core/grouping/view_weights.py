"""How much each view counts: as much as foresees the examples best, each from the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from ..records import Floats
from .examples import Examples
from .views import View

# Each view's weight before any answer, and how far the answers may move it.
PRIOR = {
    "neighbours": (0.8, 0.5),
    "regions": (0.3, 0.5),
    "cluster": (2, 2),
    "features": (2, 3),
    "columns": (1, 4),
    "words": (2, 4),
    "name's words": (6, 8),
    "name's meaning": (5, 4),
    "keywords": (5, 2),
    "sizes": (0.2, 0.5),
    "unreached": (4, 2),
    "none": (1, 2),
}
# Under a codebook, the names' scores are standardised, and a few examples have more to overturn.
WITH_CODEBOOK = {
    "neighbours": (0.4, 0.5),
    "cluster": (0.5, 1.5),
    "words": (4, 4),
    "name's words": (0.7, 0.5),
    "name's meaning": (1.1, 0.7),
    "name's rows": (2, 0.8),
    "sizes": (0.5, 0.5),
    "misfit": (1, 0.5),
    "unreached": (0, 2),
    "none": (0, 2),
}
# Some rows, and some answers, go by the scores only faintly. These are how faintly, and how many
# answers go by them in full for each that does not, before any is given.
_FAINTLY, _PRIOR_ODDS = 0.25, 12
_BARRED = -1e4


def priors(examples: Examples) -> Mapping[str, tuple[float, float]]:
    return PRIOR | WITH_CODEBOOK if examples.is_listed.any() else PRIOR


@dataclass(frozen=True)
class ViewWeights:
    weights: dict[str, float]
    slip: float  # the share that goes by the scores only faintly

    @classmethod
    def fit(cls, views: Sequence[View], examples: Examples) -> Self:
        """The likeliest, under the `PRIOR`."""
        lines = examples.fitted[examples.worth[examples.fitted] > 0]
        scores = np.stack([view.left_out[lines] for view in views], dtype=float)
        barred, due = (each[lines] for each in _barred_and_due(examples))
        worth = _worth(examples)[lines]
        mean, width = np.transpose([priors(examples)[view.name] for view in views])

        def loss(values: Floats) -> tuple[float, Floats]:
            weights, slip = values[:-1], values[-1]
            summed = np.tensordot(weights, scores, 1)
            full, faint = (softmax(each * summed + barred, axis=1) for each in (1, _FAINTLY))
            by_full, by_faint = (np.sum(each * due, axis=1) for each in (full, faint))
            likelihood = (1 - slip) * by_full + slip * by_faint + 1e-12
            pull = ((1 - slip) * by_full)[:, None] * (due - full)
            pull += (_FAINTLY * slip * by_faint)[:, None] * (due - faint)
            pull *= (worth / likelihood)[:, None]
            off = (weights - mean) / width
            prior = off @ off / 2 - np.log(slip) - _PRIOR_ODDS * np.log1p(-slip)
            of_weights = off / width - np.tensordot(scores, pull, 2)
            of_slip = (
                _PRIOR_ODDS / (1 - slip) - 1 / slip - worth @ ((by_faint - by_full) / likelihood)
            )
            return prior - worth @ np.log(likelihood), np.append(of_weights, of_slip)

        bounds = [(None if view.name == "none" else 0, None) for view in views]
        start = np.append(mean, 1 / (1 + _PRIOR_ODDS))
        best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[*bounds, (0.001, 0.6)]).x
        names = (view.name for view in views)
        return cls(dict(zip(names, best[:-1].tolist(), strict=True)), float(best[-1]))

    def chances(self, views: Sequence[View]) -> Floats:
        """`(rows, columns)`."""
        counting = (view for view in views if self.weights[view.name] or view is views[0])
        return self._chances(sum(self.weights[view.name] * view.scores() for view in counting), 0)

    def foreseen(self, views: Sequence[View], examples: Examples) -> Floats:
        """`(examples, columns)`: the chances that each would have without its own word."""
        summed = sum(self.weights[view.name] * view.left_out for view in views)
        return self._chances(summed, _barred_and_due(examples)[0])

    def _chances(self, summed: Floats | int, barred: Floats | int) -> Floats:
        chances = softmax(summed + barred, axis=1)
        chances *= 1 - self.slip
        chances += self.slip * softmax(_FAINTLY * summed + barred, axis=1)
        return np.asarray(chances, np.float32)


def _worth(examples: Examples) -> Floats:
    """Groups of one row in bulk count as one answer together.

    Each speaks for rows being in none of the groups, and no other row in bulk may speak against.
    """
    is_single = examples.is_bulk & examples.is_alone
    return np.asarray(examples.worth / np.where(is_single, is_single.sum(), 1))


def _barred_and_due(examples: Examples) -> tuple[Floats, Floats]:
    """A group's only example had founded it, so the others should foresee it as in none.

    Rows in bulk were picked for being in a group, so they say nothing of how many are in none.
    """
    barred = examples.marks * examples.is_alone[:, None]
    due = examples.marks - barred
    due[:, -1], barred[:, -1] = examples.is_alone, examples.is_bulk & ~examples.is_alone
    return _BARRED * barred, due
