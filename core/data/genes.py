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
from .expression import Units, expression_units, log_normalised, values_by_file
from .names import similar_names, unique_names
from .readers.h5ad import open_h5ad
from .source import Source

# Where CELLxGENE and Scanpy keep the symbols, if the genes go by Ensembl's ids.
_SYMBOL_COLUMNS = ("feature_name", "gene_symbols")


@dataclass(frozen=True, eq=False)
class Genes:
    names: list[str]
    values: Any  # (cells, genes), dense or CSR. Counts have been normalised and logged.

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
    """Without the files, or the package to open them, the genes are those of the matrix."""
    files = [*map(open_h5ad, source.annotated)] if find_spec("anndata") else []
    if not files:
        matrix = source.matrix
        if matrix is None or not matrix.columns:
            return SingleCells()
        # Copies, as a file that stays mapped cannot be deleted on Windows.
        values = _logged([each.copy() for each in values_by_file(source)])
        names = _beside(source.cells.names, matrix.columns)
        return SingleCells(None if values is None else Genes(names, values))
    genes = genes_of(files, source.cells.names)
    umap = files[0].obsm.get("X_umap")
    places = np.empty((0, 0)) if umap is None else np.asarray(umap, np.float32)
    is_map = places.ndim == 2 and places.shape[1] >= 2 and np.isfinite(places[:, :2]).all(1).any()
    return SingleCells(genes, places[:, :2] if is_map else None)


def genes_of(files: Sequence[Any], columns: Sequence[str] = ()) -> Genes | None:
    """Those that all the files have: of a file's `raw`, as in Scanpy, or else of its `X`."""
    fullest = [each if each.raw is None else each.raw for each in files]
    return _shared_genes(fullest, columns) or _shared_genes(files, columns)


def _shared_genes(files: Sequence[Any], columns: Sequence[str]) -> Genes | None:
    ids = [pd.Index(unique_names(map(str, each.var_names))) for each in files]
    shared = reduce(lambda one, other: one[one.isin(other)], ids)
    if shared.empty or any(each.X is None for each in files):
        return None
    var = files[0].var
    symbols = next((var[name] for name in _SYMBOL_COLUMNS if name in var), var.index)
    names = pd.Series(np.asarray(symbols, object), ids[0])[shared].fillna(shared.to_series())
    parts = [sparse.csr_array(f.X) if sparse.issparse(f.X) else np.asarray(f.X) for f in files]
    if len(files) > 1:
        parts = [part[:, own.get_indexer(shared)] for part, own in zip(parts, ids, strict=True)]
    values = _logged(parts)
    return None if values is None else Genes(_beside(columns, [*map(str, names)]), values)


def _beside(columns: Sequence[str], names: Sequence[str]) -> list[str]:
    """Genes are chosen by name as columns are, so none may have a column's."""
    return unique_names([*columns, *names])[len(columns) :]


def _logged(parts: Sequence[Any]) -> Any:
    """Every file's values in the first one's units, with counts logged. None if that cannot be."""
    wanted, values = expression_units(parts[0]), [parts[0]]
    for part in parts[1:]:
        if wanted is not None:
            if not (own := Units.of(part, wanted)).converts_to(wanted):
                return None
            part = own.convert(part, wanted)
        values.append(part)
    joined = (
        values[0] if len(values) == 1 else sparse.vstack([*map(sparse.csr_array, values)], "csr")
    )
    return log_normalised(joined) if wanted and wanted.form == "counts" else joined
