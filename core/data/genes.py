"""What AnnData files hold besides the matrix that is learned from: every gene, and a UMAP."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..records import Floats, Ints
from .features.vectors import are_counts, log_normalised
from .names import similar_names, unique_names
from .readers.h5ad import open_h5ad
from .source import Source

# Where CELLxGENE and Scanpy keep the symbols, if the genes go by Ensembl's ids.
_SYMBOL_COLUMNS = ("feature_name", "gene_symbols")


@dataclass(frozen=True, eq=False)
class Genes:
    names: list[str]
    values: Any  # (cells, genes), dense or CSR. Raw counts have been normalised and logged.

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def search(self, text: str) -> list[str]:
        """The names that hold `text`, whatever its case. Short ones that begin so come first."""
        wanted = text.strip().casefold()
        found = [name for name in self.names if wanted in name.casefold()]
        return sorted(found, key=lambda e: (not e.casefold().startswith(wanted), len(e), e))

    def named(self, text: str) -> str | None:
        """Whatever its case."""
        return similar_names([text], self.names).get(text)

    def expression(self, name: str) -> Floats:
        """In every cell."""
        return np.asarray(
            sparse.csr_array(self.values[:, [self.places[name]]]).toarray()[:, 0], float
        )

    def of_cells(self, rows: Ints) -> sparse.csr_array:
        values = sparse.csr_array(self.values[rows], dtype=np.float32)
        values.sum_duplicates()
        values.data[np.isnan(values.data)] = 0
        values.eliminate_zeros()
        return values


class SingleCells(NamedTuple):
    genes: Genes | None = None
    umap: Floats | None = None  # of the first file's cells


def read_single_cells(source: Source) -> SingleCells:
    """The genes are those of `raw` if every file has it, as in Scanpy, and otherwise of `X`.

    Only those that all the files have are kept. Without the files, or the package to open them,
    the genes are those that the project learns from.
    """
    files = [*map(open_h5ad, source.annotated)] if find_spec("anndata") else []
    if not files:
        matrix = source.matrix
        if matrix is None or not matrix.columns:
            return SingleCells()
        values = matrix.values.copy()  # a file that stays mapped cannot be deleted on Windows
        return SingleCells(Genes(_beside(source, matrix.columns), _logged(values)))
    has_raw = all(each.raw is not None for each in files)
    genes = _shared_genes(source, [each.raw if has_raw else each for each in files])
    umap = files[0].obsm.get("X_umap")
    places = np.empty((0, 0)) if umap is None else np.asarray(umap, np.float32)
    is_map = places.ndim == 2 and places.shape[1] >= 2 and np.isfinite(places[:, :2]).all(1).any()
    return SingleCells(genes, places[:, :2] if is_map else None)


def _shared_genes(source: Source, files: Sequence[Any]) -> Genes | None:
    ids = [pd.Index(unique_names(map(str, each.var_names))) for each in files]
    shared = reduce(lambda one, other: one[one.isin(other)], ids)
    if shared.empty or any(each.X is None for each in files):
        return None
    var = files[0].var
    symbols = next((var[name] for name in _SYMBOL_COLUMNS if name in var), var.index)
    names = pd.Series(np.asarray(symbols, object), ids[0])[shared].fillna(shared.to_series())
    values = _logged(files[0].X)
    if len(files) > 1:
        parts = [values, *(_logged(each.X) for each in files[1:])]
        parts = [part[:, own.get_indexer(shared)] for part, own in zip(parts, ids, strict=True)]
        values = sparse.vstack([*map(sparse.csr_array, parts)], "csr")
    return Genes(_beside(source, [*map(str, names)]), values)


def _beside(source: Source, names: Sequence[str]) -> list[str]:
    """Genes are chosen by name as columns are, so none may have a column's."""
    return unique_names([*source.cells.names, *names])[len(source.cells.names) :]


def _logged(values: Any) -> Any:
    values = sparse.csr_array(values) if sparse.issparse(values) else np.asarray(values)
    return log_normalised(values) if are_counts(values) else values
