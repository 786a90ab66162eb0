"""Puts further rows under a project's own, with every cell of both as it was."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from ..errors import LinkwiseError
from ..records import Progress
from .cells import Cells
from .features.vectors import check_shape
from .limits import MAX_ROWS, check_limit, check_table_size
from .names import find_names, listing, similar_names
from .readers.h5ad import with_matrix_like
from .source import Matrix, Source
from .values import as_text, is_numeric, is_vector


def appended(old: Source, new: Source, needed: Collection[str], progress: Progress) -> Source:
    """`new` must have the `needed` columns. Any other column of either is empty in the other."""
    if not len(new):
        raise LinkwiseError("There are no rows to add.")
    check_limit(len(old) + len(new), MAX_ROWS, "rows")
    if old.matrix:
        new = with_matrix_like(new, old.matrix.name, old.matrix.values.shape[1])
    new = new.with_habits(old.parts[0])
    find_names([name for name in needed if not old.matrix_named(name)], new.cells.names)
    matched = similar_names(old.cells.names, new.cells.names)
    pictures = None
    if old.pictures is not None:
        wanted = [matched[name] for name in old.pictures.names if name in matched]
        new = new.with_pictures(wanted, progress)
        copies = Cells.of({}) if new.pictures is None else new.pictures
        pictures = _stacked(old.pictures, copies, matched, len(old), len(new))
    cells = _stacked(old.cells, new.cells, matched, len(old), len(new))
    extra = [name for name in cells.names if name not in old.cells.names]
    notes = [f"Ignored, as only the added rows have it: {listing(extra)}."] * bool(extra)
    unlabelled = old.labels is None and new.labels is None
    return Source(
        cells,
        [*old.parts, *new.parts],
        _stacked_matrix(old.matrix, new.matrix),
        pictures,
        None if unlabelled else np.concatenate([_labels(old), _labels(new)]),
        [*old.annotated, *new.annotated] if old.annotated and new.annotated else [],
        {**old.usual_roles, **dict.fromkeys(extra, "ignored")},
        [*old.notes, *new.notes, *notes],
    )


def _labels(source: Source) -> NDArray[np.object_]:
    return np.full(len(source), "", object) if source.labels is None else source.labels


def _stacked(
    top: Cells, bottom: Cells, matched: Mapping[str, str], top_rows: int, bottom_rows: int
) -> Cells:
    """`matched` gives the name in `bottom` of a column of `top`."""
    below = {n: n for n in bottom.names if n not in matched.values()} | dict(matched)
    below = {name: own for name, own in below.items() if own in bottom.names}
    above = {name: name for name in top.names}
    kinds = {name: top.schema.field(name).type for name in above}
    for name, own in below.items():
        kind = bottom.schema.field(own).type
        kinds[name] = _shared_type(kinds.get(name, kind), kind)
    check_table_size(top_rows + bottom_rows, len(kinds))
    schema = pa.schema(kinds)

    def groups(cells: Cells, names: Mapping[str, str], rows: int) -> Iterator[pa.Table]:
        for group in cells.groups() if cells.names else [pa.table({"": pa.nulls(rows)})]:
            columns = [
                _as_type(group[names[name]], kind) if name in names else pa.nulls(len(group), kind)
                for name, kind in kinds.items()
            ]
            yield pa.table(columns, schema=schema)

    both = chain(groups(top, above, top_rows), groups(bottom, below, bottom_rows))
    return Cells.spool(schema, both) if kinds else top


def _shared_type(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    if one == other:
        return one
    if is_vector(one) and is_vector(other):
        return pa.list_(pa.float64())
    if is_numeric(one) and is_numeric(other):
        whole = pa.types.is_signed_integer(one) and pa.types.is_signed_integer(other)
        return pa.int64() if whole else pa.float64()
    return pa.large_string()


def _as_type(cells: pa.ChunkedArray, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    if cells.type != kind and pa.types.is_large_string(kind):
        return pa.array(as_text(cells), kind)
    try:
        return cells.cast(kind)
    except pa.ArrowInvalid as error:
        raise LinkwiseError(f"The new rows' numbers do not fit beside the old: {error}.") from None


def _stacked_matrix(top: Matrix | None, bottom: Matrix | None) -> Matrix | None:
    if top is None:
        return None
    if bottom is None:
        raise LinkwiseError("This project's rows are an array, so the new ones must be one too.")
    values = bottom.with_columns(top.columns).values
    check_shape(values.shape[1:], top.values.shape[1:])
    if sparse.issparse(top.values) or sparse.issparse(values):
        return replace(top, values=sparse.vstack([sparse.csr_array(top.values), values], "csr"))
    shaped = values.reshape(-1, *top.values.shape[1:])
    return replace(top, values=np.concatenate([top.values, shaped]))
