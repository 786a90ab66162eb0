"""Turns whatever the caller gave into a `Source`."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from ...errors import LinkwiseError
from ...files import explained_os_errors
from ...records import Progress, no_progress
from .. import pictures
from ..file_sets import Archive, FileSet, Folder, Unreadable, opened, usual_spelling
from ..limits import MAX_TABLE_BYTES
from ..names import listing, unique_names
from ..options import ReadOptions
from ..roles import names_images
from ..source import Source
from ..turning import turned, turning_notes
from .arrays import array_source, read_array_file
from .delimited import read_delimited
from .excel import read_excel
from .folders import TEXT, TEXT_SUFFIXES, read_collection, suffix_of
from .frames import cells_of_frame
from .h5ad import read_annotated
from .json_records import read_json
from .parquet import read_parquet, read_parts
from .tables import table_source

# The app reads a `Source` for its preview, and passes that on.
Data: TypeAlias = str | PathLike[str] | pd.DataFrame | ArrayLike | sparse.sparray | Source
Reader = Callable[[Path, ReadOptions, Progress], Source]

_TABLE_AND_ITS_NOTES = 3  # files
_DELIMITED = (".csv", ".tsv", ".txt", ".tab", ".dat", ".data", ".test", ".train")
_PARQUET = (".parquet", ".pq")
_JOB_MARK = "_SUCCESS"  # the empty file with which Spark ends its parts
_TEXT_TABLES: dict[str, Reader] = {
    **dict.fromkeys(_DELIMITED, read_delimited),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json),
}
_TABLES: dict[str, Reader] = {
    **_TEXT_TABLES,
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_excel),
    **dict.fromkeys(_PARQUET, read_parquet),
}
_READERS = _TABLES | {".npy": read_array_file, ".npz": read_array_file, ".h5ad": read_annotated}


def read_source(
    data: Data, options: ReadOptions | None = None, progress: Progress = no_progress
) -> Source:
    if isinstance(data, Source):
        return data
    options = options or {}
    if isinstance(data, str | PathLike):
        if "\0" in str(data) or not str(data):
            raise LinkwiseError(f"The data's path cannot be {data!r}.")
        path = Path(data).expanduser()
        with explained_os_errors(f'read "{path}"'):
            source = replace(_read_path(path, options, progress), title=path.name)
    elif isinstance(data, pd.DataFrame):
        with explained_os_errors("keep a working copy of the table"):
            cells = cells_of_frame(data)
        # The program that made the table could open any of its paths itself.
        source = replace(table_source(cells, options), files=Folder(Path(), confined=False))
    elif _is_list_of_texts(data):
        table = read_source(pd.DataFrame({TEXT: np.asarray(data, dtype=object)}))
        source = replace(table, usual_roles={TEXT: "text"})
    else:
        source = array_source(data)
    if options.get("transpose"):
        source = turned(source)
    elif "transpose" not in options:
        source = source.noting(*turning_notes(source))
    if "image_folder" in options:
        source = replace(source, files=_file_set(Path(options["image_folder"]).expanduser()))
    if "details" in options:
        source = _with_details(source, options, progress)
    parts = [replace(part, verbatim=options.get("verbatim", False)) for part in source.parts]
    return replace(source, parts=parts, origins=_origins(data, options))


def _origins(data: object, options: ReadOptions) -> list[Path]:
    read = [data, options.get("details")]
    paths = [Path(each).expanduser() for each in read if isinstance(each, str | PathLike)]
    # A folder in which a column's paths are looked up may hold all kinds of other things.
    images = Path(options.get("image_folder", ".")).expanduser()
    if images.is_file():
        paths.append(images)
    return [each.resolve() for each in paths]


def _read_path(path: Path, options: ReadOptions, progress: Progress) -> Source:
    if not path.is_file() and not path.is_dir():
        raise LinkwiseError(f'There is no file or folder "{path}".')
    if path.is_dir() or suffix_of(path.name) == ".zip":
        return _read_files(path.name, _file_set(path), options, progress)
    if (reader := _reader_of(path.name)) is None:
        raise LinkwiseError(
            f'"{path.name}" is not a kind of file that Linkwise reads. Save it as .csv, .xlsx, '
            ".parquet, .json, .jsonl, .npy, .npz or .h5ad, or put images or texts in a folder "
            "or a zip."
        )
    return replace(reader(path, options, progress), files=Folder(path.parent))


def _reader_of(name: str, readers: dict[str, Reader] = _READERS) -> Reader | None:
    if suffix_of(name) == ".gz":
        return _TEXT_TABLES.get(suffix_of(PurePosixPath(name).stem))
    return readers.get(suffix_of(name))


def _file_set(path: Path) -> FileSet:
    with explained_os_errors(f'read "{path}"'):
        return Folder(path) if path.is_dir() else Archive(path)


def _read_files(title: str, files: FileSet, options: ReadOptions, progress: Progress) -> Source:
    """One row a file, unless there is one table, which is all there is or names the images."""
    names = files.names()
    tables = [name for name in names if _reader_of(name, _TABLES)]
    if len(names) > 1:
        tables = [name for name in tables if suffix_of(name) not in (".txt", ".json")]
    has_images = any(suffix_of(name) in pictures.SUFFIXES for name in names)
    texts = [name for name in names if suffix_of(name) in TEXT_SUFFIXES and _JOB_MARK not in name]
    are_parquet = bool(tables) and all(suffix_of(name) in _PARQUET for name in tables)
    in_parts = are_parquet and (has_images or len(texts) <= _TABLE_AND_ITS_NOTES)
    is_one_table = len(tables) == 1 and (has_images or len(names) <= _TABLE_AND_ITS_NOTES)
    if len(tables) > 1 and not (in_parts or has_images) and 2 * len(tables) >= len(names):
        raise LinkwiseError(
            f'"{title}" holds several tables: {listing(tables)}. Give them one at a time.'
        )
    if not (is_one_table or in_parts):
        return read_collection(title, files, options, progress)
    try:
        if in_parts:
            table = read_parts(files, tables, options, progress)
        else:
            table = _read_table(tables[0], files, options, progress)
    except LinkwiseError as error:
        problem = str(error) if in_parts or tables[0] in str(error) else f"{tables[0]}: {error}"
        if not has_images:
            raise LinkwiseError(problem) from None
        return read_collection(title, files, options, progress).noting(problem)
    if has_images and not any(names_images(table.column(n), files) for n in table.cells.names):
        return read_collection(title, files, options, progress)
    return table.noting(_what_is_read(table, tables, names))


def _what_is_read(table: Source, read: Sequence[str], names: Sequence[str]) -> str:
    """It names the files that are neither the table nor among the images that it lists."""
    images = {name for name in names if suffix_of(name) in pictures.SUFFIXES}
    listed = set(read)
    for column in map(table.column, table.cells.names if images else ()):
        if names_images(column, table.files):
            listed.update(map(usual_spelling, column.text))
    rest = [n for n in names if usual_spelling(n) not in listed and _JOB_MARK not in n]
    rows = listing([f'"{name}"' for name in read], 3)
    return f"The rows are those of {rows}.{f' Left out: {listing(rest)}.' * bool(rest)}"


def _read_table(name: str, files: FileSet, options: ReadOptions, progress: Progress) -> Source:
    with TemporaryDirectory(prefix="linkwise-") as scratch:
        copy = Path(scratch, PurePosixPath(name).name[-100:].replace(":", "_"))
        try:
            with opened(files, name, MAX_TABLE_BYTES) as given, copy.open("wb") as target:
                shutil.copyfileobj(given, target)
        except Unreadable as reason:
            raise LinkwiseError(f'"{name}" cannot be read: {reason}.') from None
        return replace(_read_path(copy, options, progress), files=files)


def _is_list_of_texts(data: object) -> bool:
    is_list = isinstance(data, list | tuple | pd.Series) or getattr(data, "ndim", None) == 1
    return is_list and any(isinstance(each, str) for each in data)  # type: ignore[attr-defined]


def _with_details(source: Source, options: ReadOptions, progress: Progress) -> Source:
    if source.matrix is None or source.cells.names:
        raise LinkwiseError('The "details" option is for an array, and this data has columns.')
    others = options.copy()
    others["transpose"] = False  # it was the array's
    others["include_hidden"] = True  # each row of the array needs its own
    table = read_source(others.pop("details"), others, progress)
    if table.matrix or len(table) != len(source):
        raise LinkwiseError(
            f"The details must be a table with a row for each of the array's {len(source):,}, "
            f"and they have {len(table):,}."
        )
    matrix = replace(source.matrix, name=unique_names([*table.names, source.matrix.name])[-1])
    parts = [replace(table.parts[0], turned=source.parts[0].turned)]
    return replace(table, parts=parts, matrix=matrix, labels=source.labels)
