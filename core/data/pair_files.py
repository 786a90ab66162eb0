"""Answers as a table, with the user's own ids, and such a table back to answers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..errors import LinkwiseError
from ..records import AnswerKind, Ints, NewAnswer
from .names import listing
from .source import Source
from .values import label_keys, without_point_zero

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


def answers_with_ids(answers: pd.DataFrame, ids: "pd.Series[str] | None") -> pd.DataFrame:
    table = answers[["a", "b", "kind", "by", "holds", "at"]].rename(
        columns={"a": "a_row", "b": "b_row"}
    )
    if ids is not None:
        for place, side in enumerate("ab"):
            table.insert(place, f"{side}_id", ids.iloc[answers[side].to_numpy()].to_numpy())
    return table


def read_pairs(
    table: Source, ids: "pd.Series[str] | None", rows: int, by: str | None
) -> list[NewAnswer]:
    """All of the table's pairs, or an error. `ids` are the project's, if it has any."""
    names = {name.lower(): name for name in table.cells.names}
    kind_name = next((names[name] for name in _KIND_COLUMNS if name in names), None)
    if kind_name is None and len(names) == 3:
        kind_name = table.cells.names[2]
    others = [name for name in table.cells.names if name != kind_name]
    if kind_name is None or len(others) < 2:
        raise LinkwiseError(
            'A table of pairs needs two columns for the rows, such as "a" and "b", and one called '
            f'"kind". This one has: {listing(table.cells.names) or "none"}.'
        )

    def sides(suffix: str) -> list[str]:
        both = [names.get(side + suffix) for side in "ab"]
        return [name for name in both if name] if all(both) else []

    if ids is not None and sides("_id"):
        a, b = (_rows(table, name, _by_id(table, name, ids), "id") for name in sides("_id"))
    elif sides("_row"):
        a, b = (_rows(table, n, _by_number(table, n, rows), "row number") for n in sides("_row"))
    else:
        a, b = _ids_or_numbers(table, sides("") or others[:2], ids, rows)
    if (a == b).any():
        raise LinkwiseError(f"Row {(a == b).argmax()} of the pairs links a row with itself.")
    authors = table.column(names["by"]).text.tolist() if "by" in names else [""] * len(a)
    found = zip(a.tolist(), b.tolist(), _kinds(table, kind_name), authors, strict=True)
    return [
        NewAnswer(one, other, kind, _unescaped(author) or by) for one, other, kind, author in found
    ]


def _kinds(table: Source, name: str) -> list[AnswerKind]:
    column = table.column(name)
    spelled = label_keys(column.text).str.replace(r"(\w)[-_]", r"\1 ", regex=True)
    if (unknown := ~spelled.isin(_KIND_OF)).any():
        raise LinkwiseError(
            f'Column "{name}", {column.cite(int(unknown.argmax()))} is no kind of answer. '
            f"Use {', '.join(_SPELLINGS)}."
        )
    return [_KIND_OF[each] for each in spelled]


def _ids_or_numbers(
    table: Source, names: Sequence[str], ids: "pd.Series[str] | None", rows: int
) -> list[Ints]:
    numbers = np.array([_by_number(table, name, rows) for name in names])
    found, what = numbers, "row number"
    if ids is not None:
        by_id = np.array([_by_id(table, name, ids) for name in names])
        if (by_id >= 0).all() and (numbers >= 0).all() and (by_id != numbers).any():
            raise LinkwiseError(
                f'"{names[0]}" and "{names[1]}" could hold ids or row numbers. '
                'Call them "a_id" and "b_id", or "a_row" and "b_row".'
            )
        if (by_id >= 0).sum() >= (numbers >= 0).sum():
            found, what = by_id, "id"
    return [_rows(table, name, side, what) for name, side in zip(names, found, strict=True)]


def _by_id(table: Source, name: str, ids: "pd.Series[str]") -> Ints:
    index, given = pd.Index(ids), table.column(name).text
    found = index.get_indexer(pd.Index(given))
    respelled = index.get_indexer(pd.Index(without_point_zero(given).map(_unescaped)))
    return np.where(found >= 0, found, respelled)


def _by_number(table: Source, name: str, rows: int) -> Ints:
    text = without_point_zero(table.column(name).text)
    numbers = text.where(text.str.fullmatch("0|[1-9][0-9]{0,9}"), "-1").to_numpy(np.int64)
    return np.where(numbers < rows, numbers, -1)


def _rows(table: Source, name: str, found: Ints, what: str) -> Ints:
    if (unknown := found < 0).any():
        where = table.column(name).cite(int(unknown.argmax()))
        raise LinkwiseError(f'Column "{name}", {where} of the pairs is no {what} in this project.')
    return found


def _unescaped(text: str) -> str:
    """Without the apostrophe that a CSV export puts before a formula's first character."""
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text
