"""Puts further rows under a project's own, with every cell of both as it was."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from ..errors import LinkwiseError
from ..records import Progress
from .cell_styles import style_of_type
from .cells import Cells
from .column import Column
from .embeddings import check_axes, landmarks_of
from .features.vectors import check_finite, check_shape
from .limits import MAX_ROWS, check_limit, check_table_size
from .names import find_names, listing, similar_names
from .readers.h5ad import with_matrix_like
from .roles import measures_problem, read_measures, ticks_problem
from .source import Matrix, Role, Source
from .survey import Survey, label_problems
from .values import STORED_FILE, as_text, is_binary, is_numeric, is_stored_file, is_text, is_vector
from .vectors import read_vectors


def appended(old: Source, new: Source, found: Survey, progress: Progress) -> Source:
    """`new` must have the learned columns. Any other column of either is empty in the other."""
    if not len(new):
        raise LinkwiseError("There are no rows to add.")
    check_limit(len(old) + len(new), MAX_ROWS, "rows")
    if old.matrix:
        new = with_matrix_like(new, old.matrix.name, old.matrix.values.shape[1], old.matrix.columns)
        if landmarks := landmarks_of(old):
            check_axes(new, old.matrix.name, landmarks)
    new = new.with_habits(old.parts[0])
    needed = {name: role for name, role in found.learned.items() if not old.matrix_named(name)}
    for name, own in find_names(needed, new.cells.names).items():
        _check(old, name, new.column(own), needed[name], name in found.plan.forgiving)
    if new.matrix and not sparse.issparse(new.matrix.values):
        check_finite(new.matrix.values.reshape(len(new), -1), 0)
    matched = similar_names(old.cells.names, new.cells.names)
    label, known = matched.get(found.plan.label or ""), matched.get(found.plan.known or "")
    if problems := label_problems(new, label, known):
        raise LinkwiseError(problems[0])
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
        [*old.notes, *(f'"{new.title}": {n}' if new.title else n for n in [*new.notes, *notes])],
        _stacked_styles(old, new, matched, cells),
    )


def _check(old: Source, name: str, new: Column, role: Role, forgiving: bool) -> None:
    """Before the rows are joined, so that a message cites the row of the user's own file."""
    if role == "number" and not forgiving and (problem := ticks_problem(new, old.parts[0])):
        raise LinkwiseError(problem)
    if role in ("number", "date"):
        if problem := measures_problem(new, role, read_measures(new, role), forgiving):
            raise LinkwiseError(problem)
    elif role == "vector" and (vectors := read_vectors(new)).shape[1]:
        check_shape(vectors.shape[1:], read_vectors(old.column(name)).shape[1:])
        check_finite(vectors, 0)


def _stacked_styles(
    old: Source, new: Source, matched: Mapping[str, str], joined: Cells
) -> Cells | None:
    """A typed column that becomes text gets styles, by which exports can type it again."""
    texts = [field.name for field in joined.schema if is_text(field.type)]

    def styles(source: Source, names: Iterable[str]) -> Cells:
        kept = Cells.of({}) if source.styles is None else source.styles
        columns = {name: kept.column(name) for name in kept.names}
        for name in sorted({*names} & {*source.cells.names} - {*kept.names}):
            if style := style_of_type(source.cells.schema.field(name).type):
                columns[name] = pa.repeat(style, len(source))
        return Cells.of(columns)

    top, bottom = styles(old, texts), styles(new, (matched.get(name, name) for name in texts))
    if not top.names and not bottom.names:
        return None
    return _stacked(top, bottom, matched, len(old), len(new))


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
    if is_binary(one) and is_binary(other):
        return pa.large_binary()
    if is_stored_file(one) and is_stored_file(other):
        return STORED_FILE
    # Decimals may be account numbers, whose ends a float would lose.
    if all(is_numeric(kind) and not pa.types.is_decimal(kind) for kind in (one, other)):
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
