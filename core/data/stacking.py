"""Puts one table's cells under another's, in types that lose nothing of either."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import pyarrow as pa

from ..errors import LinkwiseError
from .cell_styles import style_of_type
from .cells import Cells
from .limits import check_table_size
from .source import Source
from .values import STORED_FILE, as_text, is_binary, is_numeric, is_stored_file, is_text, is_vector


def stacked_table(
    old: Source, new: Source, matched: Mapping[str, str]
) -> tuple[Cells, Cells | None]:
    """The cells and their styles. `matched` gives the name in `new` of a column of `old`."""
    cells = stacked_cells(old.cells, new.cells, matched, len(old), len(new))
    return cells, _stacked_styles(old, new, matched, cells)


def stacked_cells(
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
    return stacked_cells(top, bottom, matched, len(old), len(new))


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
