"""Parts of `guided` that the benchmark can switch off, to show what each adds."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np

from linkwise.core.grouping.view_weights import PRIOR

_IMAGES = ("digits", "usps")
_LARGE = ("mnist", "fashion")
_TABLES = ("pendigits", "segment", "uneven")
_TEXTS = ("injuries", "hwu64")
_MIXED = (*_TEXTS, "letter", "photos")


@dataclass(frozen=True)
class Part:
    name: str  # of what sets it, in `linkwise.core`
    off: object  # the value that removes it
    sets: tuple[str, ...] = (*_IMAGES, *_TABLES)  # that it applies to
    in_pretraining: bool = False


def _all_but_certain(error_rate: float, clusters: int) -> tuple[object, object]:
    return np.full_like(error_rate, 0.9999), np.full_like(error_rate, 0.0001)


PARTS = {
    "edges": Part("model.inputs.COLOUR_SPREAD", 1000.0, _IMAGES, in_pretraining=True),
    "column weights": Part("model.inputs.LEAST_SUPPORT", 1.0, _TABLES, in_pretraining=True),
    "whitening": Part("model.inputs.WHITENING", 0.0, _TABLES, in_pretraining=True),
    "doubt": Part("evidence.reliability.yes_rates", _all_but_certain),
    "balance": Part("grouping.posterior.BALANCES", np.zeros(8)),
    "merge checks": Part("questions.pairs.PATIENCE", np.inf),
    "spreading": Part("model.averaging.ROUNDS", 0, (*_IMAGES, *_TABLES, *_LARGE)),
    "neighbour loss": Part("model.guided.training.NEIGHBOUR_WEIGHT", 0.0),
}


def _without_views(*views: str, sets: tuple[str, ...]) -> Part:
    return Part("grouping.view_weights.PRIOR", PRIOR | dict.fromkeys(views, (0, 1e-4)), sets)


# These are of what rows teach, and the others of what pairs do.
ROW_PARTS = {
    "neighbours": _without_views("neighbours", sets=_MIXED),
    "regions": _without_views("regions", sets=_MIXED),
    "cluster": _without_views("cluster", sets=_MIXED),
    "sizes": _without_views("sizes", sets=_MIXED),
    "features": _without_views("features", sets=(*_MIXED, "overlapping")),
    "columns": _without_views("columns", sets=("letter", "photos", "one-column")),
    "words": _without_views("words", sets=_TEXTS),
    "name's words": _without_views("name's words", sets=_TEXTS),
    "name's meaning": _without_views("name's meaning", sets=_TEXTS),
}


def without(part: str) -> AbstractContextManager[object]:
    if (found := (PARTS | ROW_PARTS).get(part)) is None:
        return nullcontext()
    return patch(f"linkwise.core.{found.name}", found.off)
