"""Tables and arrays whose columns are the items, as where each row is a gene."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from ..errors import LinkwiseError
from ..records import Floats
from .cells import Cells
from .column import CORRECT, Part
from .limits import check_size, check_table_size
from .names import listing, similar_names, unique_names
from .numbers import read_numbers
from .source import Matrix, Source
from .values import as_text

_LEAST_MATRIX_ROWS = 50  # fewer rows of numbers become columns, each with a role of its own
_LEAST_SAMPLES = 3
_GENE_HEADING = r"(?i)genes?([\W_]*(id|name|symbol)s?)?|symbol|ensembl.*|id_ref|probe.*|feature.*id"
_GENE = (
    r"ENS[A-Z]*[GT][0-9]{6,}.*|(?i:gene[-_ ]?[0-9]+|mt-(nd|co|atp)[0-9]|rp[ls][0-9]+|actb|gapdh)"
)
_SAMPLE = r".*[ACGT]{10,}.*|(GSM|[SE]RR)[0-9]+|TCGA[-.].*|(?i:(cell|sample)[-_. ]?[0-9]+)"


def turned(source: Source) -> Source:
    """A table's first column gives the new columns' names, and its names give the rows' ids."""
    if matrix := source.matrix:
        if source.cells.names or matrix.values.ndim != 2:
            raise LinkwiseError('The "transpose" option is for a table, or an array of two axes.')
        values = matrix.values.T
        check_size(*values.shape)
        values = values.tocsr() if sparse.issparse(values) else np.ascontiguousarray(values)
        if source.labels is not None:
            raise LinkwiseError("The file has a label for each row, so it cannot be transposed.")
        parts = [Part(values.shape[0], turned=True)]
        return replace(source, matrix=replace(matrix, values=values), parts=parts)
    if source.pictures is not None or not {*source.cells.names[1:]} - {*source.hidden_columns}:
        raise LinkwiseError('The "transpose" option is for a table of several columns.')
    return _turned_table(source)


def oriented(new: Source, usual: Part, names: Sequence[str], width: int) -> Source:
    """New rows, turned if they are the other way round from a project's.

    Its rows have `width` values, and learn from the columns or genes with those `names`.
    """
    if new.parts[0].turned:
        return new
    if new.matrix:
        is_bare = not new.cells.names and new.matrix.values.ndim == 2
        return turned(new) if usual.turned and is_bare and len(new) == width else new
    if len(new.cells.names) < 2 or len(similar_names(names, new.cells.names)) == len(names):
        return new
    down = new.column(new.cells.names[0]).text.tolist()
    is_turned = len(similar_names(names, down)) > len(names) / 2
    return turned(new.with_habits(usual)) if is_turned else new


def turning_notes(source: Source) -> list[str]:
    """Goes by the names that genes, cells and samples usually have."""
    names = source.cells.names
    if source.matrix or len(names) <= _LEAST_SAMPLES or len(source) < _LEAST_MATRIX_ROWS:
        return []
    across = as_text(pa.array(names))
    down = as_text(source.cells.between(0, 50_000)[names[0]]).str.slice(0, 100)
    genes_down = (
        across[:1].str.fullmatch(_GENE_HEADING).all() or down.str.fullmatch(_GENE).sum() > 2
    )
    if not (genes_down or across.str.fullmatch(_SAMPLE).mean() > 0.5):
        return []
    if not down.nunique() > len(down) / 2 or read_numbers(source.column(names[-1])).wrong.any():
        return []
    return [
        f"Each row is read as an item, but the rows look like genes or other features "
        f"({listing(down.tolist(), 2)}), and the columns like cells or samples. To cluster the "
        'columns, set the "transpose" option.'
    ]


def _turned_table(source: Source) -> Source:
    first, *others = source.cells.names
    items = [name for name in others if name not in source.hidden_columns]
    id_name, *names = unique_names(["id", *source.column(first).text])
    numbers, notes = _numbers(source, items), []
    is_detail = np.ones(len(source), bool)
    matrix = None
    if numbers is not None:
        kept, values, is_detail = numbers
        if left_out := [f'"{name}"' for name in items if name not in set(kept)]:
            notes.append(f"Left out, as they hold no numbers: the columns {listing(left_out)}.")
        learned = [names[row] for row in np.flatnonzero(~is_detail)]
        items, name = kept, unique_names([id_name, *names, "X"])[-1]
        matrix = Matrix(values, name, learned)
    rows = np.flatnonzero(is_detail)
    check_table_size(len(items), len(rows))
    columns = {id_name: pa.array(items)}
    if len(rows):
        given = (source.column(name) for name in items)
        cells = np.array([each.text.mask(each.coded, "").to_numpy()[rows] for each in given])
        columns |= {names[row]: pa.array(cells[:, n], pa.string()) for n, row in enumerate(rows)}
    part = replace(source.parts[0], rows=len(items), turned=True)
    table = Source(Cells.of(columns), [part], matrix, usual_roles={id_name: "id"})
    return replace(
        table,
        notes=[note for note in source.notes if '"transpose"' not in note] + notes,
        title=source.title,
        origins=source.origins,
        files=source.files,
        choices=source.choices,
    )


def _numbers(source: Source, items: Sequence[str]) -> tuple[list[str], Floats, np.ndarray] | None:
    """The columns of numbers, their values as `(columns, rows)`, and the rows of other cells.

    None if too few rows hold numbers to make a matrix.
    """
    if len(source) < _LEAST_MATRIX_ROWS:
        return None
    check_size(len(items), len(source))
    values = np.empty((len(items), len(source)), np.float32)
    wrong, kept = np.empty(values.shape, bool), list[str]()
    for name in items:
        parsed = read_numbers(source.column(name))
        if parsed.wrong.mean() <= 0.5:
            if parsed.doubt:
                raise LinkwiseError(parsed.doubt)
            values[len(kept)], wrong[len(kept)] = parsed.values, parsed.wrong
            kept.append(name)
    is_detail = 2 * wrong[: len(kept)].sum(0) >= len(kept)
    if np.count_nonzero(~is_detail) < _LEAST_MATRIX_ROWS:
        return None
    for name, faults in zip(kept, wrong, strict=False):
        if (faults := faults & ~is_detail).any():
            raise LinkwiseError(
                f"{source.column(name).describe_wrong(faults, 'numbers')} {CORRECT}"
            )
    return kept, np.ascontiguousarray(values[: len(kept), ~is_detail]), is_detail
