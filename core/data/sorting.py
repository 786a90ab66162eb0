"""Puts rows in the order of a column."""

import numpy as np
import pandas as pd

from ..records import Ints
from .facets import Facets, Scale
from .source import Source


def sorted_rows(source: Source, facets: Facets, name: str, rows: Ints, descending: bool) -> Ints:
    """Numbers and dates by value, and texts whatever their case. Empty cells come last."""
    if facets.roles.get(name) != "text" and isinstance(facet := facets.of(name), Scale):
        keys: pd.Series = pd.Series(facet.values[rows])
    else:
        column = source.column(name)
        keys = column.text.iloc[rows].str.casefold().mask(column.gaps[rows]).reset_index(drop=True)
    return np.asarray(rows[keys.sort_values(ascending=not descending, kind="stable").index])
