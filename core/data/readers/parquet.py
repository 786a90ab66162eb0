"""Reads a Parquet file, or the parts of one table as Spark, Dask and the model hub write them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ...errors import LinkwiseError
from ...records import Progress
from ..cells import Cells, group_rows
from ..file_sets import FileSet, Folder, Unreadable, opened
from ..limits import MAX_UNPACKED_BYTES, check_table_size, check_unpacked
from ..names import listing, unique_names
from ..options import ReadOptions
from ..source import Source
from .cell_sizes import check_cells
from .frames import stored
from .tables import table_source

_GROUP_BYTES = 20 * 10**6  # rows may hold images
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(path: Path, options: ReadOptions, progress: Progress) -> Source:
    return read_parts(Folder(path.parent, confined=False), [path.name], options, progress)


def read_parts(
    files: FileSet, names: Sequence[str], options: ReadOptions, progress: Progress
) -> Source:
    """Folders such as `year=2024` give a further column."""
    # Only after meeting one does Arrow know pandas' periods and intervals.
    pa.array(pd.period_range("2000", periods=1))
    schemas, rows, size = [], 0, 0
    for name in names:
        with _part(files, name) as file:
            schemas.append(_stored(pa.Table.from_batches([], file.schema_arrow), name).schema)
            about = file.metadata
            rows += about.num_rows
            size += sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
        check_table_size(rows, len(schemas[-1]))
        check_unpacked(name, size, size, MAX_UNPACKED_BYTES)
    schema = _shared_schema(names, schemas)
    step = max(1, min(group_rows(len(schema)), _GROUP_BYTES * rows // (size + 1)))

    def groups() -> Iterator[pa.Table]:
        done = 0
        for name in names:
            with _part(files, name) as file:
                for batch in file.iter_batches(step):
                    progress("Reading the file", done / max(rows, 1))
                    table = _stored(pa.table(batch), name).select(schema.names).cast(schema)
                    check_cells(table, done)
                    done += len(batch)
                    yield table

    return replace(table_source(Cells.spool(schema, groups()), options), files=files)


@contextmanager
def _part(files: FileSet, name: str) -> Iterator[pq.ParquetFile]:
    try:
        with opened(files, name, MAX_UNPACKED_BYTES) as content:
            try:
                yield pq.ParquetFile(content, pre_buffer=False)
            except pa.ArrowException as error:
                raise Unreadable(str(error).rstrip(".")) from None
    except Unreadable as reason:
        raise LinkwiseError(f'"{name}" cannot be read as Parquet: {reason}.') from None


def _stored(table: pa.Table, part: str) -> pa.Table:
    columns = dict(zip(unique_names(table.column_names), map(stored, table.columns), strict=True))
    for folder in PurePosixPath(part).parent.parts:
        key, is_partition, value = map(unquote, folder.partition("="))
        if is_partition and key and key not in columns:
            cell = pa.scalar(None if value == _NO_PARTITION else value, pa.string())
            columns[key] = pa.repeat(cell, len(table))
    return pa.table(columns)


def _shared_schema(names: Sequence[str], schemas: Sequence[pa.Schema]) -> pa.Schema:
    advice = "Give tables that differ one at a time."
    for name, schema in zip(names, schemas, strict=True):
        if differing := sorted({*schema.names} ^ {*schemas[0].names}):
            raise LinkwiseError(
                f'"{names[0]}" and "{name}" differ in the columns {listing(differing)}. {advice}'
            )
    try:
        schema = pa.unify_schemas(schemas, promote_options="permissive")
    except pa.ArrowException as error:
        raise LinkwiseError(f"The parts {listing(names, 3)} differ: {error}. {advice}") from None
    return pa.schema((f.name, pa.string() if pa.types.is_null(f.type) else f.type) for f in schema)
