"""Looks for groups among new rows that the known rows do not have.

If a batch holds nothing new, any neighbourhood has new and known rows in about the same ratio as
the whole. So this is a scan statistic: it ranks all rows by their nearness to each new row, without
regard to which are new, and finds the radius within which new rows are most in excess. Where that
excess is beyond chance, the new rows are joined into groups along the neighbour graph.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..records import Bools, Floats, Ints
from .nearest import nearest, sampled, smallest

NO_GROUP = -1
LEAST_ROWS = 4
MOST_KNOWN, _MOST_NEW = 4000, 1200  # rows that are searched. The other new ones follow those.
_NEW_A_KNOWN = 2  # with more, new rows would be each other's only neighbours everywhere
_AROUND, _COMPARED = 25, 10  # the known rows that show the usual share, and the usual distance
_MOST_USUAL = 0.95
_JITTER = 0.01
_NEIGHBOURS, _MUTUAL_WEIGHT = 20, 3.0
_ROUNDS, _RESTART, _WIDEST = 3, 0.2, 150  # of the ranking around each row
_FOR_A_PART = 0.65  # of the evidence that makes a group, for rows to count towards one
_BELONGING = 0.25  # the share of a row's links that makes it a member
_JOINING = 0.06  # the share of the smaller part's links that makes two parts one group
_NEARLY_ALL, _LEAST_BATCH = 0.8, 20  # a share of a batch that is proposed as new, and its rows


class Standard(NamedTuple):
    """What it takes to be a new group."""

    excess: float = 25.0  # how many times higher the odds of a new row are within it
    evidence: float = 7.0  # as a log likelihood ratio
    # For any group at all, the best evidence must beat the log of the new rows' count by this.
    beyond_chance: float = 4.0
    # Of the shares of new neighbours that the known rows around have, this one is the usual.
    quantile: float = 0.5
    # How many times as far from the known rows most members are as those are from each other.
    # The distances are squared.
    apart: float = 1.15


def new_groups(
    known: Floats, new: Floats, standard: Standard, recurring: float | None = None
) -> list[Ints]:
    """Each as places among the `new` points, the most typical first. The largest comes first.

    `recurring` is the `recurrence` of the known rows, if `known` only stands in for them.
    """
    if len(new) < LEAST_ROWS or not len(known):
        return []
    if recurring is None:
        known = known[thinned(known, MOST_KNOWN, recurring := recurrence(known))]
    searched = thinned(new, min(_MOST_NEW, _NEW_A_KNOWN * len(known)), recurring)
    if len(searched) < LEAST_ROWS:
        return []
    points = np.concatenate([known, new[searched]], dtype=np.float32)
    # Among copies, chance and not their order must decide which are a row's neighbours.
    noise = _JITTER * known.std() * np.random.default_rng(0).standard_normal(points.shape, "f4")
    members = _Comparison(points + noise.astype(np.float32), len(known), standard).groups()[
        len(known) :
    ]
    if not members.size:
        return []
    members = members[nearest(new, points[len(known) :], 1)[:, 0]]
    found = sorted(filter(len, map(np.flatnonzero, members.T)), key=len, reverse=True)
    return [by_typicality(new, rows) for rows in found]


def carried_on(
    points: Floats, earlier: Sequence[Ints], groups: Sequence[Ints], first: int
) -> list[Ints]:
    """The `earlier` proposals, and after them those of the batch whose rows begin at `first`.

    `groups` were found among the batch's rows together with the earlier ones that still wait. A
    group that is much the same as an earlier proposal adds its rows of the batch to that.
    """
    found = [*earlier]
    number_of = np.full(len(points), NO_GROUP)
    for number, rows in enumerate(earlier):
        number_of[rows] = number
    for group in groups:
        old, new = group[group < first], group[group >= first]
        continued = [
            number
            for number, shared in enumerate(np.bincount(number_of[old]))
            if 2 * shared > min(len(earlier[number]), len(group))
        ]
        if continued:
            hosts = old[np.isin(number_of[old], continued)]
            homes = number_of[hosts[nearest(points[new], points[hosts], 1)[:, 0]]]
            for number in np.unique(homes):
                found[number] = by_typicality(points, np.r_[found[number], new[homes == number]])
        elif len(new) >= LEAST_ROWS or not len(old):
            found.append(new)
    return found


def batch_effect_notes(candidates: Ints) -> list[str]:
    """A warning, if one is due. `candidates` has each row's proposed group, or `NO_GROUP`."""
    count, proposed = len(candidates), int(np.sum(candidates != NO_GROUP))
    if count < _LEAST_BATCH or proposed < _NEARLY_ALL * count:
        return []
    return [
        f"Nearly the whole batch is proposed as new: {proposed:,} of {count:,} rows. This may be "
        "a batch effect: rows that were measured, scaled or written in another way look new even "
        "if they are of known kinds. Check that before you accept a group."
    ]


def by_typicality(points: Floats, rows: Ints) -> Ints:
    """The nearest to their mean first."""
    own = points[rows].astype(np.float32)
    return rows[np.argsort(np.square(own - own.mean(0)).sum(1), kind="stable")]


def recurrence(points: Floats) -> float:
    """The share of the different rows that have copies."""
    return float(np.mean(np.bincount(_kinds(points)) > 1))


def thinned(points: Floats, most: int, recurring: float) -> Ints:
    """A sample with fewer copies. `recurring` is the known rows' `recurrence`.

    Where most rows are unique, copies are one row sent again, and count once. Where all rows
    recur, a row that was never seen is news, and 2√n - 1 of its n copies count.
    """
    rows = sampled(np.ones(len(points), bool), most)
    order = np.argsort(kinds := _kinds(points[rows]), kind="stable")
    rank = np.arange(len(rows)) - np.searchsorted(kinds[order], kinds[order])
    further = 2 * (np.sqrt(np.bincount(kinds)) - 1) * recurring**2
    return np.sort(rows[order[rank <= further[kinds[order]]]])


def _kinds(points: Floats) -> Ints:
    return np.unique(points.astype(np.float32).round(4), axis=0, return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class _Comparison:
    points: Floats
    known: int  # so many of the points, which come first
    standard: Standard

    @cached_property
    def around(self) -> Ints:
        """Each point's nearest known ones. The first of a known point's is itself."""
        return nearest(self.points, self.points[: self.known], _few(_AROUND, self.known))

    @cached_property
    def is_new(self) -> Bools:
        return np.arange(len(self.points)) >= self.known

    @cached_property
    def graph(self) -> sparse.csr_array:
        """Each row's links add up to 1. Near and mutual neighbours weigh most."""
        size = len(self.points)
        neighbours = nearest(self.points, self.points, _few(_NEIGHBOURS + 1, size))
        weights = np.arange(neighbours.shape[1]).clip(min=1) ** -0.5
        weights = weights * (neighbours != np.arange(size)[:, None])
        ends = np.repeat(np.arange(size), neighbours.shape[1]), neighbours.ravel()
        listed = sparse.csr_array((weights.ravel(), ends), (size, size))
        graph = listed + listed.T + _MUTUAL_WEIGHT * listed.multiply(listed.T).sqrt()
        return sparse.csr_array(graph / graph.sum(1)[:, None], dtype=np.float32)

    def evidence(self) -> Floats:
        """For each new row, the log likelihood ratio of the best neighbourhood that it is in.

        Where a known group has merely grown, its own rows have many new neighbours too. So new
        rows must be in excess of the share that is usual for the known rows around them.
        """
        share = self.graph @ self.is_new
        usual = np.quantile(share[self.around], self.standard.quantile, axis=1)
        usual = usual.clip(self.is_new.mean(), _MOST_USUAL)
        raised = usual / (usual + (1 - usual) / self.standard.excess)
        worth = np.log(np.where(self.is_new, raised / usual, (1 - raised) / (1 - usual)))
        seeds = np.flatnonzero(self.is_new & (share > (2 * usual + raised) / 3))
        heard = start = (np.arange(len(worth))[:, None] == seeds).astype(np.float32)
        for _ in range(_ROUNDS):
            heard = (1 - _RESTART) * (self.graph @ heard) + _RESTART * start
        ranked = smallest(-heard.T, min(_WIDEST, len(worth)))
        evidence = np.zeros(len(worth))
        for rows, ratios in zip(ranked, worth[ranked].cumsum(1), strict=True):
            inside = rows[: ratios.argmax() + 1]
            evidence[inside] = np.maximum(evidence[inside], ratios.max())
        return np.asarray(evidence * self.is_new)

    def outlier_factors(self) -> Floats:
        """Each point's distance to the known ones, over that which those have themselves."""
        around = np.where(self.is_new[:, None], self.around[:, :-1], self.around[:, 1:])
        around, points = around[:, :_COMPARED], self.points
        distances = np.mean([np.square(points - points[each]).sum(1) for each in around.T], axis=0)
        return np.asarray(distances / (distances[around].mean(1) + 1e-12))

    def groups(self) -> Bools:
        """`(rows, groups)`."""
        evidence, graph, standard = self.evidence(), self.graph, self.standard
        if evidence.max() < np.log(self.is_new.sum()) + standard.beyond_chance:
            return np.zeros((len(evidence), 0), bool)
        is_core = evidence > _FOR_A_PART * standard.evidence
        core = np.flatnonzero(is_core & (graph @ is_core > _BELONGING))
        parts = [core[each] for each in _joined(graph[core][:, core].toarray())]
        parts = [e for e in parts if len(e) >= LEAST_ROWS and evidence[e].max() > standard.evidence]
        factors = self.outlier_factors()
        parts = [each for each in parts if np.median(factors[each]) > standard.apart]
        members = np.zeros((len(evidence), len(parts)), bool)
        for column, rows in enumerate(parts):
            members[rows, column] = True
        for _ in range(_ROUNDS if parts else 0):
            links = graph @ members
            joining = self.is_new & ~members.any(1) & (links.max(1) > _BELONGING)
            members[joining, links[joining].argmax(1)] = True
        return members


def _few(most: int, rows: int) -> int:
    """A count of neighbours. Few rows have small groups, and long lists would reach across them."""
    return min(most, int(1.5 * rows**0.5) + 1, rows)


def _joined(links: Floats) -> list[Ints]:
    """Average linkage on a graph, until no part has `_JOINING` of its links to any one other."""
    links, part, sizes = (links + links.T) / 2, np.arange(len(links)), np.ones(len(links))
    density = np.where(links > _JOINING, links, 0)
    while density.any():
        kept, gone = np.unravel_index(density.argmax(), density.shape)
        links[kept] = links[:, kept] = links[kept] + links[gone]
        links[gone] = links[:, gone] = links[kept, kept] = density[gone] = density[:, gone] = 0
        sizes[kept], part[part == gone] = sizes[kept] + sizes[gone], kept
        may_join = links[kept] > _JOINING * np.minimum(sizes[kept], sizes)
        density[kept] = density[:, kept] = may_join * links[kept] / (sizes[kept] * sizes)
    return [np.flatnonzero(part == each) for each in np.unique(part)]
