"""Gathers what a refinement knows of a project's rows: features, words and the groups' names."""

from functools import lru_cache

import numpy as np

from ..data.features.pretrained import Pretrained
from ..data.features.step import Encoders
from ..data.features.words import Words, row_texts
from ..errors import LinkwiseError
from ..evidence.work import Work
from ..grouping.descriptions import Descriptions
from ..records import Floats, Progress, Settings, no_progress
from ..store.data_files import DataFiles
from .dask.encoders import DistributedEncoders

# Of the features that were last refined, by their id.
_words: dict[str, Words] = {}


def describe(
    data: DataFiles, work: Work, settings: Settings, is_blurred: bool, progress: Progress
) -> Descriptions:
    """Texts are read only once there is an example to learn from."""
    features = data.features().reshape(-1, *data.recipe.shape)
    has_examples = len(work.assigned) or (is_blurred and len(work.answers))
    if settings.method != "guided" or not has_examples or not data.recipe.text_columns:
        return Descriptions(features)
    progress("Reading the words and names", 0)
    if data.features_id not in _words:
        _words.clear()
        _words[data.features_id] = Words.of(row_texts(data.source, data.recipe.text_columns))
    names = {each.id: each.name for each in work.groups if each.name and not each.is_other}
    encoders = DistributedEncoders(settings.device, no_progress)
    return Descriptions(features, _words[data.features_id], _name_features(data, names, encoders))


def _name_features(data: DataFiles, names: dict[int, str], encoders: Encoders) -> dict[int, Floats]:
    scaling = data.recipe.scaling
    features = np.zeros((len(names), len(scaling.mean)), np.float32)
    for step, place in data.recipe.places():
        if names and isinstance(step, Pretrained) and step.role == "text":
            known = _vectors_by_name(data.features_id, step.key)
            if new := sorted({*names.values()} - known.keys()):
                known.update(zip(new, _encoded(step, new, encoders), strict=True))
            vectors = np.array([known[name] for name in names.values()])
            scaling[place].apply(vectors, features[:, place])
    return {id: own for id, own in zip(names, features, strict=True) if own.any()}


def _encoded(step: Pretrained, names: list[str], encoders: Encoders) -> Floats:
    """A project can be refined where its encoder is lacking. Names then count by their words."""
    try:
        return step.encode_texts(names, len(names), encoders)
    except LinkwiseError:
        return np.full((len(names), step.width), np.nan, np.float32)


@lru_cache(8)
def _vectors_by_name(features_id: str, step_key: str) -> dict[str, Floats]:
    """To be filled, so that each name is encoded once."""
    return {}
