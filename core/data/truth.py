"""True labels, which are only ever scored against."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import LinkwiseError
from ..records import Ints

_UNLABELLED = ("", "na", "n/a", "#n/a", "nan", "null", "?")


class Truth(NamedTuple):
    codes: Ints  # each row's place in `names`, or -1 for a row without a label
    names: list[str]


def read_truth(labels: ArrayLike | pd.Series, rows: int) -> Truth | None:
    column = np.asarray(labels, dtype=object)
    if column.shape not in ((rows,), (rows, 1)):
        raise LinkwiseError(
            f"The true labels have shape {column.shape}, but the data has {rows:,} rows. "
            "Give one label for each row."
        )
    text = pd.Series(column.ravel()).astype("str").fillna("").str.strip().str.normalize("NFC")
    text = text.str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)  # gaps turn 3 into 3.0
    known = text[~text.str.lower().isin(_UNLABELLED)]
    if known.empty:
        return None
    names = sorted(known.unique(), key=_numbers_first)
    return Truth(pd.Index(names).get_indexer(pd.Index(text)).astype(np.int64), names)


def _numbers_first(name: str) -> tuple[bool, int, str]:
    return (not name.isdecimal(), len(name) if name.isdecimal() else 0, name)
