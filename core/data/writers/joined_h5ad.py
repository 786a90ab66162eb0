"""Several AnnData files as one, with nothing lost that `anndata.concat` would drop or confuse."""

import warnings
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from ..embeddings import Landmarks
from ..expression import Units
from ..genes import genes_of
from ..names import listing, unique_names
from ..readers.h5ad import anndata_module


def joined(files: Sequence[Any]) -> tuple[Any, list[str]]:
    """With what the user should know. It changes the `files`."""
    notices = [*_set_embeddings_apart(files), *_on_units("X", [each.X for each in files])]
    raws = [each if each.raw is None else each.raw for each in files]
    lacking = sum(each.raw is None for each in files)
    with warnings.catch_warnings(action="ignore"):  # of names that recur, which may be meant
        for each in files:
            each.raw = None
        data = _concat(files)
        if lacking < len(files):
            bare = anndata_module().AnnData
            data.raw = _concat([bare(each.X, var=each.var, varm=dict(each.varm)) for each in raws])
            notices += _on_units("raw", [each.X for each in raws])
    if 0 < lacking < len(files):
        notices.append("Where a file had no raw, its X stands in for it.")
    return data, notices


def _concat(files: Sequence[Any]) -> Any:
    for each in files:
        each.var_names_make_unique()
    data = anndata_module().concat(files, join="outer", merge="first", uns_merge="first")
    # By itself it leaves a later file's own genes without details, and flags that cannot be saved.
    var = reduce(pd.DataFrame.combine_first, (each.var.astype(object) for each in files))
    columns = dict.fromkeys(name for each in files for name in each.var)
    var = var.loc[data.var_names, [*columns]].infer_objects()
    for name, column in var.items():
        if column.dtype == object:
            var[name] = column.convert_dtypes()
    data.var = var
    return data


def _set_embeddings_apart(files: Sequence[Any]) -> list[str]:
    """A later file's own PCA or UMAP gets another name, as it does not share the first's axes."""
    first, renamed = files[0], []
    taken = [name for each in files for name in each.obsm]
    for name in [name for name, entry in first.obsm.items() if _is_embedding(name, entry)]:
        landmarks = Landmarks.fit(first.obsm[name], genes_of([first]))
        for later in files[1:]:
            entry = later.obsm.get(name)
            if _is_embedding(name, entry) and landmarks.doubt(entry, genes_of([later])):
                taken.append(unique_names([*dict.fromkeys(taken), name])[-1])
                later.obsm[taken[-1]] = later.obsm.pop(name)
                renamed.append(taken[-1])
    if not renamed:
        return []
    return [f"Later files' embeddings that may have other axes are kept apart: {listing(renamed)}."]


def _is_embedding(name: str, entry: Any) -> bool:
    """By Scanpy's convention, which leaves out such entries as "spatial"."""
    is_array = isinstance(entry, np.ndarray) and entry.ndim == 2 and entry.dtype.kind == "f"
    return name.startswith("X_") and is_array


def _on_units(name: str, matrices: Sequence[Any]) -> list[str]:
    kinds = dict.fromkeys(str(Units.of(each)) for each in matrices if each is not None)
    if len(kinds) < 2:
        return []
    return [f"{name} has each file's values as they were given: {' and '.join(kinds)}."]
