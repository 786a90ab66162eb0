"""Reads a table of pairs, of assignments, or of both."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import LinkwiseError, report
from ..records import AnswerKind, NewAnswer
from .column import Part
from .doubts import label_warnings
from .hidden import hidden_rows_note
from .names import listing
from .row_references import rows_of_lines, rows_of_pairs, unescaped
from .source import Source
from .truth import labels_of, labels_problem
from .values import NO_LABEL, label_key, label_keys

_SPELLINGS: dict[AnswerKind, tuple[str, ...]] = {
    "must": ("must", "must link", "ml", "same", "same group", "yes", "true", "1"),
    "cannot": (
        "cannot",
        "cannot link",
        "cl",
        "different",
        "different groups",
        "no",
        "false",
        "0",
        "-1",
    ),
    "should": ("should", "should link", "probably the same"),
    "should-not": ("should not", "should not link", "probably different"),
    "unsure": ("unsure",),
}
_KIND_OF = {spelling: kind for kind, spellings in _SPELLINGS.items() for spelling in spellings}
_KIND_COLUMNS = ("kind", "type", "link", "answer", "constraint", "relation", "same")
ASSIGN = "assign"  # the kind of an assignment's line
_INSISTS = {"": True, "true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Assignment(NamedTuple):
    """One line that puts a row in a group."""

    row: int
    by: str | None
    name: str
    number: str  # tells the table's groups apart where they have no name
    at: str  # lines that share it were one action
    source: str  # as exports mark it, or else empty

    @property
    def group(self) -> tuple[str, str]:
        return label_key(self.name), self.number

    @property
    def about(self) -> tuple[int, str | None]:
        return self.row, self.by


def read_answers(
    table: Source,
    ids: "pd.Series[str] | None",
    rows: int,
    by: str | None,
    group_keys: Collection[str],
    habits: Part,
) -> list[NewAnswer | Assignment]:
    """All of the table's lines, or an error.

    The project gives its `ids`, if it has any, the keys of its groups' names, and the `habits` by
    which it reads known labels.
    """
    if table.hidden_rows:
        report([hidden_rows_note(table.hidden_rows)])
    names = {name.lower(): name for name in table.cells.names}
    kind_name = next((names[name] for name in _KIND_COLUMNS if name in names), None)
    authors = [each or by for each in _texts(table, names.get("by"))]
    row_name = next((names[name] for name in _row_columns(ids) if name in names), None)
    has_kinds = kind_name and _spelled(table, kind_name).isin(_KIND_OF).all()
    if "group" in names and row_name and not has_kinds:
        # A line without a group says nothing, so that a list of all rows can be filled in partly.
        groups = _groups(table, names, group_keys, habits)
        is_filled = np.array([bool(name or number) for name, number, *_ in groups], bool)
        is_filled &= (table.column(names["group"]).text != "").to_numpy()
        found = rows_of_lines(table, row_name, ids, rows, is_filled).tolist()
        return [Assignment(found[n], authors[n], *groups[n]) for n in np.flatnonzero(is_filled)]

    if kind_name is None and len(names) == 3:
        kind_name = table.cells.names[2]
    others = [name for name in table.cells.names if name != kind_name]
    if kind_name is None or len(others) < 2:
        raise LinkwiseError(
            'A table of pairs needs two columns for the rows, such as "a" and "b", and one called '
            '"kind". A table of assignments needs "row" or "id", and "group". '
            f"This one has: {listing(table.cells.names) or 'none'}."
        )
    kinds = _kinds(table, kind_name, "group" in names)
    is_pair = np.array([kind is not None for kind in kinds], bool)
    a, b = rows_of_pairs(table, names, others[:2], ids, rows, is_pair)
    if (looped := (a == b) & is_pair).any():
        raise LinkwiseError(f"Row {looped.argmax()} of the pairs links a row with itself.")
    insist = _insisting(table, names.get("insist"))
    # Here the kind says which lines have a group, so "NA" is a name like any other.
    groups = _groups(table, names, {*group_keys, *NO_LABEL}, habits)
    lines: list[NewAnswer | Assignment] = []
    for place, (one, other, kind) in enumerate(zip(a.tolist(), b.tolist(), kinds, strict=True)):
        name, number, at, source = groups[place]
        if kind is not None:
            lines.append(NewAnswer(one, other, kind, authors[place], insist[place]))
        elif name or number:
            lines.append(Assignment(one, authors[place], name, number, at, source))
        else:
            raise LinkwiseError(f"Row {place} of the table assigns a row, but to no group.")
    return lines


def _row_columns(ids: "pd.Series[str] | None") -> list[str]:
    """`row` comes first, since the `id` of `assignments()` is not a row's."""
    return ["row", *([] if ids is None else [str(ids.name).lower()]), "id"]


def _groups(
    table: Source, names: Mapping[str, str], literal: Collection[str], habits: Part
) -> list[tuple[str, str, str, str]]:
    """Each line's name or else its number (`assignments()` repeats it), time and source."""
    written, numbers, times = (_texts(table, names.get(n)) for n in ("group", "cluster", "at"))
    labels = _labels(table, names["group"], literal, habits) if "group" in names else written
    found, sources = [], _texts(table, names.get("labelled_by"))
    lines = zip(written, labels, numbers, times, sources, strict=True)
    for cell, label, number, at, source in lines:
        is_named = cell not in ("", number)
        found.append((label, "", at, source) if is_named else ("", number, at, source))
    return found


def _labels(table: Source, name: str, literal: Collection[str], habits: Part) -> list[str]:
    """Read as known labels are, except the cells whose keys are `literal`."""
    column = table.with_habits(replace(habits, verbatim=table.parts[0].verbatim)).column(name)
    is_literal = label_keys(column.text).isin(literal)
    others = replace(column, cells=pa.chunked_array([column.text.mask(is_literal, "")]))
    if problem := labels_problem(others):
        raise LinkwiseError(problem)
    report(label_warnings(others))
    return [*map(unescaped, labels_of(others).mask(is_literal, column.text))]


def _texts(table: Source, name: str | None) -> list[str]:
    return [""] * len(table) if name is None else [*map(unescaped, table.column(name).text)]


def _spelled(table: Source, name: str) -> "pd.Series[str]":
    return label_keys(table.column(name).text).str.replace(r"(\w)[-_]", r"\1 ", regex=True)


def _kinds(table: Source, name: str, has_groups: bool) -> list[AnswerKind | None]:
    """None for an assignment."""
    spelled = _spelled(table, name)
    if (unknown := ~spelled.isin([*_KIND_OF, *[ASSIGN] * has_groups])).any():
        raise LinkwiseError(
            f'Column "{name}", {table.column(name).cite(int(unknown.argmax()))} is no kind of '
            f'answer. Use {", ".join(_SPELLINGS)}, or {ASSIGN} with a column "group".'
        )
    return [_KIND_OF.get(each) for each in spelled]


def _insisting(table: Source, name: str | None) -> list[bool]:
    if name is None:
        return [True] * len(table)
    spelled = _spelled(table, name)
    if (unknown := ~spelled.isin(_INSISTS)).any():
        where = table.column(name).cite(int(unknown.argmax()))
        raise LinkwiseError(f'Column "{name}", {where} is neither true nor false.')
    return [_INSISTS[each] for each in spelled]
