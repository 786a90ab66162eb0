"""The groups that an estimator is told for some of its rows."""

from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..evidence.assignment_lines import AssignmentLines
from ..records import Assignment
from .checks import InputError


def known_groups(known: ArrayLike | None, rows: int) -> tuple[dict[int, object], AssignmentLines]:
    """Each group by its id, and its rows. Whole numbers below `rows` are their own ids."""
    given = np.full(rows, None) if known is None else np.array(known, object)
    if given.shape != (rows,):
        raise InputError(f"known needs one entry for each of the {rows:,} rows, not {given.shape}.")
    codes, found = pd.factorize(pd.Series(given).replace([-1, "-1"], None))
    names = [*found]
    are_ids = all(isinstance(each, Real) and each in range(rows) for each in names)
    ids = [int(each) for each in names] if are_ids else [*range(len(names))]
    assignments = [
        Assignment(np.flatnonzero(codes == code), id, rows, id=code + 1, source="column")
        for code, id in enumerate(ids)
    ]
    return dict(zip(ids, names, strict=True)), AssignmentLines.of(assignments)
