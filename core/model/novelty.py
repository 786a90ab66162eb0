"""Fits what a saved model needs to tell unusual rows, and to propose new groups."""

import numpy as np

from ..grouping.new_groups import MOST_KNOWN
from ..grouping.stand_ins import StandIns
from ..grouping.unusual_rows import UsualRows, known_sample
from ..records import Arrays, Bools, Floats, prefixed
from .devices import CPU
from .forward import reduced
from .inputs import fit_reduced_inputs, sample_rows
from .prediction import compared
from .row_graph import COMPONENTS

_STAND_IN_COMPONENTS = 192  # more than the network's, since new groups lie along minor ones


def fit_usual_rows(features: Floats, is_known: Bools) -> Arrays:
    """With the way to reduce images, which are compared as the inbox has them: by their edges."""
    inputs: Arrays = {}
    if features.ndim > 2:
        inputs = fit_reduced_inputs(features, COMPONENTS, CPU, np.random.default_rng(0))
    sample = features[known_sample(is_known, COMPONENTS if inputs else features.shape[1])]
    return {**inputs, **vars(UsualRows.fit(compared(inputs, sample)))}


def fit_stand_ins(features: Floats) -> Arrays:
    """With the `inputs` that take new rows into the same space."""
    rng = np.random.default_rng(0)
    sample = features[sample_rows(features, MOST_KNOWN, rng)]
    inputs = fit_reduced_inputs(sample, _STAND_IN_COMPONENTS, CPU, rng)
    stand_ins = StandIns.fit(reduced(inputs, sample))
    return {**prefixed("inputs", inputs), **prefixed("stand_ins", vars(stand_ins))}
