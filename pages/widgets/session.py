"""What a tab keeps between the reruns of its page: its visitor, its project and slow results."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from ...core.hosting.visitor import Visitor
from ...core.hosting.workspace import Workspace

_Value = TypeVar("_Value")


def remembered(key: str, inputs: object, make: Callable[[], _Value]) -> _Value:
    """The tab keeps one value for each `key`, which is made again when the `inputs` change."""
    if key not in st.session_state or st.session_state[key][0] != inputs:
        st.session_state.pop(key, None)
        st.session_state[key] = (inputs, make())
    value: _Value = st.session_state[key][1]
    return value


def remember_visitor(visitor: Visitor) -> None:
    st.session_state["visitor"] = visitor


def remember_project(workspace: Workspace) -> None:
    """The tab now stays with this project. What was entered or prepared for another one goes."""
    if st.session_state.get("identity", workspace.identity) != workspace.identity:
        visitor = current_visitor()
        st.session_state.clear()
        remember_visitor(visitor)
    st.session_state["project"] = workspace.name
    st.session_state["identity"] = workspace.identity


def leave_project() -> None:
    st.session_state.pop("project", None)


def remembered_identity(name: str) -> str | None:
    """Of the project that the tab has open under this name, if it has."""
    return st.session_state["identity"] if st.session_state.get("project") == name else None


def open_screen(path: str, project: str) -> None:
    """Goes to the screen with that address. The bar has put them in the session's state."""
    st.switch_page(st.session_state["screens"][path], query_params={"project": project})


def current_visitor() -> Visitor:
    """The one whose page is being drawn."""
    visitor: Visitor = st.session_state["visitor"]
    return visitor
