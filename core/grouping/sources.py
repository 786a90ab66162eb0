"""What each group was learned from, in a form that a version keeps and the app puts in words."""

from typing import NamedTuple

import numpy as np

from ..data.features.recipe import json_array, json_value
from ..records import Arrays, Clustering, Floats
from .chances import Chances
from .descriptions import Descriptions
from .views import column_weights

_TOLD = 5  # words or columns
_LEAST_SHARE = 0.15  # of all that the views say for a group, for one of them to be named
_NOT_OF_ROWS = ("sizes", "misfit", "unreached", "none")


class Sources(NamedTuple):
    examples: int
    views: list[str]  # that speak for the group, the strongest first
    words: list[str]
    features: list[int]  # that tell the groups apart, the most telling first


def source_arrays(chances: Chances, described: Descriptions) -> Arrays:
    """Each group's `Sources`."""
    examples, weights = chances.examples, chances.weights.weights
    views = [view for view in chances.views if view.name not in _NOT_OF_ROWS]
    marks = examples.marks[:, :-1]
    sizes = marks.sum(0)
    leads = np.array([weights[v.name] * _lead(v.left_out[:, :-1], marks) for v in views]).clip(
        min=0
    )
    words: list[list[str]] = [[] for _ in sizes]
    if described.words is not None and (by_grams := chances.linear_weights()[0]) is not None:
        words = described.words.telling(by_grams - by_grams.mean(1, keepdims=True), _TOLD)
    features = []
    if described.is_table and len(sizes) > 1:
        telling = column_weights(described.features, examples)
        features = [
            e for e in np.argsort(-telling)[:_TOLD].tolist() if 3 * telling[e] > telling.max()
        ]
    given = np.bincount(examples.places, examples.worth > 0, len(sizes)).astype(int).tolist()
    found = []
    for place, lead in enumerate(leads.T):
        strong = [
            views[at].name for at in np.argsort(-lead) if lead[at] > _LEAST_SHARE * lead.sum()
        ]
        found.append(Sources(given[place], strong, words[place], features))
    return {"json": json_array(found), "ids": examples.ids}


def sources_of(clustering: Clustering) -> dict[int, Sources]:
    """By id, for the groups that have examples."""
    saved = clustering.grouping or {}
    if "sources.json" not in saved:
        return {}
    found = (Sources(*each) for each in json_value(saved["sources.json"]))
    return dict(zip(saved["sources.ids"].tolist(), found, strict=True))


def _lead(scores: Floats, marks: Floats) -> Floats:
    """For each group, by how much its own examples score higher for it than all examples do."""
    return np.asarray(
        (scores * marks).sum(0) / marks.sum(0).clip(min=1) - scores.sum(0) / max(len(scores), 1)
    )
