"""Names for groups of a table's rows, such as "Garden aisle, high weight"."""

import re
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..records import Floats
from .traits import LEAST_STRENGTH, Traits, category_gaps

_MOST_PARTS = 5
_LEVELS = "low", "medium", "high"
_UNIT = re.compile(r"(?<=\S)\s*[(\[].*[)\]]$")
_WORDS = re.compile(r"[^\W\d]{3}\D*")
_WORD_GAP = re.compile(r"_|(?<=[a-z]{3})(?=[A-Z][a-z])")
_ANSWERS = frozenset({"yes", "no", "true", "false"})


class _Part(NamedTuple):
    strength: float
    level: str  # such as "high". A category has none.
    subject: str


class TableNames:
    def __init__(self, traits: Traits, means: sparse.csr_array) -> None:
        """`means` is `(groups, traits.rows)`, and averages over each group."""
        self._scales, ranks = traits.scales
        self._sampled = means.sum(1) > 0
        self._ranks = means @ ranks
        known = np.array([~np.isnan(scale.values) for _, scale in self._scales], np.float32)
        known = means @ known.reshape(-1, len(ranks)).T
        # How far a group lies from the middle of a column that has values on both sides of it.
        self._spreads = np.sqrt((means @ ranks**2 + 1 - known).clip(0))
        self._spreads[:, (ranks.min(0) > -1) | (ranks.max(0) < 1)] = 1
        self._categories = []
        for name, (codes, values) in traits.classes.items():
            filled = np.flatnonzero(codes >= 0)
            cells = np.ones(len(filled)), (filled, codes[filled])
            is_value = sparse.csr_array(cells, (len(codes), len(values)))
            self._categories.append((name, values, means @ is_value, is_value.mean(0)))

    def names(self, group: int, others: Floats, broad: bool) -> list[str]:
        """The best first."""
        found = self._parts(group, others) if self._sampled[group] else []
        parts = sorted((each for each in found if each.strength >= LEAST_STRENGTH), reverse=True)
        sizes = (1, 2, 3) if broad else (2, 3, 1)
        return [_joined(each) for size in sizes for each in combinations(parts[:_MOST_PARTS], size)]

    def _parts(self, group: int, others: Floats) -> list[_Part]:
        parts = []
        gaps, middling = self._ranks[group] - others @ self._ranks, 1.5 - 2 * self._spreads[group]
        for place in np.argsort(-np.maximum(np.abs(gaps), middling), kind="stable")[:_MOST_PARTS]:
            (name, scale), gap = self._scales[place], float(gaps[place])
            low, medium, high = ("early", "mid", "late") if scale.is_date else _LEVELS
            level = medium if middling[place] > abs(gap) else high if gap > 0 else low
            parts.append(_Part(max(abs(gap), middling[place]), level, _plain(name)))
        for name, values, shares, overall in self._categories:
            here = shares[[group]].toarray()[0]
            gaps = category_gaps(here, others @ shares, overall) * (here >= 0.5)
            value, column = values[best := int(gaps.argmax())], _plain(name)
            is_word = _WORDS.fullmatch(value) and value.casefold() not in _ANSWERS
            subject = f"{value} {column}" if is_word else f"{column}: {value}"
            parts.append(_Part(float(gaps[best]), "", subject))
        return parts


def _joined(parts: tuple[_Part, ...]) -> str:
    """Categories come first, and two high columns are "high length and width"."""
    levels = ["", *(each.level for each in parts)]
    ordered = sorted(parts, key=lambda each: levels.index(each.level))
    return ", ".join(
        f"{level} {' and '.join(subjects)}" if level else ", ".join(subjects)
        for level, alike in groupby(ordered, lambda each: each.level)
        for subjects in [[each.subject for each in alike]]
    )


def _plain(column: str) -> str:
    return _WORD_GAP.sub(" ", _UNIT.sub("", column))
