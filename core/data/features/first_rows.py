"""Chooses the rows to encode first, so that the app can show a draft while it encodes the rest."""

import numpy as np

from ...records import Bools
from ..source import Source
from ..subsets import sample_of
from ..survey import Survey
from .pretrained import PIXELS, TFIDF

# Each takes the offered encoders a few seconds on a CPU.
LEAST_ROWS, _MOST_ROWS, _CHARACTERS = 150, 1200, 120_000
_ROWS_A_CLUSTER = 3
_LEAST_GAIN = 6  # all rows, as a multiple of the first. These are encoded again with the rest.


def first_rows(source: Source, survey: Survey, clusters: int | None) -> Bools | None:
    """Random ones, since files are often sorted. None if nobody would wait long for all."""
    plan, learned = survey.plan, survey.learned.items()
    texts = [name for name, role in learned if role == "text" and plan.text_encoder != TFIDF]
    has_images = "image" in survey.learned.values() and plan.image_encoder != PIXELS
    if has_images:
        candidates, count = np.arange(len(source)), LEAST_ROWS
    elif texts:
        candidates = np.flatnonzero(~np.all([source.column(name).gaps for name in texts], axis=0))
        count = _texts_to_take(sample_of(source, _MOST_ROWS), texts)
    else:
        return None
    count = max(count, _ROWS_A_CLUSTER * (clusters or 0))
    if len(candidates) < _LEAST_GAIN * count:
        return None
    chosen = np.random.default_rng(0).choice(candidates, count, replace=False)
    return np.isin(np.arange(len(source)), chosen)


def _texts_to_take(sample: Source, names: list[str]) -> int:
    characters = sum(len(text) for name in names for text in sample.column(name).filled_texts())
    return int(np.clip(_CHARACTERS * len(sample) / max(characters, 1), LEAST_ROWS, _MOST_ROWS))
