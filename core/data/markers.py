"""The genes that tell some cells from others."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse, stats

from ..records import Floats, Ints
from .genes import Genes

MOST_CELLS = 3000  # of each side
_NAMING_GENES = 6


def marker_table(genes: Genes, inside: Ints, outside: Ints) -> pd.DataFrame:
    """Every gene, from the most raised in the cells `inside` to the most lowered.

    The figures are those of Scanpy's `rank_genes_groups` with `method="wilcoxon"`: the rank-sum
    test's z without a correction for ties, and its p adjusted by Benjamini and Hochberg.
    """
    rng = np.random.default_rng(0)
    inside, outside = (rng.permutation(rows)[:MOST_CELLS] for rows in (inside, outside))
    values, n, m = genes.of_cells(np.r_[inside, outside]), len(inside), len(outside)
    scores = (_rank_sums(values, n) - n * (n + m + 1) / 2) / np.sqrt(n * m * (n + m + 1) / 12)
    here, there = values[:n], values[n:]
    # Scaled values say neither whether a cell expresses a gene nor how many times more.
    is_logged = not (values.data < 0).any()
    unknown = np.full(len(scores), np.nan)
    with np.errstate(over="ignore", invalid="ignore"):
        ratios = (np.expm1(here.mean(0)) + 1e-9) / (np.expm1(there.mean(0)) + 1e-9)
        changes = np.log2(ratios)
    table = pd.DataFrame(
        {
            "gene": genes.names,
            "score": scores,
            "log2_fold_change": np.where(np.isfinite(changes) & is_logged, changes, np.nan),
            "share_inside": (here > 0).sum(0) / n if is_logged else unknown,
            "share_outside": (there > 0).sum(0) / m if is_logged else unknown,
            "p_adjusted": stats.false_discovery_control(2 * stats.norm.sf(np.abs(scores))),
        }
    )
    return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def _rank_sums(values: sparse.csr_array, first: int) -> Floats:
    """For each column, the sum of the ranks of its `first` rows. Ties share their mean rank.

    A column's zeros are one tie, so only the other values are sorted.
    """
    columns, (rows, count) = values.tocsc(), values.shape
    sums = np.empty(count)
    for column, (start, stop) in enumerate(zip(columns.indptr, columns.indptr[1:], strict=False)):
        given, zeros = columns.data[start:stop], rows - (stop - start)
        own, ordered = given[columns.indices[start:stop] < first], np.sort(given)
        ranks = (ordered.searchsorted(own) + ordered.searchsorted(own, "right") + 1) / 2
        of_zero = ordered.searchsorted(0) + (zeros + 1) / 2
        sums[column] = ranks.sum() + zeros * (own > 0).sum() + of_zero * (first - len(own))
    return sums


class MarkerNames:
    """Names such as "CD79A+ MS4A1+ cells", from some cells of each group."""

    def __init__(self, genes: Genes, rows: Ints, means: sparse.csr_array) -> None:
        """`means` is `(groups, rows)`, and averages over each group."""
        values, self._genes = genes.of_cells(rows), genes.names
        self._levels, self._shares = ((means @ each).toarray() for each in (values, values > 0))

    def names(self, group: int, others: Floats, broad: bool) -> list[str]:
        """The best first. A gene counts if it is higher in the group, and in more of its cells."""
        higher, commoner = (
            (each[group] - others.astype(np.float32) @ each).clip(0)
            for each in (self._levels, self._shares)
        )
        worth = higher * (commoner + 0.01) ** 2
        raised = np.flatnonzero(worth)
        best = raised[np.argsort(-worth[raised], kind="stable")[:_NAMING_GENES]]
        marks = [f"{self._genes[each]}+" for each in best]
        pairs = [*map(" ".join, combinations(marks, 2))]
        return [f"{each} cells" for each in (marks + pairs if broad else pairs + marks)]
