"""Names that would suit sets of rows, from their texts, their genes or their columns."""

from collections.abc import Sequence
from textwrap import shorten

import numpy as np
from scipy import sparse

from ..records import Floats, Ints
from .markers import MarkerNames
from .phrases import Phrases
from .table_names import TableNames
from .traits import Traits

_MOST_ROWS, _ROWS_A_SET = 15_000, (30, 300)
_MOST_CHARACTERS, _CHARACTERS_A_TEXT = 2_000_000, (200, 3000)
_MOST_CELLS = 5000
_LONGEST_NAME = 60


def possible_names(traits: Traits, row_sets: Sequence[Ints], broad: bool) -> list[list[str]]:
    """For each of the disjoint sets, the best first. One that nothing sets apart has none."""
    source, facets, count = traits.source, traits.facets, len(row_sets) + 1
    owners = np.full(len(source), len(row_sets))  # the last set is of all the other rows
    for place, rows in enumerate(row_sets):
        owners[rows] = place
    sizes = np.bincount(owners, minlength=count)

    rows = _some_of_each(owners, _MOST_ROWS // count)
    texts = _texts(traits, rows)
    phrases = Phrases(texts, owners[rows], count)
    written = _means(owners[rows], count) @ np.array([*map(bool, texts)]) >= 0.5
    others: list[MarkerNames | TableNames] = [
        TableNames(traits, _means(owners[traits.rows], count))
    ]
    if genes := facets.single_cells.genes:
        rows = _some_of_each(owners, _MOST_CELLS // count)
        others.insert(0, MarkerNames(genes, rows, _means(owners[rows], count)))

    found = []
    for place in range(len(row_sets)):
        namers: list[Phrases | MarkerNames | TableNames] = [*others]
        namers.insert(0 if written[place] else len(namers), phrases)
        weights = _contrast(sizes, place)
        offers = (each.names(place, weights, broad) for each in namers if sizes[place])
        found.append([*map(_tidied, next(filter(None, offers), []))])
    return found


def _contrast(sizes: Ints, place: int) -> Floats:
    """How much each set counts among those that one is told from.

    Half goes to the sets that are named with it, or the parts of a divided group would all be
    named for what they share.
    """
    every = sizes * (np.arange(len(sizes)) != place)
    named = np.r_[every[:-1], 0]
    weights = every / max(every.sum(), 1) + named / max(named.sum(), 1)
    return np.asarray(weights / max(weights.sum(), 1))


def _some_of_each(owners: Ints, wanted: int) -> Ints:
    """A row's chance is the same in every version, so a name changes only with its rows."""
    shuffled = np.argsort(np.random.default_rng(0).random(len(owners)))
    rows = shuffled[np.argsort(owners[shuffled], kind="stable")]
    places = np.arange(len(rows)) - np.searchsorted(owners[rows], owners[rows])
    return np.sort(rows[places < np.clip(wanted, *_ROWS_A_SET)])


def _means(owners: Ints, count: int) -> sparse.csr_array:
    cells = 1 / np.bincount(owners)[owners], (owners, np.arange(len(owners)))
    return sparse.csr_array(cells, (count, len(owners)), dtype=np.float32)


def _texts(traits: Traits, rows: Ints) -> list[str]:
    length = int(np.clip(_MOST_CHARACTERS // len(rows), *_CHARACTERS_A_TEXT))
    columns = [
        [text[:length] for text in traits.source.column(name).texts_of(rows)]
        for name, role in traits.facets.roles.items()
        if role == "text"
    ]
    return [". ".join(filter(None, cells)) for _, *cells in zip(rows, *columns, strict=True)]


def _tidied(name: str) -> str:
    """With a capital, unless the first word has its own, as "iPhone" has."""
    name = shorten(name, _LONGEST_NAME, placeholder="") or name[:_LONGEST_NAME]
    return name[:1].upper() + name[1:] if name.partition(" ")[0].islower() else name
