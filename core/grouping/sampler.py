"""Draws groupings of the regions from their posterior, by Gibbs sampling.

Regions are numbered from coarse to fine. Each has one link: to itself, if it founds a group, or to
an earlier region, its leader, whose group it then shares. One step redraws one link, and the
region's followers go with it. A single step can therefore move a sliver or half of the data, which
a sampler that moved one region at a time would almost never do.

The weight of a grouping is the product of each link's prior odds, of `exp(evidence)` for each two
regions in one group, of each group's share of the rows to the power `balance`, and of the prior on
the number of groups.
"""

import numpy as np

from ..records import Floats, Ints
from .compiling import compiled

# Without evidence, only a region's likeliest leaders have a chance worth computing.
NEAR_LEADERS = 12


# It assigns no slices, which would take most of its time to compile.
@compiled
def sample_groupings(
    links: Ints,
    leaders: Ints,
    leader_odds: Floats,
    share: Floats,
    starts: Ints,
    partners: Ints,
    evidence: Floats,
    count_prior: Floats,
    founding: Floats,
    balance: Floats,
    heat: Floats,
    keep: int,
    seed: int,
) -> Ints:
    """Run each chain for `len(heat)` sweeps. A sweep redraws every region's link once.

    links: `(chains, regions)`, the chains' state. It is changed in place.
    leaders, leader_odds: as in `Regions`.
    share: each region's share of the rows, with its `extra_size`.
    starts, partners, evidence: a `(regions, regions)` CSR matrix of log odds for sharing a group.
    count_prior: the log prior of each number of groups.
    founding, balance: for each chain, the log odds of founding, and the power of a group's share.
    heat: for each sweep, a factor on the evidence. Raising it slowly to 1 anneals the chains.

    Returns `(chains, keep, regions)`: the groups after each of the last `keep` sweeps. A group
    goes by the number of the region that founds it.
    """
    np.random.seed(seed)
    chains, size = links.shape
    drawn = np.empty((chains, keep, size), np.int32)
    group = np.empty(size, np.int32)
    order = np.empty(size, np.int32)  # each region, directly followed by all its followers
    first = np.empty(size, np.int32)  # a region's place in `order`
    free = np.empty(size, np.int32)  # the next place there for one of its followers
    extent = np.empty(size, np.int32)  # how many regions move with it, itself included
    carried = np.empty(size)  # their share of the rows
    group_share = np.empty(size)
    support = np.zeros(size)  # for each group, the evidence for the moving regions to join it
    factor = np.empty(size)  # and what joining it multiplies a link's prior odds by
    # The step at which those were last set, which saves clearing them at every step.
    supported_at = np.full(size, -1)
    priced_at = np.full(size, -1)
    cumulative = np.empty(size)
    step = 0
    for chain in range(chains):
        link = links[chain]
        for sweep in range(len(heat)):
            for region in range(size):
                extent[region], carried[region] = 1, share[region]
            for region in range(size - 1, 0, -1):
                if link[region] != region:
                    extent[link[region]] += extent[region]
                    carried[link[region]] += carried[region]
            placed = groups = 0
            for region in range(size):
                leader = link[region]
                if leader == region:
                    group[region], group_share[region] = region, carried[region]
                    first[region] = placed
                    placed += extent[region]
                    groups += 1
                else:
                    group[region], first[region] = group[leader], free[leader]
                    free[leader] += extent[region]
                free[region] = first[region] + 1
                order[first[region]] = region

            # Going from coarse to fine leaves the followers of each later region as listed above.
            for region in range(1, size):
                step += 1
                low, high = first[region], first[region] + extent[region]
                moving, before = carried[region], group[region]
                group_share[before] -= moving
                if link[region] == region:
                    groups -= 1
                strongest, informed = 0.0, False  # `strongest` keeps `exp` from overflowing
                for member in order[low:high]:
                    for entry in range(starts[member], starts[member + 1]):
                        partner = partners[entry]
                        if not low <= first[partner] < high:
                            other = group[partner]
                            if supported_at[other] != step:
                                supported_at[other], support[other] = step, 0.0
                            support[other] += heat[sweep] * evidence[entry]
                            informed = True
                options = region if informed else min(region, NEAR_LEADERS)
                if informed:
                    for other in range(region):
                        if supported_at[other] == step:
                            strongest = max(strongest, support[other])
                total = 0.0
                for option in range(options):
                    other = group[leaders[region, option]]
                    if priced_at[other] != step:
                        priced_at[other] = step
                        gain = support[other] if supported_at[other] == step else 0.0
                        gain += balance[chain] * np.log1p(moving / group_share[other])
                        factor[other] = np.exp(gain - strongest)
                    total += leader_odds[region, option] * factor[other]
                    cumulative[option] = total
                alone = founding[chain] + count_prior[groups + 1] - count_prior[groups]
                alone += balance[chain] * np.log(moving)
                pick = np.random.random() * (total + np.exp(alone - strongest))
                if pick >= total:
                    link[region] = after = region
                    group_share[region] = 0.0
                    groups += 1
                else:
                    option = 0
                    while cumulative[option] <= pick:
                        option += 1
                    link[region] = leaders[region, option]
                    after = group[link[region]]
                group_share[after] += moving
                if after != before:
                    for member in order[low:high]:
                        group[member] = after
            if sweep >= len(heat) - keep:
                for region in range(size):
                    drawn[chain, sweep - len(heat) + keep, region] = group[region]
    return drawn
