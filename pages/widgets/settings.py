"""A project's settings, folded away in the bar. A new project offers two of them too."""

import streamlit as st

from ...core.errors import LinkwiseError
from ...core.hosting.workspace import Workspace
from ...core.model.overrides import OVERRIDES
from ...core.records import METHODS, Method
from .text import show_note, show_problem

_METHOD_NAMES: dict[Method, str] = {
    "guided": "guided: best with few answers",
    "sdec": "sdec: SDEC, few-answer weighting",
    "scdec": "scdec: SC-DEC, few-answer weighting",
    "dec": "dec: does not use answers",
    "idec": "idec: does not use answers",
}


@st.fragment
def show(workspace: Workspace) -> None:
    project, saved = workspace.project, workspace.project.settings
    key = f"settings-{workspace.name}"
    with (
        st.popover("Settings", icon=":material/tune:", type="tertiary"),
        st.form("settings", border=False, width=340),
    ):
        method = choose_method(saved.method, f"{key}-method")
        clusters = choose_clusters(saved.clusters, f"{key}-clusters-{saved.clusters}", in_form=True)
        auto_refine = st.toggle(
            "Refine by itself after answers", workspace.jobs.auto_refine, key=key
        )
        with st.expander("Expert settings"):
            typed = {name: _override(name, saved.overrides.get(name), key) for name in OVERRIDES}
        if not _is_applied(workspace, clusters if clusters != saved.clusters else None, key):
            return
        try:
            overrides = {name: _number(name, text) for name, text in typed.items() if text}
            project.configure(method=method, clusters=clusters, overrides=overrides)
            workspace.jobs.auto_refine = auto_refine
            if project.settings != saved:
                workspace.jobs.request()
        except LinkwiseError as error:
            show_problem(error)
        else:
            st.caption("Applied. Your answers and your own groups are kept.")


def _is_applied(workspace: Workspace, new_count: int | None, key: str) -> bool:
    """A number of clusters that cannot hold needs a second press, after the reason is shown."""
    is_pressed = st.form_submit_button("Apply", type="primary")
    warned_of = st.session_state.pop(f"{key}-warned-of", None)
    is_confirmed = st.session_state.get(f"{key}-anyway", False)
    if not (is_pressed or is_confirmed):
        return False
    if new_count is None or (is_confirmed and new_count == warned_of):
        return True
    if new_count >= (held := workspace.held_groups()):
        return True
    st.session_state[f"{key}-warned-of"] = new_count
    show_note(
        f"Not applied yet. You have named, assigned rows to, fixed or locked {held:,} groups, and "
        f"only you can end those. There would be {held:,} clusters, and not {new_count:,}, until "
        "you merge some in Clusters."
    )
    st.form_submit_button("Apply anyway", key=f"{key}-anyway")
    return False


def _override(name: str, current: float | None, key: str) -> str:
    """Text, because a number input that starts with a value cannot be emptied."""
    return st.text_input(
        f"`{name}`: {OVERRIDES[name]}",
        "" if current is None else f"{current:g}",
        placeholder="The method's own",
        key=f"{key}-{name}",
    ).strip()


def _number(name: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise LinkwiseError(f'{name} must be a number or empty, not "{text}".') from None


def choose_method(current: Method, key: str) -> Method:
    index = METHODS.index(current)
    return st.selectbox("Method", METHODS, index, _METHOD_NAMES.__getitem__, key=key)


def choose_clusters(current: int | None, key: str, in_form: bool = False) -> int | None:
    def take_typed_number() -> None:
        st.session_state[f"{key}-find"] = False

    st.session_state.setdefault(f"{key}-find", current is None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = st.number_input(
            "Number of clusters",
            min_value=2,
            value=current,
            placeholder="Any",
            key=key,
            width=135,
            on_change=None if in_form else take_typed_number,
        )
        find = st.checkbox(
            "Find it for me",
            help="Linkwise proposes a number in place of yours, and your answers change it.",
            key=f"{key}-find",
        )
    return None if find else number
