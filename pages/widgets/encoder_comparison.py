"""Says which encoder agrees best with the answers."""

import pandas as pd
import streamlit as st

from ...core.data.source import Role
from ...core.hosting.workspace import Workspace
from ...core.project.encoder_comparison import (
    LEAST_ROWS,
    AnsweredRows,
    Comparison,
    compare_encoders,
)
from .intake.encoders import offered_encoders, title_of
from .progress import progress_bar
from .session import current_visitor
from .text import show_html, show_problem


def encoded_roles(workspace: Workspace) -> list[Role]:
    learned = workspace.data().survey.learned.values()
    roles: tuple[Role, ...] = ("text", "image")
    return [role for role in roles if role in learned]


def show(workspace: Workspace, key: str) -> None:
    """`key` must change with the data."""
    answered = AnsweredRows.of(workspace.data(), workspace.log.standing())
    st.write(
        "The encoder can matter more than any answer. This checks which one puts the rows that "
        "you said belong together closest to each other. It uses no true labels, and changes "
        "nothing."
    )
    if (count := int(answered.scored.sum())) < LEAST_ROWS:
        st.caption(
            f"It needs {LEAST_ROWS} rows that you have put in the same group as another, by "
            f"answering about pairs or naming rows' groups. So far there are {count}."
        )
        return
    for role in encoded_roles(workspace):
        _compare(workspace, answered, role, f"{key}-{role}")


def _compare(workspace: Workspace, answered: AnsweredRows, role: Role, key: str) -> None:
    data = workspace.data()
    offered = offered_encoders(role)
    current = getattr(data.survey.plan, f"{role}_encoder") or offered[0]
    by_title = {title_of(name): name for name in offered if name != current}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = st.multiselect(
            f"Compare the present {role} encoder with",
            by_title,
            [*by_title],
            key=f"{key}-others",
            accept_new_options=True,
            help="Or type a model's name on the Hugging Face hub, or the path of its folder.",
        )
        is_asked = st.button(
            "Compare them", key=f"{key}-compare", type="primary", disabled=not titles
        )
    st.caption(f"Each encodes {len(answered.rows)} rows. A model is downloaded on first use.")
    basis = titles, answered.rows.tobytes(), answered.together.tobytes()
    if is_asked:
        others = [by_title.get(each) or current_visitor().encoder(each) or "" for each in titles]
        device = workspace.project.settings.device
        with progress_bar() as progress:
            found = compare_encoders(data, answered, role, [current, *others], device, progress)
        st.session_state[key] = basis, found
    if (kept := st.session_state.get(key)) and kept[0] == basis:
        _show_result(kept[1], current)


def _show_result(comparison: Comparison, current: str) -> None:
    for problem in comparison.problems:
        show_problem(problem)
    if current not in comparison.scores or len(comparison.scores) < 2:
        return
    show_html('<p role="status"><b>{}</b></p>', _verdict(comparison, current))
    table = pd.DataFrame(
        {"Encoder": title_of(name) + ", in use" * (name == current), "Agreement": scores.mean()}
        for name, scores in comparison.scores.items()
    )
    bar = st.column_config.ProgressColumn(format="%.0f%%", min_value=0, max_value=100)
    st.dataframe(
        table.assign(Agreement=100 * table["Agreement"]),
        column_config={"Agreement": bar},
        hide_index=True,
    )
    st.caption(
        "Agreement is how often a row is closer to one that you put in its group than to another "
        f"row. Chance is 50%. It rests on {len(comparison.scores[current])} rows."
    )


def _verdict(comparison: Comparison, current: str) -> str:
    best, second, *_ = comparison.scores
    if best != current and comparison.is_clearly_better(best, current):
        return (
            f"“{title_of(best)}” agrees best with your answers. Choose it under “Roles and "
            "encoders”, which keeps them all."
        )
    if best == current and comparison.is_clearly_better(best, second):
        return "The encoder in use agrees best with your answers."
    return "No encoder is clearly better than the one in use. More answers may tell them apart."
