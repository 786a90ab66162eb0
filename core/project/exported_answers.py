"""The standing pairs and assignments as one table, which `import_answers` takes back."""

import numpy as np
import pandas as pd

from ..data.answer_files import ASSIGN
from .answers import answer_table
from .state import ProjectState

_WITH_GAPS = {"b": "Int64", "holds": "boolean", "insist": "boolean", "cluster": "Int64"}


def exported_answers(state: ProjectState) -> pd.DataFrame:
    """In the order given. The last columns are there only if a line needs them."""
    lines, ids = answer_table(state), state.store.data().ids
    columns = ["a", "b", "kind", "by", "holds", "at"] + ["insist"] * (not lines["insist"].all())
    if (assigned := _assigned_rows(state)) is not None:
        lines = pd.concat([lines, assigned]).astype(_WITH_GAPS)
        lines = lines.sort_values("id", kind="stable", ignore_index=True)
        columns += ["group"] + ["cluster"] * bool(lines["cluster"].notna().any()) + ["labelled_by"]
        lines["labelled_by"] = lines["labelled_by"].fillna("person")  # a pair
    table = lines[columns].rename(columns={"a": "a_row", "b": "b_row"})
    if ids is not None:
        for place, side in enumerate("ab"):
            rows = lines[side].to_numpy(np.int64, na_value=-1)
            table.insert(place, f"{side}_id", ids.iloc[rows].mask(rows < 0).to_numpy())
    return table


def _assigned_rows(state: ProjectState) -> pd.DataFrame | None:
    store, standing = state.store, state.store.log.standing()
    given = [each for each in standing.assignments if each.is_decided]
    if not given:
        return None
    lines = [
        (each.id, row, each.by, each.at, standing.groups.heir(each.cluster), each.source)
        for each in given
        for row in each.rows.tolist()
    ]
    table = pd.DataFrame(lines, columns=["id", "a", "by", "at", "cluster", "labelled_by"])
    if version := store.versions.sound(store.data(standing).features_id):
        table["holds"] = store.versions.clustering(version).labels[table["a"]] == table["cluster"]
    names = table["cluster"].map(standing.groups.names)
    return table.assign(
        kind=ASSIGN,
        at=pd.to_datetime(table["at"], unit="s", utc=True),
        group=names.astype("str"),
        cluster=table["cluster"].where(names.isna()),
    )
