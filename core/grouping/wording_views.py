"""The views of what the user has written of each group: its name, description and keywords."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import ndtri, softmax

from ..data.features.words import Words
from ..data.phrases import FILLERS
from ..records import ASIDE, Floats, Ints
from .descriptions import Descriptions, Keywords
from .diffusion import Space
from .examples import Examples
from .members import member_matrix
from .view_weights import priors
from .views import View, spread_of

WORDING_VIEWS = ("name's words", "name's meaning", "name's rows", "keywords", "misfit")
_SAMPLE_ROWS = 2048
_CENTRINGS, _NEAREST = 2, 5
_FITTING_CLUSTERS = 1.5
# Before any answer, a keyword is taken to be right so often, and that counts as so many hits.
_PRIOR_WORTH, _PRIOR_HITS = 0.7, 4


def wording_views(
    space: Space, described: Descriptions, examples: Examples, parts: Ints, is_blurred: bool
) -> list[View]:
    ids = {*examples.ids.tolist()}
    by_words, by_meaning, by_keywords = list[View](), list[View](), list[View]()
    if described.words is not None and ids & described.wordings.keys():
        by_words.append(_name_words(described.words, examples, described))
    if ids & described.name_features.keys():
        by_meaning.append(_name_meaning(examples, described))
    if described.words is not None and described.keywords is not None:
        by_keywords.append(_keywords(described.words, described.keywords, examples))
    if not examples.is_listed.any():
        return [*by_words, *by_meaning, *by_keywords]

    # A codebook has to place rows without any example, so more is made of its wording.
    by_meaning = [_averaged(each, space, examples) for each in by_meaning]
    views = [*map(_standardised, [*by_words, *by_meaning]), *by_keywords]
    if by_meaning and not is_blurred and _follow_the_neighbours(views, examples, space):
        by_names = views
        for _ in range(_CENTRINGS):
            scores = summed_wording([*views, _misfit(views, examples, parts)], examples)
            centred = _name_rows(described.features, examples, softmax(scores, axis=1))
            views = [*by_names, _standardised(_averaged(centred, space, examples))]
    return [*views, _misfit(views, examples, parts)]


def summed_wording(views: Sequence[View], examples: Examples) -> Floats:
    """What the wording alone says, before any answer has weighed it."""
    own = (view for view in views if view.name in WORDING_VIEWS)
    return np.asarray(sum(priors(examples)[view.name][0] * view.scores() for view in own))


def _follow_the_neighbours(views: Sequence[View], examples: Examples, space: Space) -> bool:
    """Whether the names go by the texts' main themes, so that most neighbours get the same one."""
    named = summed_wording(views, examples)[:, :-1].argmax(1)
    return bool(np.mean(named[space.neighbours[:, :_NEAREST]] == named[:, None]) > 0.5)


def _averaged(view: View, space: Space, examples: Examples) -> View:
    scores = space.averaged(view.scores())
    return replace(view, left_out=scores[examples.rows], scores=lambda: scores)


def _standardised(view: View) -> View:
    """Long texts are less like any name than short ones are."""
    scale = 1 / (float(np.sqrt(np.square(view.scores()[:, :-1]).mean())) or 1)
    scores = scale * view.scores()
    by_grams = None if view.by_grams is None else scale * view.by_grams
    by_features = None if view.by_features is None else scale * view.by_features
    return View(view.name, scale * view.left_out, lambda: scores, by_grams, by_features)


def _misfit(views: Sequence[View], examples: Examples, parts: Ints) -> View:
    """The score that a row must beat, to fit a listed group rather than none.

    By chance alone, as many rows beat it as one and a half suggested clusters have.
    """
    spread = summed_wording(views, examples)[:, :-1][:, examples.is_listed].std()
    bar = np.zeros((1, len(examples.ids) + 1), np.float32)
    bar[0, -1] = -spread * ndtri(min(_FITTING_CLUSTERS / len(np.unique(parts)), 0.5))
    return View("misfit", bar.repeat(len(examples), 0), lambda: bar)


def _name_rows(features: Floats, examples: Examples, found: Floats) -> View:
    """A name is a poor likeness of its rows. The centre of the rows that it finds is a better one.

    Those centres go by the texts' main themes, which may lead away from the names.
    """
    lengths = np.linalg.norm(features, axis=1, keepdims=True).clip(min=1e-6)
    centres = features.T @ (found / lengths)
    centres /= np.linalg.norm(centres, axis=0).clip(min=1e-6)
    centres[:, -1] = 0
    scores, weights = features @ centres / lengths, centres / lengths.mean()
    return View("name's rows", scores[examples.rows], lambda: scores, by_features=weights)


def _name_words(words: Words, examples: Examples, described: Descriptions) -> View:
    own = [described.wordings.get(id, []) for id in examples.ids.tolist()]
    places = np.repeat(np.arange(len(own)), [*map(len, own)])
    vectors = Words.of(
        [_without_fillers(phrase) for each in own for phrase in each], words.rarity
    ).vectors()
    summed = member_matrix(places, np.arange(len(own) + 1)) @ vectors
    weights = sparse.csr_array(summed.T).toarray().astype(np.float32)
    weights /= np.sqrt(np.bincount(places, minlength=len(own) + 1).clip(min=1), dtype=np.float32)
    scores = words.scores(weights)
    scores -= scores.mean(0)
    return View("name's words", scores[examples.rows], lambda: scores, by_grams=weights)


def _without_fillers(phrase: str) -> str:
    return " ".join(word for word in phrase.split() if word.lower() not in FILLERS) or phrase


def _name_meaning(examples: Examples, described: Descriptions) -> View:
    features, names = described.features, described.name_features
    weights = np.zeros((features.shape[1], len(examples.ids) + 1), np.float32)
    for place, id in enumerate(examples.ids.tolist()):
        if id in names:
            weights[:, place] = names[id] / (np.linalg.norm(names[id]) or 1)
    weights /= spread_of(features[:_SAMPLE_ROWS, weights.any(1)])
    scores = features @ weights
    return View("name's meaning", scores[examples.rows], lambda: scores, by_features=weights)


def _keywords(words: Words, keywords: Keywords, examples: Examples) -> View:
    """A keyword speaks for its own group at first, and then for those that its hits are put in."""
    hits, marks = keywords.hits, examples.marks
    heard = hits[examples.rows].toarray() * examples.worth[:, None]
    own = keywords.groups[:, None] == np.append(examples.ids, ASIDE)
    votes, totals = heard.T @ marks + _PRIOR_WORTH * _PRIOR_HITS * own, heard.sum(0) + _PRIOR_HITS
    shares = np.asarray(votes / totals[:, None], np.float32)
    scores = np.minimum(hits @ shares, 1)
    without_own = (heard > 0) / (totals - heard)
    left_out = without_own @ votes - marks * np.sum(without_own * heard, axis=1, keepdims=True)
    # The network cannot search, so it gets each keyword's letters, scaled to make a hit 1.
    grams = Words.of(keywords.words, words.rarity).vectors()
    of_hits = ((hits.T @ words.counts) @ words.grams * grams).sum(1)
    scales = np.divide(hits.sum(0), of_hits, np.zeros(len(shares), np.float32), where=of_hits > 0)
    by_grams = np.asarray(grams.T @ (scales[:, None] * shares), np.float32)
    return View("keywords", np.minimum(left_out, 1), lambda: scores, by_grams)
