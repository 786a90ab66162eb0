"""AnnData as it was given, with the results as further columns of `obs`."""

import shutil
from collections.abc import MutableMapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from pandas.api.extensions import ExtensionArray

from ...files import replacing
from ..names import unique_names
from ..readers.h5ad import open_h5ad
from .joined_h5ad import joined


def write_annotated(path: Path, originals: Sequence[Path], results: pd.DataFrame) -> list[str]:
    """Returns what the user should know."""
    files = [*map(open_h5ad, originals)]
    data, notices = joined(files) if len(files) > 1 else (files[0], [])
    names = unique_names([*map(str, data.obs.columns), *results.columns])[data.obs.shape[1] :]
    for name, (_, values) in zip(names, results.items(), strict=True):
        data.obs[name] = values.astype("category").array if values.dtype == "str" else values.array
    if "map_x" in results:
        place = unique_names([*data.obsm, "X_linkwise"])[-1]
        data.obsm[place] = results[["map_x", "map_y"]].to_numpy()
    save_h5ad(data, path)
    return notices


def save_h5ad(data: Any, path: Path) -> None:
    tables = [data.obs, data.var, data.obsm, data.varm, data.uns, data.raw and data.raw.var]
    _use_plain_text(dict(enumerate(tables)))
    with replacing(path) as file, TemporaryDirectory(prefix="linkwise-") as scratch:
        written = Path(scratch, "labelled.h5ad")
        data.write_h5ad(written, convert_strings_to_categoricals=False)
        with written.open("rb") as content:
            shutil.copyfileobj(content, file)


def _use_plain_text(entries: MutableMapping[Any, Any]) -> None:
    """Before 0.13, anndata cannot write pandas' own types for text, though it reads them."""
    for key, entry in [*entries.items()]:
        if isinstance(entry, pd.DataFrame):
            if isinstance(entry.index.dtype, pd.StringDtype):
                entry.index = entry.index.astype(object)
            for name, column in entry.items():
                if isinstance(column.dtype, pd.StringDtype | pd.CategoricalDtype):
                    values = _plain(column.array)
                    entry[name] = pd.Series(values, entry.index, values.dtype)
        elif isinstance(entry, MutableMapping):
            _use_plain_text(entry)
        elif isinstance(entry, ExtensionArray):
            entries[key] = _plain(entry)


def _plain(values: ExtensionArray) -> Any:
    if isinstance(values.dtype, pd.StringDtype):
        return _plain(pd.Categorical(values)) if values.isna().any() else values.to_numpy(object)
    if isinstance(values, pd.Categorical) and isinstance(values.categories.dtype, pd.StringDtype):
        plain = pd.CategoricalDtype(values.categories.astype(object), values.ordered)
        return pd.Categorical.from_codes(values.codes, dtype=plain)
    return values
