"""Each row's chance of each group: the one table behind labels, confidence and questions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import numpy as np
from scipy.special import softmax

from ..records import ASIDE, Bools, Floats, Ints
from .coverage import coverage
from .descriptions import Descriptions
from .diffusion import Space
from .doubts import are_doubted
from .examples import Examples
from .regions import Regions
from .unanswered import sought, with_room_left
from .view_weights import ViewWeights
from .views import View, cluster_views, cluster_votes, graph_view, region_view, views_of
from .wording_views import summed_wording, wording_views

_LEAST_REMAINDER = 0.2  # of a suggested cluster, for it to stay one
# Questions seldom try the rows that look sure. Of a group with one example, so many of those are
# still of another, and fewer with each further one.
_UNTRIED = 0.12
_FIRST_EXAMPLES = 10  # so few cannot show that the suggested clusters are wrong
_FAINTEST = 1e-20
_EXPLORING = 4  # times the share of the answers that founded a group


@dataclass(frozen=True, eq=False)
class Chances:
    examples: Examples
    parts: Ints  # each row's suggested cluster
    of_groups: Floats  # (rows, the examples' ids)
    of_none: Floats  # that a row is in none of those
    heard: Floats  # how much of all examples reaches each row
    foreseen: Floats  # (examples, their ids + 1): the chances of each, from the others
    views: Sequence[View]
    weights: ViewWeights
    sought: Ints  # (tries, 2): a row, and the listed group that it may be the first example of

    @classmethod
    def infer(
        cls,
        space: Space,
        described: Descriptions,
        regions: Regions,
        parts: Ints,
        examples: Examples,
        is_closed: bool,
    ) -> Self:
        def views_by(examples: Examples) -> tuple[list[View], Floats]:
            graph, heard = graph_view(space, examples)
            views = [graph, region_view(regions, examples), *cluster_views(parts, examples)]
            views += views_of(space, described, examples)
            views += wording_views(space, described, examples, parts, bool(regions.is_blurred))
            return views, heard

        views, heard = views_by(examples)
        # On all examples: without those that it failed to foresee, it would be too sure.
        weights = ViewWeights.fit(views, examples)
        foreseen = weights.foreseen(views, examples)
        if (is_doubted := are_doubted(examples, foreseen, parts, regions)).any():
            views, heard = views_by(examples := examples[~is_doubted])
            foreseen = weights.foreseen(views, examples)
        of_groups = _with_first_clusters(weights.chances(views)[:, :-1], parts, examples)
        by_wording = _by_wording(views, examples, is_closed)
        of_groups *= np.maximum(coverage(space, described, parts, examples), by_wording)
        if is_closed:
            of_groups += _FAINTEST
            of_groups /= of_groups.sum(1, keepdims=True)
        of_groups = with_room_left(of_groups, by_wording, examples)
        of_groups *= 1 - _UNTRIED * ~examples.is_listed / examples.marks[:, :-1].sum(0).clip(min=1)
        of_none = (1 - of_groups.sum(1)).clip(min=0) * (not is_closed)
        given = examples.worth > 0
        of_groups[examples.rows[given]] = examples.marks[given, :-1]
        of_none[examples.rows[given]] = 0
        tries = sought(by_wording, examples, space)
        return cls(examples, parts, of_groups, of_none, heard, foreseen, views, weights, tries)

    @cached_property
    def ids(self) -> Ints:
        """Of the examples' groups and the suggested clusters."""
        return np.union1d(self.examples.ids, self.parts[self.parts != ASIDE])

    @cached_property
    def table(self) -> Floats:
        """`(rows, ids)`. A row in none of the groups is in its cluster, unless that is a group."""
        table = np.zeros((len(self.parts), len(self.ids)), np.float32)
        table[:, np.searchsorted(self.ids, self.examples.ids)] = self.of_groups
        rows = np.flatnonzero(~np.isin(self.parts, [ASIDE, *self.examples.ids]))
        table[rows, np.searchsorted(self.ids, self.parts[rows])] = self.of_none[rows]
        return table

    @cached_property
    def is_ended(self) -> Bools:
        """For each of the `ids`, whether it is a cluster that the groups have all but taken."""
        rows = np.flatnonzero(self.parts != ASIDE)
        own = np.searchsorted(self.ids, self.parts[rows])
        stays = self.of_none[rows] > self.of_groups[rows].max(1)
        left, sizes = (np.bincount(own, each, len(self.ids)) for each in (stays, None))
        return np.asarray(
            (left <= _LEAST_REMAINDER * sizes) & ~np.isin(self.ids, self.examples.ids)
        )

    def of_labels(self, labels: Ints) -> Floats:
        """The chance of each row's own."""
        places = np.searchsorted(self.ids, labels).clip(max=len(self.ids) - 1)
        return np.asarray(self.table[np.arange(len(labels)), places] * (self.ids[places] == labels))

    def foreseen_at(self, rows: Ints, groups: Ints, unknown: float) -> Floats:
        """The chance of each row's entry in `groups`, without what was said of that very row.

        It is `unknown` for a group with no other example.
        """
        examples, example_at = self.examples, np.full(len(self.parts), -1)
        example_at[examples.rows] = np.arange(len(examples))
        at, foreseen = example_at[rows], self.of_groups[rows]
        foreseen[at >= 0] = self.foreseen[at[at >= 0], :-1]
        places = np.searchsorted(examples.ids, groups).clip(max=len(examples.ids) - 1)
        is_known = examples.ids[places] == groups
        founder = np.full(len(self.parts), ASIDE)
        founder[examples.rows[examples.is_alone]] = examples.groups[examples.is_alone]
        is_known &= founder[rows] != groups
        return np.where(is_known, foreseen[np.arange(len(rows)), places], unknown)

    def of_rivals(self, rows: Ints, groups: Ints) -> Floats:
        """For each row, the chance of its likeliest group but for its entry in `groups`."""
        return np.asarray((self.of_groups[rows] * (self.examples.ids != groups[:, None])).max(1))

    def linear_weights(self) -> tuple[Floats | None, Floats | None]:
        """The part of the groups' scores that is linear in the grams, and in the features."""

        def summed(weights_of: Callable[[View], Floats | None]) -> Floats | None:
            found = ((self.weights.weights[view.name], weights_of(view)) for view in self.views)
            terms = [weight * each[:, :-1] for weight, each in found if each is not None]
            return reduce(np.add, terms) if terms else None

        return summed(lambda view: view.by_grams), summed(lambda view: view.by_features)

    def need(self) -> Floats:
        """How much each row's group is worth asking for, from 0 to 1.

        It is high between two groups, and in none of them. While answers still found new groups, it
        is also high wherever none has reached.
        """
        second, first = np.partition(np.c_[self.of_groups, self.of_none], -2, axis=1)[:, -2:].T
        exploring = min(_EXPLORING * self.examples.is_alone.sum() / max(len(self.examples), 1), 1)
        silence = np.exp(-self.heard / (np.median(self.heard) + 1e-12))
        return np.asarray(np.max([1 - first + second, self.of_none, exploring * silence], axis=0))


def _by_wording(views: Sequence[View], examples: Examples, is_closed: bool) -> Floats:
    """The listed groups' chances before any answer."""
    if not examples.is_listed.any():
        return np.zeros((1, len(examples.ids)), np.float32)
    scores = summed_wording(views, examples)
    chances = softmax(scores[:, :-1] if is_closed else scores, axis=1)[:, : len(examples.ids)]
    return np.asarray(chances * examples.is_listed)


def _with_first_clusters(of_groups: Floats, parts: Ints, examples: Examples) -> Floats:
    """At first a cluster is whatever its examples are, and in none of the groups without any."""
    trust = np.float32(np.exp(-np.count_nonzero(examples.worth) / _FIRST_EXAMPLES))
    part, votes = cluster_votes(parts, examples)
    shares = votes[:, :-1] / votes.sum(1, keepdims=True).clip(min=1)
    rest = 1 - of_groups[:, examples.is_listed].sum(1, keepdims=True)
    mixed = (1 - trust) * of_groups + (trust * shares)[part] * rest
    return np.where(examples.is_listed, of_groups, mixed)
