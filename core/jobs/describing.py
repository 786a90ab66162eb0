"""Gathers what a refinement knows of a project's rows: features, words and the groups' names."""

from contextlib import suppress
from functools import lru_cache

import numpy as np

from ..data.features.pretrained import Pretrained
from ..data.features.words import Words, row_texts
from ..errors import LinkwiseError
from ..evidence.work import Work
from ..grouping.descriptions import Descriptions
from ..records import Floats, Progress, Settings
from ..store.data_files import DataFiles
from .dask.encoders import DistributedEncoders

# Of the features that were last refined, by their id.
_words: dict[str, Words] = {}


def describe(data: DataFiles, work: Work, settings: Settings, progress: Progress) -> Descriptions:
    """Texts are read only once there is something to learn from them."""
    features = data.features().reshape(-1, *data.recipe.shape)
    is_taught = settings.method == "guided" and len(work.answers) + len(work.assigned) > 0
    if not is_taught or not data.recipe.text_columns:
        return Descriptions(features)
    if data.features_id not in _words:
        progress("Counting the words", 0)
        _words.clear()
        _words[data.features_id] = Words.of(row_texts(data.source, data.recipe.text_columns))
    names = {each.id: each.name for each in work.groups if each.name and not each.is_other}
    encoders = DistributedEncoders(settings.device, progress)
    return Descriptions(features, _words[data.features_id], _name_features(data, names, encoders))


def _name_features(
    data: DataFiles, names: dict[int, str], encoders: DistributedEncoders
) -> dict[int, Floats]:
    """Where the encoder is not on this machine, a name counts by its words alone."""
    scaling = data.recipe.scaling
    features = np.zeros((len(names), len(scaling.mean)), np.float32)
    for step, place in data.recipe.places():
        if names and isinstance(step, Pretrained) and step.role == "text":
            known = _vectors_by_name(data.features_id, step.key)
            with suppress(LinkwiseError):
                if new := [*{*names.values()} - known.keys()]:
                    known.update(zip(new, step.encode_texts(new, len(new), encoders), strict=True))
                vectors = np.array([known[name] for name in names.values()])
                scaling[place].apply(vectors, features[:, place])
    return {id: own for id, own in zip(names, features, strict=True) if own.any()}


@lru_cache(8)
def _vectors_by_name(features_id: str, step_key: str) -> dict[str, Floats]:
    """To be filled, so that each name is encoded once."""
    return {}
