"""The project's notices, on the screens that Streamlit draws. The others have their banner."""

import streamlit as st

from ...core.hosting.workspace import Workspace
from .text import show_note


def show_notices(workspace: Workspace) -> None:
    # The container is always there, or what is below would be drawn anew.
    with st.container(horizontal=True, vertical_alignment="center"):
        if notices := workspace.notices.unread():
            show_note(" ".join(notices))
            st.button("Understood", on_click=workspace.notices.dismiss)
