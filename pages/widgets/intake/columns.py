"""Shows how each column would be used, and lets the user choose otherwise."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ....core.data.source import ROLES, Role, Source
from ....core.data.survey import Plan, Survey, survey
from ....core.errors import LinkwiseError
from ....core.project import plans
from ..progress import progress_bar
from ..session import remembered
from ..text import show_note, show_problem
from .encoders import choose_encoders
from .rows import ROW_HEIGHT, examples_of, explain_options, show_rows, table_height

_SHOWN_ROWS = 13


@dataclass
class _Choices:
    """What the user has chosen, by the columns' names. It outlasts a change of reading options."""

    id: str = field(default_factory=lambda: uuid4().hex)
    roles: dict[str, Role] = field(default_factory=dict)
    labels: dict[str, str | None] = field(default_factory=dict)
    resets: int = 0

    def choose(self, roles: Mapping[str, Role]) -> None:
        self.roles |= roles
        self.resets += 1  # a new editor, whose old edits cannot undo this


@dataclass
class _Reading:
    """What is known of the data as it is read now."""

    examples: Mapping[str, str]
    id: str = field(default_factory=lambda: uuid4().hex)
    findings: dict[Any, Any] = field(default_factory=dict)


def choose_columns(
    name: str, origin: object, source: Source, start: Plan, side: DeltaGenerator
) -> tuple[dict[str, Any], Survey] | None:
    """The choices as `Project` takes them and the reading under them, unless that has a fault.

    The table of columns is drawn in place, and the other choices in `side`. They are kept as long
    as the source is read from the same `origin`.
    """
    choices = remembered(f"{name}-choices", [origin], _Choices)
    reading = remembered(f"{name}-reading", [source], lambda: _Reading(examples_of(source)))
    key, names = f"{name}-{reading.id}", source.cells.names
    roles = {column: choices.roles[column] for column in source.names if column in choices.roles}
    with side:
        labels = _label_columns(key, names, start, choices) if names else {}
    try:
        with progress_bar() as progress:
            plan = plans.change_of_plan(roles, **labels)(start)
            found = survey(source, plan, progress, reading.findings)
    except LinkwiseError as error:
        show_problem(error)
        return None
    with side:
        encoders = choose_encoders(choices.id, source, found, start)
    with st.container():
        _show_doubts(key, found, choices)
        if not any('" option' in note for note in source.notes):  # or the summary has said it
            explain_options(source, [*found.warnings, *found.problems])
    columns_tab, rows_tab = st.tabs(["Columns", "Rows"])
    with columns_tab:
        _edit_roles(f"{key}-roles-{choices.resets}", reading.examples, found, choices)
    with rows_tab:
        show_rows(source, _SHOWN_ROWS)
    return None if found.problems else ({"roles": roles, **labels, **encoders}, found)


def _label_columns(key: str, names: list[str], start: Plan, choices: _Choices) -> dict[str, Any]:
    def take(choice: str) -> None:
        choices.labels[choice] = st.session_state[f"{key}-{choice}"]

    widgets = {
        "label": (
            "True-label column",
            "Only used to score the clusters. It is never learned from.",
        ),
        "known": (
            "Known labels for some rows",
            "Its filled cells assign groups, and do train.",
        ),
    }
    chosen = {}
    for choice, (title, meaning) in widgets.items():
        first = choices.labels.get(choice, getattr(start, choice))
        # A first value through the state, since only a box that starts empty can be emptied.
        st.session_state.setdefault(f"{key}-{choice}", first if first in names else None)
        chosen[choice] = st.selectbox(
            title,
            names,
            None,
            key=f"{key}-{choice}",
            on_change=take,
            args=[choice],
            placeholder="None",
            help=meaning,
        )
    return chosen


def _edit_roles(key: str, examples: Mapping[str, str], found: Survey, choices: _Choices) -> None:
    def take_edits() -> None:
        for place, edit in st.session_state[key]["edited_rows"].items():
            choices.roles[found.columns[int(place)].name] = edit["Role"]

    learned = found.learned
    uses = {found.plan.label: "True label", found.plan.known: "Known labels"}
    table = pd.DataFrame(
        {
            "Column": each.name,
            "Role": each.role,
            "Use": uses.get(each.name, "Learned from" if each.name in learned else "Ignored"),
            "Empty": each.missing,
            "Note": each.remark or "",
            "Examples": examples.get(each.name, ""),
        }
        for each in found.columns
    )
    widths = {"Column": 170, "Use": 105, "Empty": 65, "Note": 170, "Examples": 260}
    looks = {name: st.column_config.Column(width=width) for name, width in widths.items()}
    looks["Role"] = st.column_config.SelectboxColumn(options=ROLES, required=True, width=95)
    st.data_editor(
        table,
        key=key,
        on_change=take_edits,
        column_config=looks,
        disabled=[*widths],
        hide_index=True,
        row_height=ROW_HEIGHT,
        height=table_height(min(len(table), _SHOWN_ROWS)),
    )
    st.caption("To change a role, double-click it.")


def _show_doubts(key: str, found: Survey, choices: _Choices) -> None:
    for warning in found.warnings:
        show_note(warning)
    if found.giveaways:
        ignored = dict.fromkeys(found.giveaways, "ignored")
        st.button(
            "Ignore those columns", on_click=choices.choose, args=[ignored], key=f"{key}-ignore"
        )
    for problem in found.problems[:5]:
        show_problem(problem)
    forgiven = found.plan.forgiving
    faulty = {
        c.name: c.role
        for c in found.faulty
        if c.role in ("number", "date") and c.name not in forgiven
    }
    if faulty:
        st.button(
            "Count such cells as empty", on_click=choices.choose, args=[faulty], key=f"{key}-gaps"
        )
