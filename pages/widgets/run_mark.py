"""Lets `web/typed_values.js` see that the server has taken in a value."""

from uuid import uuid4

import streamlit as st


def mark_run() -> None:
    """Call it in the page, and in each fragment that has fields to type in."""
    st.html(f'<i data-run="{uuid4().hex}"></i>')
