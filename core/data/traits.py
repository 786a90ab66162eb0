"""What sets each cluster apart from the other rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ..records import ASIDE, Bools, Floats, Ints
from .facets import Facets, Scale
from .features.terms import term_counter
from .markers import MOST_CELLS, marker_table
from .phrases import FILLERS
from .source import Source
from .truth import Classes

_SAMPLE_ROWS = 20_000
_SAMPLE_VALUES = 20_000_000
_LONGEST_TEXT = 5_000
_BINS = 16
LEAST_STRENGTH = 0.3
_MOST_TRAITS = 6
_MOST_TERMS = 10


@dataclass(frozen=True)
class Trait:
    """How one column differs. `inside` and `outside` are shares of rows, one for each of `bins`."""

    column: str
    summary: str  # such as "high mass"
    detail: str
    strength: float  # the difference of the means, in standard deviations
    bins: list[str] = field(default_factory=list)
    inside: list[float] = field(default_factory=list)
    outside: list[float] = field(default_factory=list)
    ordered: bool = True  # the bins are ranges, and not categories


class Traits:
    """Holds a sample of the rows, ready to be compared under any labels."""

    def __init__(self, source: Source, facets: Facets) -> None:
        self.source, self.facets = source, facets
        count = min(_SAMPLE_ROWS, _SAMPLE_VALUES // max(len(facets.roles), 1))
        self.rows = np.sort(np.random.default_rng(0).permutation(len(source))[:count])

    def of(self, labels: Ints, cluster: int) -> list[Trait]:
        inside, outside = self._sides(labels, cluster)
        if not inside.any() or not outside.any():
            return []
        found = [*self._measures(inside, outside), *self._genes(inside, outside)]
        found += [_category(name, each, inside, outside) for name, each in self.classes.items()]
        found = [trait for trait in found if trait.strength >= LEAST_STRENGTH]
        return sorted(found, key=lambda trait: -trait.strength)[:_MOST_TRAITS]

    def key_terms(self, labels: Ints, cluster: int) -> list[str]:
        """Words and phrases that are common in the cluster and rare elsewhere."""
        inside, outside = self._sides(labels, cluster)
        terms, present = self._terms
        if not inside.any() or not len(terms):
            return []
        here, there = inside @ present / inside.sum(), (outside @ present + 1) / (outside.sum() + 1)
        worth = here * np.log(np.maximum(here / there, 1))
        worth *= np.where(np.strings.count(terms, " "), 1.5, 1)  # a phrase says more than a word
        chosen: list[str] = []
        for place in np.argsort(-worth)[: min(np.count_nonzero(worth), 10 * _MOST_TERMS)]:
            if not set(terms[place].split()) <= set(" ".join(chosen).split()):
                chosen.append(str(terms[place]))
        return chosen[:_MOST_TERMS]

    def _sides(self, labels: Ints, cluster: int) -> tuple[Bools, Bools]:
        sampled = labels[self.rows]
        return sampled == cluster, (sampled != cluster) & (sampled != ASIDE)

    def _measures(self, inside: Bools, outside: Bools) -> Iterator[Trait]:
        scales, ranks = self.scales
        gaps = (inside / inside.sum() - outside / outside.sum()).astype(np.float32) @ ranks
        for place in np.argsort(-np.abs(gaps))[:_MOST_TRAITS]:
            name, scale = scales[place]
            known = ~np.isnan(scale.values)
            if (inside & known).any() and (outside & known).any():
                yield _measure(name, scale, inside & known, outside & known, float(gaps[place]))

    def _genes(self, inside: Bools, outside: Bools) -> Iterator[Trait]:
        """The most raised markers."""
        if (genes := self.facets.single_cells.genes) is None:
            return
        table = marker_table(genes, self.rows[inside], self.rows[outside])[:_MOST_TRAITS]
        # A rank-sum z over this is the difference of the mean standardised ranks.
        n, m = (min(side.sum(), MOST_CELLS) for side in (inside, outside))
        gaps = table["score"] / np.sqrt(n * m / (n + m))
        for name, gap in zip(table["gene"], gaps, strict=True):
            yield _measure(
                name, Scale(genes.expression(name)[self.rows], False), inside, outside, gap
            )

    @cached_property
    def scales(self) -> tuple[list[tuple[str, Scale]], Floats]:
        """With each value's standardised rank, so that a few huge values decide nothing."""
        from scipy.stats import rankdata

        scales = [
            (name, Scale(facet.values[self.rows], facet.is_date))
            for name, role in self.facets.roles.items()
            if role in ("number", "date") and isinstance(facet := self.facets.of(name), Scale)
        ]
        ranks = np.zeros((len(self.rows), len(scales)), np.float32)
        for place, (_, scale) in enumerate(scales):
            if (known := ~np.isnan(scale.values)).any():
                rank = rankdata(scale.values[known])
                ranks[known, place] = (rank - rank.mean()) / (rank.std() or 1)
        return scales, ranks

    @cached_property
    def classes(self) -> dict[str, Classes]:
        return {
            name: Classes(facet.codes[self.rows], facet.names)
            for name, role in self.facets.roles.items()
            if role == "category" and isinstance(facet := self.facets.of(name), Classes)
            if facet.names
        }

    @cached_property
    def _terms(self) -> tuple[Any, sparse.csr_array]:
        columns = [
            [text[:_LONGEST_TEXT] for text in self.source.column(name).texts_of(self.rows)]
            for name, role in self.facets.roles.items()
            if role == "text"
        ]
        counter = term_counter(binary=True, ngram_range=(1, 2), min_df=2, max_features=50_000)
        try:
            present = counter.fit_transform(map("\n".join, zip(*columns, strict=True)))
        except ValueError:  # no text, or no term that recurs
            return np.array([], str), sparse.csr_array((len(self.rows), 0))
        terms = counter.get_feature_names_out().astype(str)
        telling = np.array([*map(_is_telling, terms)], bool)
        return terms[telling], sparse.csr_array(present)[:, telling]


def _is_telling(term: str) -> bool:
    return FILLERS.isdisjoint(term.split())


def _measure(name: str, scale: Scale, inside: Bools, outside: Bools, gap: float) -> Trait:
    values = scale.values
    low, high = np.nanquantile(values, [0.005, 0.995])
    edges = np.histogram_bin_edges([low, high], _BINS)
    shares = (
        np.histogram(values[s].clip(low, high), edges)[0] / s.sum() for s in (inside, outside)
    )
    here, there = (scale.spell(float(np.median(values[side]))) for side in (inside, outside))
    word = (("low", "high"), ("early", "late"))[scale.is_date][gap > 0]
    detail = f"median {here}, against {there} elsewhere"
    bins = [*map(scale.spell, edges[:-1].tolist())]
    return Trait(name, f"{word} {name}", detail, abs(gap), bins, *(s.tolist() for s in shares))


def category_gaps(here: Floats, there: Floats, overall: Floats) -> Floats:
    """For each value, how much larger its share of the rows is here, in standard deviations."""
    # A rare value says little about a whole cluster, however much rarer it is elsewhere.
    return np.asarray((here - there) / np.sqrt(overall * (1 - overall)).clip(min=0.3))


def _category(name: str, classes: Classes, inside: Bools, outside: Bools) -> Trait:
    codes, count = classes.codes + 1, len(classes.names) + 1
    here, there = (np.bincount(codes[s], minlength=count)[1:] / s.sum() for s in (inside, outside))
    overall = np.bincount(codes, minlength=count)[1:] / len(codes)
    gaps = category_gaps(here, there, overall)
    best = int(gaps.argmax())
    shown = [*dict.fromkeys([best, *np.argsort(-here - there)[:4].tolist()])][:4]
    return Trait(
        name,
        f"{name} {classes.names[best]}",
        f"{here[best]:.0%} of its rows, against {there[best]:.0%} elsewhere",
        float(gaps[best]),
        [classes.names[each] for each in shown],
        here[shown].tolist(),
        there[shown].tolist(),
        ordered=False,
    )
