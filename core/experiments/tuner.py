"""SC-DEC's tuner: it sets one value at a time, and keeps the one with the best score.

Without true labels, that score comes from answers that the training never saw.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from ..errors import LinkwiseError
from ..records import Answers, Ints
from .design import SETTINGS, USUAL_BATCH, Basis, Design, Run, Variation

FUZZIFIERS = (1.2, 1.5, 1.7, 2.0, 3.0)
BATCHES = (64, 128, 256, 512)
_GAMMAS = (-1000, -100, -10, -1, 1, 10, 100, 1000)
_PAIR_MULTIPLES = (0.1, 0.3, 0.5, 1, 1.5, 2)
_EPOCH_MULTIPLES = (0.4, 1, 2)
LEAST_OF_EACH = 6
_ONE_IN = 3


@dataclass(frozen=True)
class Turn:
    setting: str
    tried: Sequence[Variation]
    kept: Variation | None  # None while some have no score yet


def multiples(setting: str, usual: int, factors: Sequence[float]) -> tuple[float, ...]:
    lowest, highest = SETTINGS[setting].lowest, SETTINGS[setting].highest
    return tuple(sorted({min(max(round(usual * each), lowest), highest) for each in factors}))


def measure_of(basis: Basis) -> str:
    return "acc" if basis.labelled else "held-out"


def turns(design: Design, score: Callable[[Variation], float | None]) -> Iterator[Turn]:
    """In the paper's order and from its start, for as long as `score` has an answer."""
    assert design.epochs is not None
    kept: Variation = {"epochs": design.epochs, "m": 2, "gamma": 1, "batch": USUAL_BATCH}
    grid: Mapping[str, Sequence[float]] = {
        "epochs": multiples("epochs", design.epochs, _EPOCH_MULTIPLES),
        "m": FUZZIFIERS,
        "gamma": _GAMMAS,
        "pairs": multiples("pairs", design.simulated or 0, _PAIR_MULTIPLES),
        "batch": BATCHES,
    }
    if design.simulated is not None:
        kept = {**kept, "pairs": design.simulated}
    for setting in (name for name in grid if name in kept):
        tried = [{**kept, setting: value} for value in grid[setting]]
        scores = [found for found in map(score, tried) if found is not None]
        if len(scores) < len(tried):
            yield Turn(setting, tried, None)
            return
        if scores[tried.index(dict(kept))] < max(scores):  # a tie changes nothing
            kept = tried[scores.index(max(scores))]
        yield Turn(setting, tried, kept)


def recorded_turns(design: Design, basis: Basis, runs: Sequence[Run]) -> list[Turn]:
    def score(variation: Variation) -> float | None:
        found = [run for run in runs if run.variation == variation]
        return mean_score(found, basis) if len(found) == design.seeds else None

    return list(turns(design, score))


def mean_score(runs: Sequence[Run], basis: Basis) -> float:
    """A value that diverges with any seed loses."""
    return fmean(run.scores.get(measure_of(basis), -math.inf) for run in runs)


def split_held_out(answers: Answers, seed: int) -> tuple[Answers, Answers]:
    """Those to train on, and a third of the pairs of each verdict to score on.

    All answers on one pair stay on one side.
    """
    ends = np.sort(np.c_[answers.a, answers.b], axis=1)
    first, pair_of = np.unique(ends, axis=0, return_index=True, return_inverse=True)[1:]
    verdicts = [np.flatnonzero(answers.together[first] == same) for same in (True, False)]
    if min(map(len, verdicts)) < LEAST_OF_EACH:
        raise LinkwiseError(
            f"Without true labels the tuner needs {LEAST_OF_EACH} pairs answered as the same and "
            f"{LEAST_OF_EACH} as different. There are {len(verdicts[0])} and {len(verdicts[1])}. "
            "Answer some more first."
        )
    rng = np.random.default_rng(seed)
    held = np.isin(pair_of, np.concatenate([rng.permutation(v)[::_ONE_IN] for v in verdicts]))
    return answers[~held], answers[held]


def held_out_agreement(held: Answers, labels: Ints) -> float:
    """The mean of the shares of "same" and of "different" that hold. One cluster gets a half."""
    holds = held.hold_in(labels)
    return float(holds[held.together].mean() + holds[~held.together].mean()) / 2
