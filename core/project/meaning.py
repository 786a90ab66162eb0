"""Search by meaning: the rows whose texts lie closest to one that the user types."""

import numpy as np
import pyarrow as pa

from ..data.cells import Cells
from ..data.column import Part
from ..data.features.recipe import role_of
from ..data.source import Source
from ..errors import LinkwiseError
from ..model.encoders import PretrainedEncoders
from ..records import Ints, no_progress
from .state import ProjectState


def closest_rows(state: ProjectState, text: str, count: int) -> Ints:
    """By the cosine of the encoder's vectors. Of a row's several texts, the closest counts.

    A row without a text is never found, nor is any for a text whose words TF-IDF has not seen.
    """
    data = state.store.data()
    if "text" not in map(role_of, data.recipe.steps):
        raise LinkwiseError(
            "This project learns from no text, so it cannot be searched by meaning. "
            'Search by words, or give a column the role "text".'
        )
    query = Source(Cells.of({"text": pa.array([text])}), [Part(1)])
    encoders = PretrainedEncoders(state.store.settings().device, no_progress)
    places = data.verified_recipe(encoders).places()
    steps = [(step, place) for step, place in places if role_of(step) == "text"]
    features, cosines = data.features(), np.full(data.rows, np.nan)
    for step, place in steps:
        (vector,) = step.encode(query, "text", encoders)
        # The features are the unit vectors, centred and scaled. A gap is all zeros.
        scaling, own = data.recipe.scaling[place], features[:, place]
        unscaled = vector / np.where(scaling.weight > 0, scaling.weight, np.inf)
        found = own @ unscaled.astype(np.float32) + scaling.mean @ vector
        cosines = np.fmax(cosines, np.where(own.any(1), found, np.nan))
    rows = np.flatnonzero(~np.isnan(cosines))
    return rows[np.argsort(-cosines[rows], kind="stable")[:count]]
