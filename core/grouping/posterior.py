"""What the data and the answers together say about the groups.

The prior comes from the regions, the likelihood from the answers and fixes, and the sampler draws
groupings from their product. `infer` does so afresh, when an answer surprises. Other refinements,
questions and probable mistakes go on from the `Chains` that it leaves.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import expit

from ..evidence import reliability
from ..evidence.reliability import Reliability
from ..processor import in_threads
from ..records import Answers, Arrays, Floats, Ints
from .consensus import Consensus, align, best_consensus
from .counting import propose_count
from .fix_evidence import fix_evidence
from .outset import PLENTY_OF_ANSWERS, Outset
from .regions import Regions
from .spreading import implied_labels, links_by_labels

CHAINS = 32
# How strongly a chain favours groups of like size. Nobody knows beforehand whether the groups are,
# so the chains differ, and the questions go to where they then disagree.
BALANCES = np.linspace(1, 9, 8)
FIRMNESS = 40.0
_GUESSES = 6
_FEW_DRAWS = 96
_CHAINS_A_BLOCK = 2


@dataclass(frozen=True)
class Chains:
    """The sampler's state. Questions go on from it, so that they need only a few more sweeps."""

    regions: Regions
    links: Ints  # (chains, regions): each region's leader, or itself if it founds a group
    groups: Ints  # each region's group in the best grouping so far
    count: int  # of groups, as fixed or as expected
    fixed: bool
    founding: Floats  # for each of the balances, the log odds of a new group that give `count`
    reliability: Reliability
    from_fixes: sparse.csr_array | None = None  # further log odds. They are not saved.

    @classmethod
    def fresh(cls, regions: Regions, count: int, fixed: bool) -> Self:
        """Every chain at the data's own best guess of `count` groups, before any answer."""
        count = min(count, len(regions))
        own = np.arange(len(regions))
        links = np.tile(np.where(own < count, own, regions.leaders[:, 0]), (CHAINS, 1))
        groups, founding = regions.branches(count), _rough_founding(regions, count)
        return cls(regions, links, groups, count, fixed, founding, Reliability())

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        count, fixed, error_rate = arrays["chain_settings"].tolist()
        links, groups, founding = arrays["links"], arrays["groups"], arrays["founding"]
        by_person = {int(person): rate for person, rate in arrays["error_rates"]}
        settings = int(count), bool(fixed), founding, Reliability(error_rate, by_person)
        return cls(Regions.load(arrays), links, groups, *settings)

    @classmethod
    def resume(cls, arrays: Arrays, regions: Regions, clusters: int | None, outset: Outset) -> Self:
        """A version's chains, under the settings, fixes and assignments of now."""
        chains = cls.load(arrays)
        evidence = fix_evidence(outset, regions)
        count = clusters and max(clusters - evidence.small_groups, evidence.groups, 1)
        if count and min(count, len(regions)) != chains.count:
            chains = cls.fresh(regions, count, fixed=True)
        return replace(chains, regions=regions, from_fixes=evidence.log_odds)

    def arrays(self) -> Arrays:
        settings = np.array([self.count, self.fixed, self.reliability.overall])
        rates = np.array([*self.reliability.by_person.items()], float).reshape(-1, 2)
        state = {"links": self.links, "groups": self.groups, "founding": self.founding}
        return {**self.regions.arrays(), **state, "chain_settings": settings, "error_rates": rates}

    def evidence(self, answers: Answers) -> sparse.csr_array:
        """`(regions, regions)`: the log odds that answers and fixes add for sharing a group."""
        odds = reliability.log_odds(answers, self.reliability.of_people(answers.people), self.count)
        ends = self.regions.of_row[answers.a], self.regions.of_row[answers.b]
        matrix = sparse.csr_array((odds, ends), (len(self.regions),) * 2)
        matrix = matrix + matrix.T
        return matrix if self.from_fixes is None else matrix + self.from_fixes

    def joined(self, answers: Answers, groupings: Ints) -> Floats:
        """For each answer, the share of the groupings that put its two regions together."""
        a, b = self.regions.of_row[answers.a], self.regions.of_row[answers.b]
        return np.asarray(sum(each[a] == each[b] for each in groupings) / len(groupings))

    def belief(self, answers: Answers, groupings: Ints) -> Floats:
        """The chance that each answer is right."""
        rates = self.reliability.of_people(answers.people)
        if self.regions.is_blurred:  # right answers go against the regions too
            return 1 - rates
        return reliability.belief(answers, self.joined(answers, groupings), rates, self.count)

    def with_reliability(self, answers: Answers, groupings: Ints) -> Self:
        if self.regions.is_blurred:
            return self
        joined = self.joined(answers, groupings)
        return replace(self, reliability=Reliability.estimate(answers, joined, self.count))

    def run(self, answers: Answers, heat: Floats, keep: int, seed: int) -> tuple[Self, Ints]:
        """Sweep once for each entry of `heat`, which scales the evidence.

        Returns the state afterwards, and the `(chains * keep, regions)` groupings of the last
        `keep` sweeps, chain after chain. A fixed count is a narrow normal prior, and not a rule,
        so that a chain can pass through one group more or less on its way to a better grouping.
        """
        from .sampler import sample_groupings  # late, since numba is slow to import

        regions = self.regions
        matrix = self.evidence(answers)
        counts = np.arange(len(regions) + 2)
        firmness = FIRMNESS / (self.count + 10) if self.fixed else 0.0
        links = self.links.astype(np.int32)
        # Copies in set types, or numba would compile again for each new mix.
        shared = (
            regions.leaders.astype(np.int16),
            regions.leader_odds.astype(np.float32),
            (regions.share + regions.extra_size).astype(float),
            matrix.indptr.astype(np.int32),
            matrix.indices.astype(np.int32),
            matrix.data.astype(float),
            -firmness * (counts - self.count) ** 2,
        )
        founding, balances = np.resize(self.founding, len(links)), np.resize(BALANCES, len(links))

        def run_block(first: int) -> Ints:
            own, own_seed = slice(first, first + _CHAINS_A_BLOCK), (seed * CHAINS + first) % 2**32
            return sample_groupings(
                links[own], *shared, founding[own], balances[own], heat, keep, own_seed
            )

        # Each block has its own seed, so the result does not depend on the number of threads.
        drawn = np.concatenate(in_threads(run_block, range(0, len(links), _CHAINS_A_BLOCK)))
        return replace(self, links=links), drawn.reshape(-1, len(regions))


@dataclass(frozen=True)
class Posterior:
    chains: Chains
    consensus: Consensus
    drawn: Ints  # some of the `(draws, regions)` groupings
    belief: Floats  # the chance that each answer is right
    mistakes: float | None  # the estimated share of wrong answers, to show

    @classmethod
    def before_any_answer(cls, fresh: Chains) -> Self:
        """The data's own best guess, taken as certain."""
        only = fresh.groups[None]
        return cls(fresh, align(only, fresh.regions.share, fresh.groups), only, np.empty(0), None)

    def arrays(self) -> Arrays:
        return {**self.chains.arrays(), "doubt": np.array([1 - self.consensus.expected_accuracy])}


def infer(regions: Regions, clusters: int | None, outset: Outset, seed: int) -> Posterior:
    """The likeliest grouping of the regions, and how far each answer is to be believed.

    `clusters` is None if the number is to be found. It starts afresh,
    so that a retracted answer leaves no trace. Error rates and groupings depend on each other, so
    they are estimated in turn.
    """
    answers, evidence = outset.answers, fix_evidence(outset, regions)
    change = sum(fix.change for fix in outset.placements.work.fixes)
    proposed = clusters or max(propose_count(regions) + change, 2)
    count = max(proposed - evidence.small_groups, evidence.groups, 1)
    chains = replace(Chains.fresh(regions, count, fixed=True), from_fixes=evidence.log_odds)
    if clusters is None:
        chains = _free_count(chains, answers, seed)
    else:
        chains = _tune_founding(chains, answers, seed)
    if (labels := implied_labels(regions, answers, clusters or len(regions))) is not None:
        chains = replace(chains, links=np.tile(links_by_labels(regions, labels), (CHAINS, 1)))
    if len(answers) > PLENTY_OF_ANSWERS:  # they leave the chains little to differ on, and slow them
        chains = replace(chains, links=chains.links[: len(BALANCES)])
    # Evidence comes in slowly, or each chain would keep the first grouping that satisfies it.
    chains, drawn = chains.run(answers, np.r_[np.linspace(0.1, 1, 40), np.ones(10)], 2, seed)
    for keep in (2, 15):
        chains = chains.with_reliability(answers, drawn)
        chains, drawn = chains.run(answers, np.ones(10 + keep), keep, seed + keep)

    usable = drawn[_counts(drawn) == chains.count] if chains.fixed else drawn
    usable = usable[:: len(usable) // _GUESSES + 1]
    guesses = [chains.groups, *(np.unique(draw, return_inverse=True)[1] for draw in usable)]
    return _summed_up(chains, answers, drawn, best_consensus(drawn, regions.share, guesses))


def go_on(chains: Chains, answers: Answers, seed: int) -> Posterior:
    """As `infer`, in a few more sweeps. That will do for news that holds already, or is slight."""
    chains, drawn = chains.run(answers, np.ones(10), 4, seed + len(answers))
    consensus = align(drawn, chains.regions.share, chains.groups)
    return _summed_up(chains.with_reliability(answers, drawn), answers, drawn, consensus)


def _summed_up(chains: Chains, answers: Answers, drawn: Ints, consensus: Consensus) -> Posterior:
    regions, few = chains.regions, drawn[:: max(len(drawn) // _FEW_DRAWS, 1)]
    if not chains.fixed:
        voted = np.unique(consensus.membership.argmax(1), return_inverse=True)[1]
        consensus = align(drawn, regions.share, voted)
    joined, mistakes = chains.joined(answers, few), None
    if not regions.is_blurred:
        mistakes = reliability.estimate_mistakes(regions.typical, answers, joined, chains.count)
    chains = replace(chains, groups=consensus.groups)
    return Posterior(chains, consensus, few, chains.belief(answers, few), mistakes)


def current_belief(chains: Chains, answers: Answers) -> Floats:
    """The chance that each answer is right, going on from a version's chains."""
    return chains.belief(answers, chains.run(answers, np.ones(20), 10, len(answers))[1])


def load_sampler() -> None:
    """Compile it, or read it from numba's cache, before anybody waits for that."""
    table = np.zeros((1, 1), int)
    one = Regions(
        table[0], np.ones(1), table, np.zeros((1, 1)), np.zeros(1), table, np.ones((1, 1))
    )
    Chains.fresh(one, 1, fixed=True).run(Answers.of([]), np.ones(1), 1, 0)


def _counts(groupings: Ints) -> Ints:
    """The number of groups in each grouping."""
    return np.asarray((groupings == np.arange(groupings.shape[1])).sum(1))


def _rough_founding(regions: Regions, count: int) -> Floats:
    """The log odds of founding that would give `count` groups, were the links independent."""
    if len(regions) == 1:
        return np.zeros(len(BALANCES))
    following = np.log(regions.leader_odds[1:].sum(1, dtype=float))
    founders = np.clip(count - 1, 0.25, len(following) - 0.25)
    odds = brentq(lambda odds: expit(odds - following).sum() - founders, -200, 200)
    return np.asarray(odds + BALANCES * np.log(2 * count))


def _tune_founding(chains: Chains, answers: Answers, seed: int) -> Chains:
    """Shift the odds of founding until the chains hover about the wanted number of groups."""
    rate = 2 * FIRMNESS / (chains.count + 10) + 2 / chains.count
    trial = replace(chains, links=chains.links[: len(BALANCES)])
    for attempt in range(4):
        trial, drawn = trial.run(answers, np.ones(10), 5, seed + attempt)
        missing = chains.count - _counts(drawn).reshape(len(BALANCES), -1).mean(1)
        # One chain's count is noisy, so take the line through all of them.
        levels = np.arange(len(BALANCES))
        trend = np.polyval(np.polyfit(levels, missing, 1), levels)
        trial = replace(trial, founding=trial.founding + np.clip(rate * trend, -3, 3))
    return replace(chains, founding=trial.founding)


def _free_count(chains: Chains, answers: Answers, seed: int) -> Chains:
    """Let the answers move the expected number of groups away from the one proposed."""

    def freed(chains: Chains) -> Chains:
        return replace(_tune_founding(chains, answers[:0], seed), fixed=False)

    for _ in range(3 if len(answers) else 0):
        free = freed(chains)
        trial = replace(free, links=chains.links[: len(BALANCES)])
        count = round(_counts(trial.run(answers, np.ones(30), 15, seed)[1]).mean())
        # One merge or split is no sign of others, and expecting them would bring them about.
        if abs(count - chains.count) <= 1:
            return free
        fresh = Chains.fresh(chains.regions, max(count, 2), fixed=True)
        chains = replace(fresh, from_fixes=chains.from_fixes)
    return freed(chains)
