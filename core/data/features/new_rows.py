"""Features for rows that a project has never seen."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...errors import LinkwiseError
from ...records import Bools, Floats, Progress
from ..cells import Cells
from ..names import find_names
from ..readers.folders import FILE, TEXT
from ..readers.h5ad import with_matrix_like
from ..roles import ticks_problem
from ..source import Matrix, Source
from ..turning import oriented
from .blanks import blank_rows, unread_notes, unread_texts
from .contents import row_contents
from .images import Pixels
from .languages import language_notes
from .measures import Measure
from .recipe import Recipe, holds_numbers, role_of
from .step import Encoders
from .vectors import Vectors, check_shape
from .words import row_texts

_CHUNK_VALUES = 8_000_000
_MOST_CHUNK_ROWS = 32_768


class Chunk(NamedTuple):
    features: Floats
    blank: Bools
    contents: Iterator[bytes]  # a hash of each row
    texts: list[str]  # as `row_texts` gives them


class NewRows:
    """A source whose columns have been matched to a recipe's."""

    def __init__(
        self, source: Source, recipe: Recipe, encoders: Encoders, progress: Progress
    ) -> None:
        source = oriented_as(recipe, source)
        for step in recipe.steps:
            if isinstance(step, Vectors):
                source = with_matrix_like(source, step.column, step.length, step.names)
        source = _in_recipe_form(source.with_habits(recipe.habits), recipe)
        self._names = _match_columns(source, recipe)
        _refuse_ticks(source, recipe, self._names)
        images = [self._names[step.column] for step in recipe.steps if role_of(step) == "image"]
        self._source = source.with_pictures(images, progress)
        self._given_matrix = source.matrix
        for step in recipe.steps:
            name = self._names[step.column]
            if isinstance(step, Vectors):
                self._source = step.admitted(self._source, name)
            self._source = self._source.noting(*language_notes(step, source, name))
        self._recipe = recipe
        self._encoders = encoders
        self.notes = [*self._source.notes]
        self.chunk_rows = int(
            np.clip(_CHUNK_VALUES // len(recipe.scaling.mean), 1, _MOST_CHUNK_ROWS)
        )

    def chunks(self) -> Iterator[Chunk]:
        """Some rows at a time. After the last, `notes` counts the texts that were not read."""
        source, scaling, filling = self._source, self._recipe.scaling, self._recipe.filling
        steps, names = self._recipe.steps, self._names
        texts = [names[column] for column in self._recipe.text_columns]
        unread = {name: np.zeros(len(source), bool) for name in texts}
        for start in range(0, len(source), self.chunk_rows):
            rows = slice(start, start + self.chunk_rows)
            chunk = source.between(rows.start, rows.stop)
            features = np.empty((len(chunk), len(scaling.mean)), np.float32)
            gaps = []
            for step, place in self._recipe.places():
                name = names[step.column]
                raw = step.encode(chunk, name, self._encoders)
                if name in unread:
                    unread[name][rows] = unread_texts(chunk, name, raw)
                scaling[place].apply(raw, features[:, place])
                if filling and holds_numbers(step):
                    gaps.append(np.isnan(raw))
            if filling:
                filling.apply(features, np.hstack(gaps))
            blank = blank_rows(chunk, steps, names, {name: unread[name][rows] for name in texts})
            # A project knows a row by its values as they were given, whatever their units.
            matrix = self._given_matrix
            given = replace(chunk, matrix=matrix and replace(matrix, values=matrix.values[rows]))
            yield Chunk(features, blank, row_contents(given, steps, names), row_texts(chunk, texts))
        self.notes += unread_notes(source, unread)


def oriented_as(recipe: Recipe, source: Source) -> Source:
    """Turned, if its columns are what the recipe takes as rows."""
    first = recipe.steps[0]
    return oriented(source, recipe.habits, recipe.columns, getattr(first, "length", first.width))


def _refuse_ticks(source: Source, recipe: Recipe, names: Mapping[str, str]) -> None:
    for step in recipe.steps:
        if isinstance(step, Measure) and step.role == "number" and not step.forgiving:
            problem = ticks_problem(source.column(names[step.column]), recipe.habits)
            if problem:
                raise LinkwiseError(problem)


def _match_columns(source: Source, recipe: Recipe) -> Mapping[str, str]:
    """Each learned column's name in `source`. An array or a folder's files need none."""
    roles = {step.column: role_of(step) for step in recipe.steps}
    nameless = {role: name for name, role in source.usual_roles.items() if name in (FILE, TEXT)}
    if source.matrix:
        nameless[source.matrix.role] = source.matrix.name
        if len(recipe.steps) == 1 and isinstance(recipe.steps[0], Vectors | Pixels):
            return dict.fromkeys(roles, source.matrix.name)  # flat pixels will do for images
    only = (
        {name for name, role in roles.items() if list(roles.values()).count(role) == 1}
        if nameless
        else set()
    )
    matched = {name: nameless[roles[name]] for name in only if roles[name] in nameless}
    return matched | find_names([name for name in roles if name not in matched], source.cells.names)


def _in_recipe_form(source: Source, recipe: Recipe) -> Source:
    """An array serves for a table of numbers, and such a table for an array, by position."""
    steps, matrix = recipe.steps, source.matrix
    if matrix and not source.cells.names and all(isinstance(step, Measure) for step in steps):
        check_shape(matrix.values.shape[1:], [len(steps)])
        values = matrix.dense()
        columns = {
            step.column: pa.array(values[:, n].astype(float)) for n, step in enumerate(steps)
        }
        return replace(source, cells=Cells.of(columns), matrix=None)
    step, names = steps[0], source.cells.names
    takes_array = len(steps) == 1 and isinstance(step, Vectors | Pixels)
    if matrix or not takes_array or step.column in names or source.pictures is not None:
        return source
    numbered = [f"{step.column}{place}" for place in range(step.width)]  # as an export names them
    names = numbered if set(numbered) <= set(names) else names
    if isinstance(step, Vectors) and step.names:
        names = [*find_names(step.names, names).values()]
    if len(names) != getattr(step, "length", step.width):
        raise LinkwiseError(
            f'There is no column "{step.column}", and the table\'s {len(names):,} columns are not '
            f"the {step.width:,} values of this project's rows."
        )
    numbers = [Measure(name).read(source, name) for name in names]
    return replace(source, cells=Cells.of({}), matrix=Matrix(np.column_stack(numbers)))
