"""The words of a row's texts that spoke for its group: those that were learned, and keywords."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from ..caching import last_result
from ..data.features.terms import normalised, term_counter
from ..data.features.words import Words, row_texts
from ..data.phrases import FILLERS
from ..data.search.excerpts import Span, marked_pieces, spans_of
from ..data.search.keywords import matching_keywords, parse_keywords
from ..data.search.matching import matching
from ..data.search.query import Clause
from ..records import Arrays, section
from ..store.data_files import DataFiles

_MOST_WORDS = 5
_LEAST_SHARE = 1 / 3  # of what the most telling word adds
_LEAST_GAIN = 0.25  # to the log of the group's odds. Any less is mostly noise.


def telling_words(network: Arrays, text: str, group: int) -> set[str]:
    """Those of the text that raise this group's score the most, above the other groups'.

    A version keeps these weights as its `Hints`, whose module would load PyTorch.
    """
    hints = section(network, "hints")
    if not hints or group not in hints["ids"]:
        return set()
    weights = hints["by_grams"].astype(np.float32)
    lead = weights[:, hints["ids"].tolist().index(group)] - weights.mean(1)
    words = Words.of([text], hints["rarity"])
    gains = words.counts.toarray()[0] * (words.grams[:, hints["grams"]] @ lead)
    gains[[word in FILLERS for word in words.vocabulary]] = 0
    least = max(_LEAST_SHARE * gains.max(), _LEAST_GAIN)
    return {words.vocabulary[at] for at in np.argsort(-gains)[:_MOST_WORDS] if gains[at] >= least}


def keywords_met(keywords: str, text: str) -> list[Clause]:
    """The clauses of those keywords that find this text."""
    table = pa.table({"text": [text]})
    met = (clauses for clauses in parse_keywords(keywords) if matching(table, clauses)[0])
    return [clause for clauses in met for clause in clauses]


def keyword_hits(data: DataFiles, keywords: str) -> int:
    """How many rows they find."""
    return int(matching_keywords(_learned_texts(data), keywords).sum())


def marked_texts(
    texts: Mapping[str, str], words: set[str], clauses: Sequence[Clause]
) -> dict[str, list[str]]:
    """Each text that has any of those, in pieces that are by turns plain and marked."""
    spans = {
        name: [*_places(words, text), *spans_of(text, clauses)] for name, text in texts.items()
    }
    return {name: marked_pieces(texts[name], own) for name, own in spans.items() if own}


@last_result
def _learned_texts(data: DataFiles) -> pa.Table:
    texts = row_texts(data.source, data.recipe.text_columns)
    return pa.table({"text": pa.array(texts, pa.large_string())})


def _places(words: set[str], text: str) -> list[Span]:
    terms = re.finditer(term_counter().token_pattern, text) if words else ()
    return [term.span() for term in terms if normalised(term[0]).lower() in words]
