"""The input rows with their results beside them, written in the format that a name asks for."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from ...errors import LinkwiseError
from ...files import replacing
from ...records import Progress
from ..cell_styles import padded_width, styled_cells, usual_styles
from ..cells import Cells, group_rows
from ..column import Column
from ..hidden import unhidden_notices, with_hidden_rows
from ..names import unique_names
from ..numbers import NUMBER, read_numbers
from ..pictures import holds_images
from ..source import Source
from ..survey import Survey
from ..ticks import holds_ticks
from ..values import is_binary, is_stored_file, is_text, typed_column, without_point_zero
from .delimited import write_delimited
from .excel import check_fits, write_excel
from .h5ad import write_annotated

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")


def check_suffix(path: Path, suffixes: Collection[str]) -> str:
    if (suffix := path.suffix.lower()) not in suffixes:
        raise LinkwiseError(
            f'Cannot write "{path.name}". Use a name that ends in {" or ".join(suffixes)}.'
        )
    return suffix


def suffixes_for(source: Source) -> tuple[str, ...]:
    return (*TABLE_SUFFIXES, ".h5ad") if source.annotated else TABLE_SUFFIXES


def write_with_results(
    path: Path,
    source: Source,
    results: pd.DataFrame,
    numbers: Collection[str],
    exact: bool,
    progress: Progress,
    labels: Collection[str] = (),
) -> list[str]:
    """Returns what the user should know. `numbers` are columns to type as such where possible.

    A column of `labels` that holds text stays text.
    """
    suffix = check_suffix(path, suffixes_for(source))
    if suffix == ".h5ad":
        return write_annotated(path, source.annotated, results)
    source, results, is_hidden = with_hidden_rows(source, results)
    # A code such as -99 is written as the number that it was.
    source = replace(source, parts=[replace(part, gaps=()) for part in source.parts])
    source = _without_styles(source, labels)
    typed = _plain_numbers(source, numbers) if suffix in (".xlsx", ".parquet") else {}
    retyped = _retyped(source) if suffix == ".parquet" else {}
    tables = _tables(source, results, typed, retyped, progress)
    with replacing(path) as file:
        if suffix == ".xlsx":
            check_fits(len(source))
            write_excel(file, tables, source, is_hidden)
            return _bytes_notices(source)
        if suffix != ".parquet":
            notices = write_delimited(file, tables, "\t" if suffix == ".tsv" else ",", exact)
            return notices + _bytes_notices(source) + unhidden_notices(source)
        first = next(tables)
        with pq.ParquetWriter(file, first.schema) as writer:
            writer.write_table(first)
            for table in tables:
                writer.write_table(table)
    return unhidden_notices(source)


def number_columns(source: Source, survey: Survey) -> list[str]:
    """The measurements, and the ignored columns that hold no codes. Labels are never numbers."""
    return [
        each.name
        for each in survey.columns
        if each.name in source.cells.names and each.name not in survey.plan.label_columns
        if each.role == "number"
        or (each.role == "ignored" and not _holds_codes(source.column(each.name)))
    ]


def _holds_codes(column: Column) -> bool:
    """Ticked boxes, or cells such as 1.1 and 1.10, which as numbers would be one."""
    if not column.holds_text or not column.text.str.fullmatch(f"(?:{NUMBER})?").all():
        return False
    spellings = without_point_zero(column.text[column.text != ""]).nunique()
    return holds_ticks(column) or pd.Series(read_numbers(column).values).nunique() < spellings


def _without_styles(source: Source, names: Collection[str]) -> Source:
    """No style then gives those columns' text another type."""
    if source.styles is None:
        return source
    texts = {name for name in names if is_text(source.cells.schema.field(name).type)}
    kept = {name: source.styles.column(name) for name in source.styles.names if name not in texts}
    return replace(source, styles=Cells.of(kept) if kept else None) if texts else source


def _bytes_notices(source: Source) -> list[str]:
    held = (
        each for each in source.cells.schema if is_binary(each.type) or is_stored_file(each.type)
    )
    return [
        f'The images of column "{each.name}" are left out. Parquet keeps them.'
        for each in held
        if holds_images(source.between(0, 100).column(each.name))
    ]


def _retyped(source: Source) -> dict[str, pa.Array]:
    """The columns that are text only because their rows came in files of several kinds."""
    found = {}
    for name, usual in usual_styles(source).items():
        if is_text(source.cells.schema.field(name).type) and not padded_width(usual[1:]):
            cells = typed_column([each.value for each in styled_cells(source, name, usual)])
            if not is_text(cells.type):
                found[name] = cells
    return found


def _tables(
    source: Source,
    results: pd.DataFrame,
    typed: Mapping[str, pa.DataType],
    retyped: Mapping[str, pa.Array],
    progress: Progress,
) -> Iterator[pa.Table]:
    matrix, added = source.matrix, pa.Table.from_pandas(results, preserve_index=False)
    # Images and sparse or named values are too many for a table, so a row number stands for them.
    spread = matrix and matrix.role == "vector" and not matrix.columns and not source.annotated
    values = matrix.values if matrix and spread and not sparse.issparse(matrix.values) else None
    step = group_rows(len(source.names) + (0 if values is None else values.shape[1]))
    for start in range(0, max(len(source), 1), step):
        progress("Writing the file", start / max(len(source), 1))
        rows = slice(start, min(start + step, len(source)))
        cells = source.cells.between(rows.start, rows.stop)
        if typed:
            cells = _with_numbers(source.between(rows.start, rows.stop), typed)
        columns = [(n, retyped[n][rows] if n in retyped else cells[n]) for n in cells.column_names]
        if values is not None:
            columns += [(f"x{place}", _array(each)) for place, each in enumerate(values[rows].T)]
        if matrix and not columns:
            columns.append(("row", pa.array(np.arange(rows.start, rows.stop))))
        if matrix and source.labels is not None:
            columns.append(("label", pa.array(source.labels[rows], pa.string())))
        columns += zip(added.column_names, added[rows].columns, strict=True)
        yield pa.table([each for _, each in columns], names=unique_names(n for n, _ in columns))


def _array(values: np.ndarray) -> pa.Array:
    native = values.astype(np.float32 if values.dtype == np.float16 else values.dtype.type)
    return pa.array(native, from_pandas=True)


def _plain_numbers(source: Source, names: Collection[str]) -> dict[str, pa.DataType]:
    """The columns of text that lose nothing by being typed as numbers, with a type for each."""
    kinds = {}
    for name in names:
        if name not in source.cells.names or not is_text(source.cells.schema.field(name).type):
            continue
        column = source.column(name)
        text = column.text
        if not text.str.fullmatch(f"(?:{NUMBER})?").all() or text.str.match("[+-]?0[0-9]").any():
            continue
        parsed = read_numbers(column)
        if parsed.doubt or parsed.wrong.any() or (abs(parsed.values) > 2**53).any():
            continue
        whole = text.str.fullmatch("[+-]?[0-9]*").all()
        kinds[name] = pa.int64() if whole else pa.float64()
    return kinds


def _with_numbers(chunk: Source, kinds: Mapping[str, pa.DataType]) -> pa.Table:
    """The chunk's cells, with those columns as numbers."""
    cells = chunk.cells.between(0, len(chunk))
    columns = [
        pa.array(read_numbers(chunk.column(name)).values, from_pandas=True).cast(kinds[name])
        if name in kinds
        else cells[name]
        for name in cells.column_names
    ]
    return pa.table(columns, names=cells.column_names)
