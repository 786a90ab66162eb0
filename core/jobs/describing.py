"""Gathers what a refinement knows of a project's rows: features, words and the groups' wording."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
from scipy import sparse

from ..data.features.pretrained import Pretrained
from ..data.features.step import Encoders
from ..data.features.words import Words, row_texts
from ..data.search.keywords import parse_keywords, words_sought
from ..data.search.matching import matching
from ..data.search.query import Clause
from ..errors import LinkwiseError
from ..evidence.groups import Wording
from ..evidence.work import Work
from ..grouping.descriptions import Descriptions, Keywords
from ..records import Floats, Ints, Progress, Settings, no_progress
from ..store.data_files import DataFiles
from .dask.encoders import DistributedEncoders


@dataclass
class _Texts:
    """Those of the features that were last refined, with all that was worked out from them."""

    features_id: str
    texts: pa.Table
    hits: dict[tuple[Clause, ...], Ints] = field(default_factory=dict)
    vectors: dict[tuple[str, str], Floats] = field(default_factory=dict)  # by step and phrase

    @classmethod
    def of(cls, data: DataFiles) -> Self:
        texts = pa.array(row_texts(data.source, data.recipe.text_columns), pa.large_string())
        return cls(data.features_id, pa.table({"text": texts}))

    @cached_property
    def words(self) -> Words:
        return Words.of(self.texts["text"].to_pylist())

    def rows_meeting(self, clauses: tuple[Clause, ...]) -> Ints:
        if clauses not in self.hits:
            self.hits[clauses] = np.flatnonzero(matching(self.texts, clauses))
        return self.hits[clauses]

    def encoded(self, step: Pretrained, phrases: list[str], encoders: Encoders) -> Floats:
        """A project can be refined without its encoder. Names then count by their words."""
        if new := sorted({each for each in phrases if (step.key, each) not in self.vectors}):
            try:
                vectors = step.encode_texts(new, len(new), encoders)
            except LinkwiseError:
                vectors = np.full((len(new), step.width), np.nan, np.float32)
            self.vectors.update(zip(((step.key, each) for each in new), vectors, strict=True))
        return np.array([self.vectors[step.key, each] for each in phrases])


_last: list[_Texts] = []


def describe(
    data: DataFiles, work: Work, settings: Settings, is_blurred: bool, progress: Progress
) -> Descriptions:
    """Texts are read only once there is an example or a codebook to learn from."""
    features = data.features().reshape(-1, *data.recipe.shape)
    has_examples = len(work.assigned) or (is_blurred and len(work.answers))
    is_taught = has_examples or work.groups.digest
    if settings.method != "guided" or not is_taught or not data.recipe.text_columns:
        return Descriptions(features)
    progress("Reading the words and names", 0)
    texts = next((each for each in _last if each.features_id == data.features_id), None)
    texts = texts or _Texts.of(data)
    _last[:] = [texts]
    wordings = work.groups.wordings
    phrases = {id: own for id, wording in wordings.items() if (own := _phrases(wording))}
    encoders = DistributedEncoders(settings.device, no_progress)
    name_features = _name_features(data, texts, phrases, encoders)
    return Descriptions(features, texts.words, phrases, name_features, _keywords(texts, wordings))


def _phrases(wording: Wording) -> list[str]:
    """A name such as "card_lost" is read as its words."""
    names = [name.replace("_", " ") for name in wording.names]
    return [*names, *filter(None, [wording.description])]


def _name_features(
    data: DataFiles, texts: _Texts, phrases: dict[int, list[str]], encoders: Encoders
) -> dict[int, Floats]:
    """The mean of each group's phrases."""
    scaling, every = data.recipe.scaling, [each for own in phrases.values() for each in own]
    features = np.zeros((len(every), len(scaling.mean)), np.float32)
    for step, place in data.recipe.places():
        if every and isinstance(step, Pretrained) and step.role == "text":
            scaling[place].apply(texts.encoded(step, every, encoders), features[:, place])
    ends = np.cumsum([len(own) for own in phrases.values()], dtype=int)
    parts = zip(phrases, np.split(features, ends), strict=False)
    return {id: own.mean(0) for id, own in parts if own.any()}


def _keywords(texts: _Texts, wordings: dict[int, Wording]) -> Keywords | None:
    found = [
        (id, texts.rows_meeting(tuple(clauses)), words_sought(clauses))
        for id, wording in wordings.items()
        for clauses in parse_keywords(wording.keywords)
    ]
    if not found:
        return None
    groups, hits, words = zip(*found, strict=True)
    ends, rows = np.cumsum([0, *map(len, hits)]), np.concatenate(hits)
    shape = len(texts.texts), len(found)
    table = sparse.csc_array((np.ones(len(rows), np.float32), rows, ends), shape)
    return Keywords(table.tocsr(), np.array(groups), [*words])
