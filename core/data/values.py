"""Cells between their forms: Python values, typed columns, and text."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

NO_LABEL = ("", "na", "n/a", "#n/a", "nan", "null", "?", "[]", "{}")
_SPREADSHEET_ERRORS = ("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")
GAPS = (*NO_LABEL, "none", "-", *_SPREADSHEET_ERRORS)

EXACT_INTEGERS = 2**53
_VECTOR = pa.list_(pa.float64())
STORED_FILE = pa.struct({"bytes": pa.binary(), "path": pa.string()})
_LONGEST_HEX = 64  # bytes, which is enough for any hash
_POINT_ZERO = re.compile(r"^(-?[0-9]+)\.0+$")  # in pandas, gaps turn 3 into 3.0


def is_gap(cell: str) -> bool:
    return cell.strip().lower() in GAPS


def is_numeric(kind: pa.DataType) -> bool:
    return bool(types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind))


def is_text(kind: pa.DataType) -> bool:
    return bool(types.is_string(kind) or types.is_large_string(kind))


def is_binary(kind: pa.DataType) -> bool:
    tests = (types.is_binary, types.is_large_binary, types.is_fixed_size_binary)
    return any(test(kind) for test in tests)


def is_stored_file(kind: pa.DataType) -> bool:
    """A file's bytes beside its path, as the model hub's data sets keep images."""
    return types.is_struct(kind) and {field.name for field in kind} == {"bytes", "path"}


def is_list(kind: pa.DataType) -> bool:
    return bool(types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind))


def is_vector(kind: pa.DataType) -> bool:
    return is_list(kind) and is_numeric(kind.value_type)


def kind_of(value: object) -> pa.DataType | None:
    """The column type that holds this value without loss. None for an empty cell."""
    match value:
        case None:
            return None
        case bool():
            return pa.bool_()
        case int():
            return pa.int64() if abs(value) <= EXACT_INTEGERS else pa.string()
        case float():
            return pa.float64()
        case datetime():
            return pa.timestamp("us") if value.tzinfo is None else pa.string()
        case date():
            return pa.date32()
        case list() if all(type(each) in (int, float) for each in value):
            return _VECTOR
        case bytes():
            return pa.binary()
        case {"bytes": bytes() | None, "path": str() | None, **others} if not others:
            return STORED_FILE
    return pa.string()


def common_kind(kinds: Collection[pa.DataType | None]) -> pa.DataType:
    found = set(kinds) - {None}
    if found == {pa.int64(), pa.float64()}:
        return pa.float64()
    return found.pop() if len(found) == 1 else pa.string()


def typed_column(values: Sequence[object], kind: pa.DataType | None = None) -> pa.Array:
    """Python values as a column. Values of mixed types become text."""
    kind = kind or common_kind(set(map(kind_of, values)))
    return pa.array(map(_written, values) if is_text(kind) else values, kind)


def as_text(cells: pa.Array | pa.ChunkedArray) -> "pd.Series[str]":
    """Each cell as a person would write it. An empty one is ""."""
    kind = cells.type
    if is_stored_file(kind):
        cells = pc.struct_field(cells, "path")
    elif types.is_nested(kind) or types.is_duration(kind) or is_binary(kind):
        cells = typed_column(cells.to_pylist(), pa.string())
    elif types.is_floating(kind):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    text = pd.Series(pc.fill_null(cells.cast(pa.large_string()), ""), dtype="str")
    if types.is_timestamp(kind) or types.is_time(kind):
        text = text.str.replace(r"\.0+(\D|$)", r"\1", regex=True)
        if text.str.fullmatch(".* 00:00:00|").all():
            text = text.str.removesuffix(" 00:00:00")
    return text


def label_key(label: str) -> str:
    """Equal for labels that differ only in case, spaces, or the way that they were typed."""
    key = " ".join(normalize("NFKC", label).casefold().split())
    return _POINT_ZERO.sub(r"\1", key)


def label_keys(text: "pd.Series[str]") -> "pd.Series[str]":
    codes, distinct = pd.factorize(text)
    keys = pd.array([*map(label_key, distinct.tolist())], dtype="str")
    return pd.Series(keys.take(codes), text.index)


def without_point_zero(text: "pd.Series[str]") -> "pd.Series[str]":
    return text.str.replace(_POINT_ZERO.pattern, r"\1", regex=True)


def plain_values(values: Iterable[object]) -> list[object]:
    """NumPy's and pandas' values as Python's own."""
    plain = (
        each.tolist() if isinstance(each, np.generic | np.ndarray) else each for each in values
    )
    return [None if pd.api.types.is_scalar(each) and pd.isna(each) else each for each in plain]


def _written(value: object) -> str | None:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=_written)
    if isinstance(value, bytes):
        return _written_bytes(value)
    return None if value is None else str(value)


def _written_bytes(content: bytes) -> str:
    """Older programs store text as bytes."""
    with suppress(UnicodeError):
        if "".join((text := content.decode()).split()).isprintable():
            return text
    return content.hex() if len(content) <= _LONGEST_HEX else f"({len(content):,} bytes)"
