"""Texts by their words, weighted by TF-IDF. It needs no download."""

import unicodedata
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import numpy as np
from scipy import sparse

from ...errors import LinkwiseError
from ...records import Floats
from ..source import Source
from .emoji_names import spelled_out
from .reduction import fit_axes, project
from .step import Encoders

_MOST_TERMS = 20_000
_FITTED_BYTES = 50 * 10**6
_BLOCK_TEXTS = 4096
UNSPACED = r"\u3040-\u30ff\u4e00-\u9fff"  # Chinese and Japanese, where each character is a term
VOWEL_SIGNS = r"\u0900-\u0e7f"  # those of India's scripts are no letters to `\w`
_TERM = rf"[{UNSPACED}]|(?:[^\W{UNSPACED}]|[{VOWEL_SIGNS}]){{2,}}"


@dataclass(frozen=True)
class Terms:
    column: str
    terms: list[str]
    rarity: Floats
    axes: Floats

    @classmethod
    def fit(cls, source: Source, name: str) -> Self:
        column = source.column(name)
        every = 1 + column.cells.nbytes // _FITTED_BYTES
        texts = [*map(normalised, islice(column.filled_texts(), None, None, every))]
        counter = term_counter(min_df=2 if len(texts) > 100 else 1, max_features=_MOST_TERMS)
        try:
            counts = sparse.csr_array(counter.fit_transform(texts))
        except ValueError:
            raise LinkwiseError(
                f'Column "{name}" has no words that recur. Give it another role or encoder.'
            ) from None
        rarity = np.log((1 + len(texts)) / (counts > 0).sum(0)).astype(np.float32)
        terms = counter.get_feature_names_out().tolist()
        return cls(name, terms, rarity, fit_axes(_weighted(counts, rarity)))

    @property
    def width(self) -> int:
        return int(self.axes.shape[1])

    def encode(self, source: Source, name: str, encoders: Encoders) -> Floats:
        column, counter = source.column(name), term_counter(vocabulary=self.terms)
        rows, texts = np.flatnonzero(~column.gaps), map(normalised, column.filled_texts())
        vectors = np.full((len(source), self.width), np.nan, np.float32)
        for start in range(0, len(rows), _BLOCK_TEXTS):
            encoders.progress("Counting the words", start / len(rows))
            counts = sparse.csr_array(counter.transform(islice(texts, _BLOCK_TEXTS)))
            block = project(_weighted(counts, self.rarity), self.axes)
            vectors[rows[start : start + _BLOCK_TEXTS]] = block
        return vectors


def normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", spelled_out(text))


def term_counter(**settings: Any) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer  # slow to import

    return CountVectorizer(token_pattern=_TERM, dtype=np.float32, **settings)


def _weighted(counts: sparse.csr_array, rarity: Floats) -> sparse.csr_array:
    from sklearn.preprocessing import normalize

    return sparse.csr_array(normalize(counts.log1p() * rarity))
