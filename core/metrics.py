"""Scores against true labels."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from .records import Ints

LEARNED_FROM_LABELS = (
    "This version descends from a run that learned from the true labels, so its scores may be "
    "too high."
)


def accuracy(truth: Ints, labels: Ints) -> float:
    """The share of rows that are right under the best one-to-one match of clusters to classes."""
    table = contingency_matrix(truth, labels)
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(truth))


def score(truth: Ints, labels: Ints) -> dict[str, float] | None:
    """ACC, NMI and ARI over the rows that have a true label, which is one of 0 or more."""
    known = truth >= 0
    if not np.any(known):
        return None
    truth, labels = truth[known], labels[known]
    return {
        "acc": accuracy(truth, labels),
        "nmi": min(1.0, float(normalized_mutual_info_score(truth, labels))),
        "ari": float(adjusted_rand_score(truth, labels)),
    }
