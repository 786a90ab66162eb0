"""AnnData as it was given, with the results as further columns of `obs`."""

import shutil
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from ...files import replacing
from ..names import unique_names
from ..readers.h5ad import anndata_module, open_h5ad


def write_annotated(path: Path, originals: Sequence[Path], results: pd.DataFrame) -> None:
    data, *others = map(open_h5ad, originals)
    if others:
        with warnings.catch_warnings(action="ignore"):  # of names that recur, which may be meant
            joining = {"join": "outer", "merge": "first", "uns_merge": "first"}
            data = anndata_module().concat([data, *others], **joining)
    names = unique_names([*map(str, data.obs.columns), *results.columns])[data.obs.shape[1] :]
    for name, (_, values) in zip(names, results.items(), strict=True):
        data.obs[name] = values.astype("category").array if values.dtype == "str" else values.array
    if "map_x" in results:
        place = unique_names([*data.obsm, "X_linkwise"])[-1]
        data.obsm[place] = results[["map_x", "map_y"]].to_numpy()
    save_h5ad(data, path)


def save_h5ad(data: Any, path: Path) -> None:
    tables = [data.obs, data.var, data.obsm, data.varm, data.uns, data.raw and data.raw.var]
    for table in _tables_in(dict(enumerate(tables))):
        _use_plain_text(table)
    with replacing(path) as file, TemporaryDirectory(prefix="linkwise-") as scratch:
        written = Path(scratch, "labelled.h5ad")
        data.write_h5ad(written, convert_strings_to_categoricals=False)
        with written.open("rb") as content:
            shutil.copyfileobj(content, file)


def _tables_in(entries: Mapping[Any, Any]) -> Iterator[pd.DataFrame]:
    for entry in entries.values():
        if isinstance(entry, pd.DataFrame):
            yield entry
        elif isinstance(entry, Mapping):
            yield from _tables_in(entry)


def _use_plain_text(table: pd.DataFrame) -> None:
    """Before 0.13, anndata can neither write nor read pandas' own type for text."""
    if table.index.dtype == "str":
        table.index = table.index.astype(object)
    for name, column in table.items():
        if column.dtype == "str":
            table[name] = column = column.astype("category" if column.hasnans else object)
        if column.dtype == "category" and column.cat.categories.dtype == "str":
            plain = pd.CategoricalDtype(column.cat.categories.astype(object), column.cat.ordered)
            table[name] = pd.Categorical.from_codes(column.cat.codes.to_numpy(), dtype=plain)
