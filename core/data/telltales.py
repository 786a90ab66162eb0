"""Finds the columns that would show a row's true label to the person who judges the row."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from ..records import Ints
from .source import Source
from .survey import Survey
from .truth import Classes, gives_away
from .values import as_text, is_stored_file, is_text

_SAMPLE_ROWS = 3000
_LONGEST_CELL = 500
_WORD = re.compile(r"[^\W\d_]+|\d+")


def telltale_columns(source: Source, survey: Survey, truth: Classes | None) -> list[str]:
    """Paths, ids and ignored columns such as "cats/7.jpg", "cat_7" or the label's other name.

    What is learned from is no telltale, but of an image that is only the picture.
    """
    if truth is None:
        return []
    labelled = np.flatnonzero(truth.codes >= 0)
    rows = np.sort(np.random.default_rng(0).permutation(labelled)[:_SAMPLE_ROWS])
    sample, learned, found = Classes(truth.codes[rows], truth.names), survey.learned, []
    for field in source.cells.schema:
        is_unlearned = learned.get(field.name, "image") == "image"
        if is_unlearned and field.name not in survey.plan.label_columns and _is_readable(field):
            cells = as_text(source.cells.column(field.name).take(rows))
            if _tells(cells.str.slice(0, _LONGEST_CELL), sample):
                found.append(field.name)
    return found


def _is_readable(field: pa.Field) -> bool:
    kind = field.type
    return is_text(kind) or is_stored_file(kind) or pa.types.is_integer(kind)


def _tells(cells: "pd.Series[str]", truth: Classes) -> bool:
    folders = cells.str.replace(r"[^/\\]*$", "", regex=True)
    stems = cells.str.replace(r"\d+", "", regex=True)
    if any(gives_away(each, truth) for each in (cells, folders, stems)):
        return True
    names, words = [*map(_words, truth.names)], [*map(_words, cells)]

    def naming(codes: Ints) -> int:
        return sum(names[code] in each for code, each in zip(codes, words, strict=True))

    # A word that all rows have, whatever their class, says nothing.
    return 2 * (naming(truth.codes) - naming(truth.codes - 1)) > len(cells)


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "
