"""Copies of a row are one point, and stay in one group unless the user parts them."""

import numpy as np

from ..records import ASIDE, Ints
from .outset import Outset
from .revision import with_majorities_kept, with_verdicts_kept


def with_copies_following(labels: Ints, originals: Ints, outset: Outset) -> Ints:
    """A copy that the user has not spoken of joins the last one that they have, or the first.

    It stays if it is with any that they have spoken of.
    """
    placements, answers = outset.placements, outset.answers
    said_at = placements.pinned.event * placements.assigned
    for ends in (answers.a, answers.b):
        np.maximum.at(said_at, ends, answers.ids + 1)
    said = np.flatnonzero(said_at)
    said = said[np.argsort(said_at[said], kind="stable")]
    leaders = np.arange(len(labels))
    leaders[originals[said]] = said
    leaders = leaders[originals]

    places = originals * (labels.max() + 2) + labels - ASIDE
    is_placed = placements.settled | placements.is_pinned | (placements.claimed.event > 0)
    follows = ~np.isin(places, places[said]) & ~placements.settled & ~placements.is_pinned
    follows &= ~placements.settled[leaders] & (
        (said_at[leaders] > 0) | ~is_placed[leaders] & ~is_placed
    )
    if not follows.any():
        return labels
    moved = np.where(follows, labels[leaders], labels)
    return with_verdicts_kept(with_majorities_kept(labels, moved, outset.held, outset), outset)
