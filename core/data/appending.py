"""Puts further rows under a project's own, with every cell of both as it was."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..errors import LinkwiseError
from ..records import Progress
from .cells import Cells
from .column import Column
from .embeddings import check_axes, landmarks_of
from .features.vectors import check_finite, check_shape
from .hidden import stacked_hidden_rows
from .limits import MAX_ROWS, check_limit
from .names import find_names, listing, similar_names
from .readers.h5ad import with_matrix_like
from .roles import measures_problem, read_measures, ticks_problem
from .source import Matrix, Role, Source
from .stacking import stacked_cells, stacked_table
from .survey import Survey, label_problems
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
        pictures = stacked_cells(old.pictures, copies, matched, len(old), len(new))
    cells, styles = stacked_table(old, new, matched)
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
        styles,
        _hidden_columns(old, new, matched, found),
        stacked_hidden_rows(old, new, matched),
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


def _hidden_columns(
    old: Source, new: Source, matched: Mapping[str, str], found: Survey
) -> list[str]:
    """One file does not hide a column that the project learns from."""
    spelled = {own: name for name, own in matched.items()}
    added = [spelled.get(name, name) for name in new.hidden_columns]
    return [*dict.fromkeys([*old.hidden_columns, *(n for n in added if n not in found.learned)])]


def _labels(source: Source) -> NDArray[np.object_]:
    return np.full(len(source), "", object) if source.labels is None else source.labels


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
