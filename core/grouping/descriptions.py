"""What the views can go by, beside the reduced features and their neighbour graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy import sparse

from ..data.features.words import Words
from ..records import Floats, Ints

_COLUMNS = 256


@dataclass(frozen=True, eq=False)
class Keywords:
    hits: sparse.csr_array  # (rows, keywords)
    groups: Ints  # the id that each is for
    words: list[str]  # those that each looks for


@dataclass(frozen=True, eq=False)
class Descriptions:
    features: Floats  # a vector or an image for each row
    words: Words | None = None
    # By a group's id: its name and description, as texts and as the features of such rows would be.
    wordings: Mapping[int, list[str]] = field(default_factory=dict)
    name_features: Mapping[int, Floats] = field(default_factory=dict)
    keywords: Keywords | None = None

    @property
    def is_table(self) -> bool:
        """Whether a single feature may be what the user goes by."""
        return self.words is None and self.features.ndim == 2 and self.features[0].size <= _COLUMNS

    def __getitem__(self, rows: Ints) -> Self:
        words = self.words and self.words[rows]
        keywords = self.keywords and replace(self.keywords, hits=self.keywords.hits[rows])
        return replace(self, features=self.features[rows], words=words, keywords=keywords)

    def without_features(self) -> Self:
        return replace(self, features=np.empty(0))
