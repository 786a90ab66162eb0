"""Which rows are in which group, as a matrix that sums or averages over each group."""

import numpy as np
from scipy import sparse

from ..records import Floats, Ints


def member_matrix(labels: Ints, ids: Ints) -> sparse.csr_array:
    """`(ids, rows)`. The `ids` are in order, and a row with any other label is in no group."""
    rows = np.flatnonzero(np.isin(labels, ids))
    cells = np.searchsorted(ids, labels[rows]), rows
    return sparse.csr_array((np.ones(len(rows)), cells), (len(ids), len(labels)))


def means_of(members: sparse.csr_array, points: Floats) -> Floats:
    """Each group's mean, or zeros for one without rows."""
    return np.asarray(members @ points / members.sum(1).clip(min=1)[:, None])
