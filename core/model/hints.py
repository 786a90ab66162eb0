"""What a text's words and the groups' names say of each group, as further inputs to the network.

The reduced features keep a text's main theme, and may lack the one word that the user groups by.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from ..data.features.words import GRAMS, Words
from ..grouping.chances import Chances
from ..grouping.descriptions import Descriptions
from ..records import Arrays, Floats, Ints, section

_KEPT_GRAMS = 8192
# The reduced features are about 8 long together, and a hint should weigh as much.
_LENGTH = 8.0
_LOUDNESS = 3.0  # of a listed group's first weights, beside those of the features


@dataclass(frozen=True)
class Hints:
    ids: Ints  # of the groups, with one input each
    rarity: Floats  # as in `Words`
    grams: Ints  # those that tell the most
    by_grams: Floats  # (grams, ids)
    by_features: Floats  # (features, ids), or empty

    @classmethod
    def of(cls, chances: Chances | None, described: Descriptions) -> Self | None:
        if chances is None or described.words is None:
            return None
        by_grams, by_features = chances.linear_weights()
        assert by_grams is not None
        telling = np.ptp(by_grams, axis=1) * (described.words.rarity > 0)
        grams = np.argsort(-telling)[: min(_KEPT_GRAMS, np.count_nonzero(telling))]
        kept = (
            by_grams[grams].astype(np.float16),
            by_grams[:0] if by_features is None else by_features,
        )
        return cls(chances.examples.ids, described.words.rarity, grams, *kept)

    @classmethod
    def load(cls, network: Arrays) -> Self | None:
        return cls(**saved) if (saved := section(network, "hints")) else None

    def inputs(self, features: Floats, words: Words) -> Floats:
        weights = np.zeros((GRAMS, len(self.ids)), np.float32)
        weights[self.grams] = self.by_grams
        scores = words.scores(weights)
        if len(self.by_features):
            scores += features @ self.by_features
        return np.asarray(_LENGTH * softmax(scores, axis=1), np.float32)


def encoder_for(hints: Hints | None, network: Arrays, width: int, listed: Ints) -> Arrays:
    """That network's, for `width` reduced features and these hints.

    A new hint starts unheard, so that the map stays still. But that of a `listed` group must be
    heard at once, or the network would learn the codebook's rows by heart instead.
    """
    encoder, earlier = section(network, "encoder"), Hints.load(network)
    first = encoder["weights.0"]
    further = np.zeros((len(first), len(hints.ids) if hints else 0), np.float32)
    if hints:
        noise = np.random.default_rng(0).normal(size=further.shape).astype(np.float32)
        further = _LOUDNESS * first[:, :width].std() * noise * np.isin(hints.ids, listed)
    if hints and earlier:
        _, now, then = np.intersect1d(hints.ids, earlier.ids, return_indices=True)
        further[:, now] = first[:, width + then]
    return {**encoder, "weights.0": np.c_[first[:, :width], further]}
