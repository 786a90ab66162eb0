"""Reads an AnnData file: one matrix to learn from, and `obs` as the details to show.

It needs an optional package.
"""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

from ...errors import LinkwiseError
from ...records import Progress, no_progress
from ..limits import MAX_UNPACKED_BYTES, check_unpacked
from ..names import listing, unique_names
from ..options import ReadOptions
from ..source import Matrix, Source
from .arrays import checked_values
from .frames import cells_of_frame
from .tables import table_source


def read_annotated(path: Path, options: ReadOptions, progress: Progress) -> Source:
    progress("Reading the file", 0)
    data = open_h5ad(path)
    of_genes = {"X": data.X} | {key: each for key, each in data.layers.items() if key}
    of_genes = {key: each for key, each in of_genes.items() if each is not None and data.n_vars}
    # Without genes, the widest embedding says most: a UMAP has two values a cell.
    embeddings = [key for key, each in data.obsm.items() if _holds_numbers(each)]
    widest = max(embeddings, key=lambda key: data.obsm[key].shape[1], default="X")
    of_genes = {key: each for key, each in of_genes.items() if key not in embeddings}
    matrices = of_genes | {key: data.obsm[key] for key in embeddings}
    name = options.get("matrix", next(iter(of_genes), widest))
    if name not in matrices:
        raise LinkwiseError(
            f'"{path.name}" has no matrix "{name}". It has: {listing([*matrices]) or "none"}.'
        )
    details = data.obs.reset_index(names=data.obs.index.name or "obs_names", allow_duplicates=True)
    cells, notes = cells_of_frame(details), []
    if len(matrices) > 1 and "matrix" not in options:
        others = listing([other for other in matrices if other != name])
        notes.append(f'The matrix {name} is read. The "matrix" option can choose {others}.')
    columns = unique_names(map(str, data.var_names)) if name in of_genes else []
    return replace(
        table_source(cells, options, notes),
        matrix=Matrix(
            checked_values(matrices[name]), unique_names([*cells.names, name])[-1], columns
        ),
        annotated=[path],
        usual_roles={cells.names[0]: "id"},
        choices={"matrix": list(matrices)},
    )


def _holds_numbers(entry: Any) -> bool:
    kinds = entry.dtypes if isinstance(entry, pd.DataFrame) else [getattr(entry, "dtype", object)]
    return getattr(entry, "ndim", 0) > 1 and all(map(is_numeric_dtype, kinds))


def with_matrix_like(source: Source, name: str, length: int, genes: Sequence[str]) -> Source:
    """The file's matrix of that `name`, unless another of genes or of that `length` was chosen."""
    matrix = source.matrix
    if not matrix or matrix.name == name or name not in source.choices.get("matrix", ()):
        return source
    is_like = bool(matrix.columns) if genes else matrix.values.shape[1] == length
    if matrix.name == "X" or not is_like:
        return read_annotated(source.annotated[0], {"matrix": name}, no_progress)
    return source


def anndata_module() -> ModuleType:
    try:
        import anndata
    except ImportError:
        raise LinkwiseError(
            "AnnData files need one more package. Install it with: pip install anndata"
        ) from None
    module: ModuleType = anndata
    return module


def open_h5ad(path: Path) -> Any:
    anndata = anndata_module()
    try:
        _check_contents(path)
        with warnings.catch_warnings(action="ignore"):  # of older layouts, which it reads well
            return anndata.read_h5ad(path)
    except LinkwiseError:
        raise
    except Exception as error:  # anndata names no common error for a broken file
        raise LinkwiseError(f'"{path.name}" cannot be read as AnnData: {error}') from error


def _check_contents(path: Path) -> None:
    """HDF5 lets a small file claim any size, and take its values from other files."""
    import h5py

    with h5py.File(path) as file:
        links: list[tuple[str, Any]] = []
        file.visititems_links(lambda name, link: links.append((name, link)))
        foreign = any(isinstance(link, h5py.ExternalLink) for _, link in links)
        items = [] if foreign else [file[name] for name, _ in links]
        arrays = [item for item in items if isinstance(item, h5py.Dataset)]
        if foreign or any(array.external or array.is_virtual for array in arrays):
            raise LinkwiseError(f'"{path.name}" refers to other files. Save it again as one file.')
        unpacked = sum(array.nbytes for array in arrays if array.shape is not None)
        check_unpacked(path.name, path.stat().st_size, unpacked, MAX_UNPACKED_BYTES)
