"""Whether labels honour what was said of whole groups: "keep it whole" and "keep them apart"."""

import numpy as np

from ..records import ASIDE, Fix, Ints
from .groups import Groups

_STILL_WHOLE = 0.8  # the share of a group's rows that must be together. Later answers move a few.


def holds(verdict: Fix, labels: Ints) -> bool:
    """Rows that are set aside ask nothing."""
    own, others = (np.bincount(labels[rows] - ASIDE)[1:] for rows in (verdict.rows, verdict.peers))
    if not own.any():
        return True
    if verdict.divides:
        return not others.any() or bool(own.argmax() != others.argmax())
    return bool(own.max() >= _STILL_WHOLE * own.sum())


def rows_and_groups(verdict: Fix, groups: Groups) -> tuple[Ints, Ints]:
    """The rows that it is about, and the group that it wants each in."""
    sizes = len(verdict.rows), len(verdict.peers)
    homes = groups.heir(verdict.cluster), groups.heir(verdict.cluster_of_peers)
    return np.r_[verdict.rows, verdict.peers], np.repeat(homes, sizes)
