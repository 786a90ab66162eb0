"""Brings the columns of DataFrames and Parquet files to the few types that a project stores."""

from io import BytesIO
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from PIL.Image import Image
from pyarrow import types

from ...errors import LinkwiseError
from ..cells import Cells
from ..limits import check_table_size
from ..names import unique_names
from ..values import plain_values, typed_column
from .cell_sizes import check_cells


def cells_of_frame(frame: pd.DataFrame) -> Cells:
    check_table_size(*frame.shape)
    names = unique_names(str(name) for name in frame.columns)
    columns = {}
    for name, (_, column) in zip(names, frame.items(), strict=True):
        try:
            cells = _column(column)
            columns[name] = cells.cast(pa.string()) if types.is_null(cells.type) else cells
        except (pa.ArrowException, ValueError, OverflowError, OSError) as error:
            raise LinkwiseError(f'Column "{name}" cannot be stored: {error}.') from None
    check_cells(pa.table(columns))
    return Cells.of(columns)


def stored(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Where an extension type's storage would mean nothing to a person, the cells become text."""
    kind = cells.type
    if types.is_run_end_encoded(kind):
        return stored(pc.run_end_decode(cells))
    if isinstance(kind, pa.BaseExtensionType):
        storage = pa.chunked_array([each.storage for each in cells.chunks], kind.storage_type)
        if kind.extension_name == "arrow.uuid":
            ids = [each and str(UUID(bytes=each)) for each in storage.to_pylist()]
            return pa.chunked_array([ids], pa.string())
        if kind.extension_name.startswith("pandas."):  # periods and intervals
            return pa.chunked_array([pa.array(cells.to_pandas().astype("str"), pa.string())])
        return storage.cast(pa.bool_()) if kind.extension_name == "arrow.bool8" else stored(storage)
    if "list_view" in str(kind):  # Arrow's cast of these gives wrong offsets
        return pa.chunked_array([cells.to_pylist()], _stored_type(kind))
    return cells.cast(_stored_type(kind))


def _column(column: pd.Series) -> pa.Array | pa.ChunkedArray:
    if isinstance(column.dtype, pd.SparseDtype | pd.CategoricalDtype):
        column = pd.Series(column.to_numpy())
    if column.dtype == object:
        return typed_column([*map(_storable, plain_values(column))])
    cells = pa.array(column.astype("str") if column.dtype.name.startswith("complex") else column)
    return stored(cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells]))


def _storable(value: object) -> object:
    if isinstance(value, Image):
        value.save(saved := BytesIO(), "PNG" if value.mode not in ("CMYK", "F") else "TIFF")
        return saved.getvalue()
    return value


def _stored_type(kind: pa.DataType) -> pa.DataType:
    if isinstance(kind, pa.BaseExtensionType):
        return _stored_type(kind.storage_type)
    if types.is_dictionary(kind):
        return _stored_type(kind.value_type)
    if types.is_struct(kind):
        return pa.struct([each.with_type(_stored_type(each.type)) for each in kind])
    if types.is_list(kind) or types.is_list_view(kind):
        return pa.list_(_stored_type(kind.value_type))
    if types.is_large_list(kind) or types.is_large_list_view(kind):
        return pa.large_list(_stored_type(kind.value_type))
    if types.is_fixed_size_list(kind):
        return pa.list_(_stored_type(kind.value_type), kind.list_size)
    plain = {
        pa.string_view(): pa.large_string(),
        pa.binary_view(): pa.large_binary(),
        pa.float16(): pa.float32(),
    }
    return plain.get(kind, kind)
