"""The user's own ids, by which tables refer to a project's rows."""

import pandas as pd

from .names import SAVED_INDEX, counted, listing, similar_names
from .source import Source
from .survey import Survey
from .values import is_binary, without_point_zero


def row_ids(source: Source, found: Survey) -> "pd.Series[str] | None":
    """The first column, of ids or else of paths, that told the first file's rows apart.

    Rows that were added later may repeat an id, or have none.
    """
    for name in _id_columns(source, found):
        text = source.column(name).text
        # Saved row numbers start again in each file.
        telling = text if name == SAVED_INDEX else text.iloc[: source.parts[0].rows]
        if telling.is_unique and (telling != "").all():
            return text.rename(name)
    return None


def repeated_ids_note(old: Source, found: Survey, new: Source) -> str | None:
    """Says how many of the `new` rows have an id that is in `old`, if any do."""
    ids = row_ids(old, found)
    names = ([] if ids is None else [str(ids.name)]) + _id_columns(old, found)
    matched = similar_names([name for name in names if name != SAVED_INDEX], new.cells.names)
    if not matched:
        return None
    name, column = next((name, new.column(own)) for name, own in matched.items())
    given = without_point_zero(column.text)
    repeated = given[given.isin(without_point_zero(old.column(name).text)) & ~column.gaps]
    if repeated.empty:
        return None
    return (
        f'Already among the project\'s {counted(len(old), "row")}, by their id in "{name}": '
        f"{len(repeated):,} of the {counted(len(new), 'new row')} "
        f"({listing([each[:40] for each in repeated.unique()], 3)}). "
        "Adding repeats those ids, and replaces no row."
    )


def _id_columns(source: Source, found: Survey) -> list[str]:
    written = {field.name for field in source.cells.schema if not is_binary(field.type)}
    return [
        each.name
        for role in ("id", "image")
        for each in found.columns
        if each.role == role and each.name in written
    ]
