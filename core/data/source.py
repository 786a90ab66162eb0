"""Rows as they were given, whatever they came in."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self, get_args

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from ..errors import LinkwiseError
from ..records import Ints, Progress
from .cells import Cells
from .column import Column, Part
from .file_sets import Embedded, FileSet
from .names import counted, find_names
from .pictures import Copies, copy_pictures
from .values import is_binary, is_stored_file

Role = Literal["number", "category", "text", "date", "image", "vector", "id", "ignored"]
ROLES: tuple[Role, ...] = get_args(Role)
UNLEARNED: tuple[Role, ...] = ("id", "ignored")


@dataclass(frozen=True)
class Matrix:
    """Vectors or a stack of images. Where roles are chosen, it counts as one column."""

    # (rows, values), dense or CSR; (rows, height, width); or (rows, height, width, channels)
    values: Any
    name: str = "x"
    columns: Sequence[str] = ()  # the names of a vector's values, such as genes

    @property
    def role(self) -> Role:
        return "vector" if self.values.ndim == 2 else "image"

    def dense(self, rows: slice = slice(None)) -> NDArray[Any]:
        values = self.values[rows]
        return np.asarray(values.toarray() if sparse.issparse(values) else values)

    def with_columns(self, columns: Sequence[str]) -> Self:
        """Those values in that order, if both sides have names for them."""
        if not columns or not self.columns or list(columns) == list(self.columns):
            return self
        places = {name: place for place, name in enumerate(self.columns)}
        order = [places[name] for name in find_names(columns, self.columns).values()]
        return replace(self, values=self.values[:, order], columns=columns)


@dataclass(frozen=True, eq=False)
class HiddenRows:
    """Rows that their sheet hid. Only the exports use them."""

    source: "Source"
    places: Ints  # for each, how many of the other rows come before it

    @classmethod
    def of(cls, cells: Cells, styles: Cells | None, places: Ints) -> Self:
        return cls(Source(cells, [Part(len(places))], styles=styles), places)


@dataclass(frozen=True, eq=False)
class Source:
    cells: Cells
    parts: Sequence[Part]
    matrix: Matrix | None = None
    pictures: Cells | None = None  # copies of the images, under the names of their columns
    labels: NDArray[np.object_] | None = None  # true labels that are in no column, as text
    annotated: Sequence[Path] = ()  # the AnnData files that the rows came from
    usual_roles: Mapping[str, Role] = field(default_factory=dict)  # those that the format implies
    notes: Sequence[str] = ()  # what was skipped or assumed
    styles: Cells | None = None  # of cells that came typed, as `cell_styles` describes
    hidden_columns: Sequence[str] = ()  # those of `cells` that their sheet hid
    hidden_rows: HiddenRows | None = None
    # The rest matters only on the way in, and is not kept.
    title: str = ""  # the name of the file or folder
    origins: Sequence[Path] = ()  # the files and folders that were read
    lines: Ints | None = None  # each row's line in the file, from 1
    copies: Copies | None = None  # what `pictures` were drawn from
    reread: Callable[[bool], Cells] | None = None  # the cells of mails, verbatim or decoded
    files: FileSet | None = None  # where paths in cells lead
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)  # such as the other sheets
    first_row: int = 0

    def __len__(self) -> int:
        return sum(part.rows for part in self.parts)

    @property
    def names(self) -> list[str]:
        """The columns, and then the matrix."""
        return self.cells.names + ([self.matrix.name] if self.matrix else [])

    @property
    def is_pictured(self) -> bool:
        return self.pictures is not None or (
            self.matrix is not None and self.matrix.role == "image"
        )

    def column(self, name: str) -> Column:
        return Column(name, self.cells.column(name), self.parts, self.first_row, self.lines)

    def matrix_named(self, name: str) -> Matrix | None:
        return self.matrix if self.matrix and self.matrix.name == name else None

    def has_pictures(self, name: str) -> bool:
        return self.pictures is not None and name in self.pictures.names

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=[*self.notes, *notes])

    def with_habits(self, usual: Part) -> Self:
        """Where this source leaves open how its cells or images are read, take `usual`."""
        source = replace(self, parts=[part.or_else(usual) for part in self.parts])
        if self.reread and usual.verbatim != self.parts[0].verbatim:
            source = replace(source, cells=self.reread(usual.verbatim))
        is_redrawn = self.copies and source.parts[0].levels != self.parts[0].levels
        return source.with_copies(self.copies) if self.copies and is_redrawn else source

    def with_copies(self, copies: Copies) -> Self:
        levels = self.parts[0].levels or copies.levels
        parts = [replace(part, levels=levels) for part in self.parts]
        notes = [note for note in copies.notes(levels) if note not in self.notes]
        return replace(self, parts=parts, pictures=copies.drawn(levels), copies=copies).noting(
            *notes
        )

    def between(self, start: int, stop: int) -> Self:
        if start == 0 and stop >= len(self):
            return self
        ends = np.cumsum([0, *(part.rows for part in self.parts)]).clip(start, stop)
        sizes = np.diff(ends).tolist()
        return replace(
            self,
            cells=_between(self.cells, start, stop),
            parts=[replace(part, rows=n) for part, n in zip(self.parts, sizes, strict=True) if n],
            matrix=self.matrix and replace(self.matrix, values=self.matrix.values[start:stop]),
            pictures=None if self.pictures is None else _between(self.pictures, start, stop),
            labels=None if self.labels is None else self.labels[start:stop],
            styles=None if self.styles is None else _between(self.styles, start, stop),
            copies=None,
            first_row=self.first_row + start,
        )

    def with_pictures(self, names: Iterable[str], progress: Progress) -> Self:
        """With copies of the images that these columns name or hold."""
        names = [name for name in names if not self.matrix_named(name)]
        if all(map(self.has_pictures, names)):
            return self
        copies = copy_pictures({name: self._image_files(name) for name in names}, progress)
        unread = [list_unread(copies.unread, "Their rows stay, with no image")]
        return self.with_copies(copies).noting(*unread * bool(copies.unread))

    def _image_files(self, name: str) -> tuple[FileSet, list[str]]:
        column = self.column(name)
        if is_binary(column.cells.type) or is_stored_file(column.cells.type):
            embedded = Embedded(column, self.files)
            return embedded, embedded.names()
        if self.files is None:
            raise LinkwiseError(
                f'The images of column "{name}" were not copied into the project, so it '
                "cannot learn from them. Create a new project with that role."
            )
        return self.files, column.text.mask(column.gaps, "").tolist()


def list_unread(reasons: Mapping[str, str], outcome: str) -> str:
    lines = (f"{name}: {reason}" for name, reason in sorted(reasons.items()))
    return "\n".join([f"{counted(len(reasons), 'file')} could not be used. {outcome}:", *lines])


def _between(cells: Cells, start: int, stop: int) -> Cells:
    table: pa.Table = cells.between(start, stop)
    return Cells.spool(table.schema, [table] if cells.names else [])
