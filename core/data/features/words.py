"""Texts by the runs of letters in their words, so that "knees" and "kneecap" are like "knee".

An encoder sums a text up by its main theme. The user may group by a single word of it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from ...records import Floats, Ints
from ..source import Source
from .terms import normalised, term_counter

GRAMS = 2**16  # the runs of letters are hashed into so many, so a model holds no word
_LETTERS = (4, 5)


@dataclass(frozen=True, eq=False)
class Words:
    """A row's vector is `counts @ grams`. That product is large, and never formed for all rows."""

    counts: sparse.csr_array  # (rows, vocabulary), scaled to give vectors of about unit length
    grams: sparse.csr_array  # (vocabulary, `GRAMS`), weighted by their rarity
    vocabulary: Sequence[str]
    rarity: Floats

    @classmethod
    def of(cls, texts: Iterable[str], rarity: Floats | None = None) -> Self:
        """New texts take the `rarity` of those that were learned from."""
        from sklearn.feature_extraction.text import HashingVectorizer  # slow to import

        counter = term_counter(binary=True)
        # The last text is there so that the vocabulary is never empty.
        counts = sparse.csr_array(counter.fit_transform([*map(normalised, texts), "none"])[:-1])
        vocabulary = counter.get_feature_names_out().tolist()
        hasher = HashingVectorizer(
            analyzer="char_wb",
            ngram_range=_LETTERS,
            n_features=GRAMS,
            alternate_sign=False,
            norm=None,
            dtype=np.float32,
        )
        grams = sparse.csr_array(hasher.transform(vocabulary))
        if rarity is None:
            uses = np.minimum(counts.sum(0) @ grams, counts.shape[0])
            inverse = 1 + np.log((1 + counts.shape[0]) / (1 + uses))
            rarity = np.asarray(np.sqrt(inverse) * (uses > 1), np.float16)
        # A long word has more runs, and should not weigh more for that.
        grams = sparse.csr_array(grams / np.sqrt(grams.sum(1))[:, None] * rarity.astype(np.float32))
        lengths = np.sqrt(counts @ grams.power(2).sum(1))
        return cls(
            sparse.csr_array(counts / lengths.clip(min=1)[:, None]), grams, vocabulary, rarity
        )

    def __getitem__(self, rows: Ints) -> Self:
        return replace(self, counts=self.counts[rows])

    def vectors(self) -> sparse.csr_array:
        return self.counts @ self.grams

    def scores(self, weights: Floats) -> Floats:
        """`vectors() @ weights`."""
        return np.asarray(self.counts @ (self.grams @ weights))

    def telling(self, weights: Floats, count: int) -> list[list[str]]:
        """For each column of `weights`, the words that add the most to it over all rows."""
        gains = (self.grams @ weights) * np.log(self.counts.count_nonzero(0).clip(min=1))[:, None]
        best = np.argsort(-gains, axis=0)[:count].T
        return [
            [self.vocabulary[word] for word in words if 3 * own[word] > max(own[words[0]], 0)]
            for words, own in zip(best, gains.T, strict=True)
        ]


def row_texts(source: Source, columns: Sequence[str], rows: Ints | None = None) -> list[str]:
    """Each row's texts as they are learned from, joined. It is empty without `columns`."""
    rows = np.arange(len(source)) if rows is None else rows
    texts = [source.column(name).texts_of(rows) for name in columns]
    return [*map(" ".join, zip(*texts, strict=True))]
