"""The views of what the user has written of each group: its name, description and keywords."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from ..data.features.words import Words
from ..records import Floats
from .descriptions import Descriptions, Keywords
from .examples import Examples
from .members import member_matrix
from .views import View, spread_of

_SAMPLE_ROWS = 2048
# Before any answer, a keyword is taken to be right so often, and that counts as so many hits.
_PRIOR_WORTH, _PRIOR_HITS = 0.7, 2


def wording_views(described: Descriptions, examples: Examples) -> Iterator[View]:
    ids = {*examples.ids.tolist()}
    if described.words is not None and ids & described.wordings.keys():
        yield _name_words(described.words, examples, described)
    if ids & described.name_features.keys():
        yield _name_meaning(examples, described)
    if described.keywords is not None:
        yield _keywords(described.keywords, examples)


def _name_words(words: Words, examples: Examples, described: Descriptions) -> View:
    own = [described.wordings.get(id, []) for id in examples.ids.tolist()]
    places = np.repeat(np.arange(len(own)), [*map(len, own)])
    vectors = Words.of([phrase for each in own for phrase in each], words.rarity).vectors()
    summed = member_matrix(places, np.arange(len(own) + 1)) @ vectors
    weights = sparse.csr_array(summed.T).toarray().astype(np.float32)
    weights /= np.sqrt(np.bincount(places, minlength=len(own) + 1).clip(min=1), dtype=np.float32)
    scores = words.scores(weights)
    scores -= scores.mean(0)
    return View("name's words", scores[examples.rows], lambda: scores, by_grams=weights)


def _name_meaning(examples: Examples, described: Descriptions) -> View:
    features, names = described.features, described.name_features
    weights = np.zeros((features.shape[1], len(examples.ids) + 1), np.float32)
    for place, id in enumerate(examples.ids.tolist()):
        if id in names:
            weights[:, place] = names[id] / (np.linalg.norm(names[id]) or 1)
    weights /= spread_of(features[:_SAMPLE_ROWS, weights.any(1)])
    scores = features @ weights
    return View("name's meaning", scores[examples.rows], lambda: scores, by_features=weights)


def _keywords(keywords: Keywords, examples: Examples) -> View:
    """A row goes by its worthiest keyword: the share of its hits that answers bear out."""
    is_known = np.isin(keywords.groups, examples.ids)
    hits, places = keywords.hits[:, is_known], examples.ids.searchsorted(keywords.groups[is_known])
    heard = hits[examples.rows].toarray() * examples.worth[:, None]
    right = heard * (examples.places[:, None] == places)

    def worth(right: Floats, heard: Floats) -> Floats:
        return np.asarray((right + _PRIOR_WORTH * _PRIOR_HITS) / (heard + _PRIOR_HITS))

    def best(weighed: sparse.coo_array) -> Floats:
        scores = np.zeros((weighed.shape[0], len(examples.ids) + 1), np.float32)
        np.maximum.at(scores, (weighed.row, places[weighed.col]), weighed.data)
        return scores

    of_others = worth(right.sum(0) - right, heard.sum(0) - heard)
    left_out = best(sparse.coo_array(hits[examples.rows] * of_others))
    scores = best(sparse.coo_array(hits * worth(right.sum(0), heard.sum(0))))
    return View("keywords", left_out, lambda: scores)
