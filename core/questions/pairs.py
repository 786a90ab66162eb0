"""Chooses the pairs whose answers are expected to settle the most rows.

A pair of regions is worth asking about if the sampler's groupings disagree on it, and if those that
join the two also differ from the rest in many other rows. Its worth is the variance, over all rows'
groups, that its answer would explain.
"""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import expit

from ..evidence.placements import Placements
from ..evidence.reliability import yes_rates
from ..grouping.consensus import Consensus, align
from ..grouping.members import member_matrix
from ..grouping.nearest import smallest
from ..grouping.posterior import CHAINS, Chains
from ..grouping.regions import Regions
from ..records import Answers, Floats, Ints, Question, RowPair, person_code
from .reasons import rows_at_stake
from .row_picker import RowPicker

_SWEEPS = 8
_KEPT = 5
_MANY_GROUPS = 40
_MOST_RIVALS = 64  # the nearest groups that one is checked against
# Among regions that are about as sure, those with fresh rows stand for their group.
_SURENESS_A_USE = 0.02
# The odds that two nearest groups are one, before any answer about them.
MERGE_ODDS = 0.05
# The odds grow to that over this many answers a group: the first answers go to known doubts.
PATIENCE = 10

_Ranked = tuple[float, Question]  # with its worth first


def ranked_pairs(
    chains: Chains,
    answers: Answers,
    placements: Placements,
    asked: set[RowPair],
    person: str | None = None,
    in_hand: Iterable[RowPair] = (),
) -> Iterator[_Ranked]:
    """The pairs that are not in `asked`, the most useful first.

    Regions of the pairs that others have `in_hand` are asked about less, as after an "unsure".
    """
    answers = answers[~answers.overruled_by(placements.work.fixes)]
    pending = Answers.of((0, a, b, "unsure") for a, b in in_hand)
    picker = RowPicker(chains.regions, answers + pending, asked, placements, person_code(person))
    decided = placements.usable(answers)
    if chains.count > _MANY_GROUPS:  # each chain is slower then, and has more doubts to show
        chains = replace(chains, links=chains.links[: CHAINS // 2])
    drawn = chains.run(decided, np.ones(_SWEEPS), _KEPT, len(answers))[1]
    consensus = align(drawn, chains.regions.share, chains.groups)
    sources = (
        _doubts(chains, drawn, consensus, picker),
        _merge_checks(chains, decided, consensus, picker),
    )
    yield from heapq.merge(*sources, key=lambda ranked: -ranked[0])
    yield from ((0.0, question) for question in _remaining(picker))


def _doubts(
    chains: Chains, drawn: Ints, consensus: Consensus, picker: RowPicker
) -> Iterator[_Ranked]:
    """Pairs on which the `(draws, regions)` groupings disagree, the most useful first.

    `swing` is `(draws, candidates)`: whether a draw joins a candidate's regions, less the mean.
    `swingᵀ · likeness · swing` is then the squared covariance of that verdict with every region's
    group, summed by rows. Divided by `noise`, the variance of a fallible person's answer, it is
    what a linear regression on the answer would explain.
    """
    regions = chains.regions
    a, b = _candidates(regions, consensus, picker.least_uses())
    joined = (drawn[:, a] == drawn[:, b]).astype(np.float32)
    chance = joined.mean(0)
    doubtful = (chance > 0) & (chance < 1)
    a, b, chance = a[doubtful], b[doubtful], chance[doubtful]
    swing = joined[:, doubtful] - chance
    if_joined, if_apart = yes_rates(chains.reliability.overall, chains.count)
    yes = chance * if_joined + (1 - chance) * if_apart
    noise = yes * (1 - yes) / (if_joined - if_apart) ** 2

    likeness = _likeness(consensus, regions.share)
    explained = likeness @ swing
    interest = picker.interest(a, b)
    for _ in range(len(a)):
        worth = np.where(interest > 0, interest * (explained * swing).sum(0) / noise, -np.inf)
        best = int(worth.argmax())
        interest[best] = 0
        ends = int(a[best]), int(b[best])
        if (pair := picker.pick(*ends)) is None:
            continue
        rows = _rows_that_hinge(regions, consensus, drawn[:, ends[0]] == drawn[:, ends[1]])
        question = Question(*pair, rows, _reason(rows, picker.answered(*ends)))
        yield float(worth[best]) / len(drawn) ** 2, question
        # Count this answer as given, so that the next question is about something else.
        overlap = swing[:, best] @ swing / (np.square(swing[:, best]).sum() or 1)
        swing -= np.outer(swing[:, best], overlap)
        explained -= np.outer(explained[:, best], overlap)


def _merge_checks(
    chains: Chains, answers: Answers, consensus: Consensus, picker: RowPicker
) -> Iterator[_Ranked]:
    """One pair for each two groups, since two that lie far apart may still be one.

    Where the prior is sure and wrong, no drawn grouping shows it, and `_doubts` would never ask.
    The odds of being one fall with the groups' rank by distance.
    """
    regions = chains.regions
    names, first = np.unique(consensus.groups, return_index=True)
    members = member_matrix(consensus.groups, names)
    share = members @ regions.share
    centres = members @ (regions.share[:, None] * regions.centres) / share[:, None]
    closest = smallest(cdist(centres, centres), min(len(names), _MOST_RIVALS))
    rank = np.full((len(names),) * 2, np.inf, np.float32)
    np.put_along_axis(rank, closest, np.arange(closest.shape[1]).clip(min=1), 1)
    rank = np.minimum(rank, rank.T)
    one, other = np.nonzero(np.triu(rank < np.inf, 1))
    evidence = (members @ chains.evidence(answers) @ members.T).toarray()[one, other]
    joined = expit(evidence + np.log(MERGE_ODDS / rank[one, other]))
    a, b, smaller = first[one], first[other], np.minimum(share[one], share[other])
    readiness = min(len(answers) / (PATIENCE * len(names)), 1)
    worth = readiness * 2 * smaller * joined * (1 - joined) * picker.interest(a, b)
    for best in np.argsort(-worth)[: np.count_nonzero(worth)]:
        ends = int(a[best]), int(b[best])
        if pair := picker.pick(*ends):
            rows = max(round(picker.rows * smaller[best]), 1)
            yield float(worth[best]), Question(*pair, rows, _reason(rows, picker.answered(*ends)))


def _candidates(regions: Regions, consensus: Consensus, least_uses: Ints) -> tuple[Ints, Ints]:
    """The two regions of each pair that is weighed, since all pairs would take too long.

    Each region meets its likeliest leaders, and the surest regions of its likeliest groups.
    """
    size = len(regions)
    sureness = consensus.membership + 1e-3 * (regions.share / regions.share.max())[:, None]
    surest = smallest((_SURENESS_A_USE * least_uses[:, None] - sureness).T, min(size, 2))
    likeliest = smallest(-consensus.membership, min(sureness.shape[1], 2))
    others = np.c_[surest[likeliest].reshape(size, -1), regions.leaders[:, :2]]
    own = np.arange(size)[:, None]
    return np.divmod(np.unique(np.minimum(own, others) * size + np.maximum(own, others)), size)


def _likeness(consensus: Consensus, share: Floats) -> Floats:
    """`(draws, draws)`: the dot products, over rows, of the draws' departures from their mean."""
    region, group = np.nonzero((consensus.membership > 0.02) & (consensus.membership < 0.98))
    departure = (consensus.aligned[:, region] == group) - consensus.membership[region, group]
    departure = (departure * np.sqrt(share[region])).astype(np.float32)
    # Draws of one chain are alike by descent, which would pass for a pattern.
    source = np.arange(len(departure)) // _KEPT
    return np.asarray(departure @ departure.T * (source[:, None] != source))


def _rows_that_hinge(regions: Regions, consensus: Consensus, joined: Ints) -> int:
    """The rows expected to lie in another group after a "same" than after a "different"."""
    (draws, size), width = consensus.aligned.shape, consensus.membership.shape[1] + 1
    signed = np.where(joined, 1 / joined.sum(), -1 / (~joined).sum())
    table = np.tile(signed, size), consensus.aligned.T.ravel() + 1, draws * np.arange(size + 1)
    shifts = sparse.csr_array(table, (size, width))
    shifts.sum_duplicates()
    shift = abs(shifts).sum(1) / 2
    # Small shifts are the sampler's noise.
    return max(round(len(regions.of_row) * regions.share @ (shift * (shift > 0.3))), 1)


def _reason(rows: int, again: bool) -> str:
    stake = rows_at_stake(rows)
    return f"A second look, with other items. {stake}" if again else stake


def _remaining(picker: RowPicker) -> Iterator[Question]:
    """With no doubt left between regions: any open pair, and last those that answers imply."""
    order = np.random.default_rng(0).permutation(np.flatnonzero(~picker.settled)).tolist()
    for implied_too in (False, True):
        for gap in range(1, len(order)):
            for start in range(len(order) - gap):
                if pair := picker.take(order[start], order[start + gap], implied_too):
                    yield Question(*pair, 2, "A spot check: no larger question is open.")
