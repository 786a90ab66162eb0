"""What a tab keeps between the reruns of its page: its visitor, and slow results."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from ...core.hosting.visitor import Visitor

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


def open_screen(path: str, project: str) -> None:
    """Goes to the screen with that address. The bar has put them in the session's state."""
    st.switch_page(st.session_state["screens"][path], query_params={"project": project})


def current_visitor() -> Visitor:
    """The one whose page is being drawn."""
    visitor: Visitor = st.session_state["visitor"]
    return visitor
