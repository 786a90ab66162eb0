"""Finds cells that may be misread: gaps as values, values as gaps, or one value as two."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..records import Bools, Floats
from .column import Column
from .names import counted, listing
from .truth import classes_of, wrapped_labels
from .values import label_keys

# As surveys and instruments write "no answer": -1, -99, -999.9, 9, 98, 777.
_CODE = re.compile(r"-[1-9]|-?(?:9+(?:[6-9]|\.9+)?|7{2,}|8{2,})")
_MOST_CODES = 4  # at each end of a column's values
_LEAST_ROWS = 10
_ALSO_WORDS = ("na", "nan", "null", "none")
_SHORT_CODE = "[A-Z]{2,5}|[A-Z][a-z]?"  # of regions, countries or elements


def suspect_codes(values: Floats) -> list[str]:
    """The usual codes for a gap that stand well apart from the other values."""
    distinct = np.unique(values)
    ends = {*distinct[:_MOST_CODES], *distinct[-_MOST_CODES:]}
    codes = sorted((each for each in ends if _CODE.fullmatch(f"{each:.10g}")), key=abs)
    others = distinct[~np.isin(distinct, codes)]
    if len(others) < 2 or len(values) < _LEAST_ROWS:
        return []
    low, high, step = others[0], others[-1], np.diff(others).min()
    found = []
    for code in codes:
        distance = max(low - code, code - high)
        is_only_negative = code < 0 <= low and np.count_nonzero(values == code) > 1
        if distance > step and (is_only_negative or distance >= high - low):
            found.append(f"{code:.10g}")
        else:  # part of the scale, as in -3 to 3
            low, high = min(low, code), max(high, code)
    return found


def codes_warnings(codes_by_column: Mapping[str, Sequence[str]]) -> list[str]:
    columns = defaultdict(list)
    for name, codes in codes_by_column.items():
        for code in codes:
            columns[code].append(f'"{name}"')
    return [
        f"{code} stands apart from the other values of {listing(names, 5)}, and is read as a "
        'number. If it means that there is no value, name it in the "gaps" option.'
        for code, names in columns.items()
    ]


def category_warnings(column: Column) -> list[str]:
    """NA is in doubt beside other short codes, and any such word beside empty cells."""
    filled = column.text[~column.gaps].drop_duplicates()
    among_codes = filled.str.fullmatch(_SHORT_CODE).all() and (filled.str.len() > 1).any()
    in_doubt = among_codes or (column.text == "").any()
    return _dropped_words(column, column.gaps, "empty") * bool(in_doubt) + _near_twins(
        column, filled
    )


def label_warnings(column: Column) -> list[str]:
    classes = classes_of(column)
    unlabelled = np.ones(len(column), bool) if classes is None else classes.codes < 0
    warnings = _dropped_words(column, unlabelled, "unlabelled")
    several = [cell for cell, each in wrapped_labels(column).items() if len(set(each or ())) > 1]
    if count := int(column.text.isin(several).sum()):
        warnings.append(
            f'Unlabelled, as "{column.name}" gives them several labels: {counted(count, "row")}.'
        )
    names = [] if classes is None else classes.names
    negative = [name for name in names if name.startswith("-")]
    # Labels of -1 and 1 are two classes.
    if len(negative) == 1 and _CODE.fullmatch(negative[0]) and names != ["1", "-1"]:
        warnings.append(
            f'In "{column.name}", {negative[0]} is read as a label. If it means that there is '
            'none, name it in the "gaps" option.'
        )
    return warnings + _near_twins(column, pd.Series(names, dtype="str"))


def _near_twins(column: Column, values: "pd.Series[str]") -> list[str]:
    keys = label_keys(values)
    bare = keys.str.rstrip(".,;")
    twins = [f'"{each[:40]}"' for each in values[(bare != keys) & bare.isin(keys)]]
    apart = f'In "{column.name}", a last punctuation mark makes a value of its own'
    return [f"{apart}: {listing(twins, 3)}. If that is a slip, correct it."] if twins else []


def _dropped_words(column: Column, dropped: Bools, outcome: str) -> list[str]:
    cells = column.text[dropped & ~column.coded]
    counts = cells[cells.str.lower().isin(_ALSO_WORDS)].value_counts()
    return [
        f'In "{column.name}", "{word}" counts as {outcome} in {counted(count, "row")}. If it is a '
        'value, name it in the "not_gaps" option.'
        for word, count in counts.items()
    ]
