"""The public demo's first screen."""

from collections.abc import Callable

import streamlit as st

from ..core.hosting.public_demo import LIFE_MINUTES, PublicDemo
from .widgets.text import show_entry


def show(demo: PublicDemo, open_project: Callable[[str], None]) -> None:
    with st.container(key="projects"), st.container(border=True, key="card-list", width=640):
        st.subheader("Try a sample", anchor=False)
        st.write(f"You get a private copy, which is deleted after {LIFE_MINUTES} minutes at most.")
        for name, sample in demo.samples.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                show_entry(name, f"{len(sample.project):,} rows")
                if st.button("Open", key=f"open-{name}", type="primary"):
                    open_project(name)
