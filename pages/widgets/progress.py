"""Shows how slow work is going."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from ...core.hosting.tasks import Task
from ...core.records import Progress

_REDRAW_SECONDS = 0.2


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """For work in the page's own thread, which stops if the user does anything else."""
    place, next_draw = st.empty(), time.monotonic() + _REDRAW_SECONDS

    def show(stage: str, fraction: float) -> None:
        nonlocal next_draw
        if time.monotonic() >= next_draw or not fraction:
            place.progress(min(1.0, float(fraction)), stage)
            next_draw = time.monotonic() + _REDRAW_SECONDS

    try:
        yield show
    finally:
        place.empty()


def follow(task: Task, key: str = "stop-task") -> None:
    """Show its progress until it ends."""
    place = st.empty()
    with place.container(horizontal=True, vertical_alignment="bottom"):
        bar = st.progress(0.0, task.stage)
        st.button("Stop", on_click=setattr, args=(task, "cancelled", True), key=key)
    while not task.finished:
        bar.progress(min(1.0, task.fraction), task.stage)
        task.ended.wait(_REDRAW_SECONDS)
    place.empty()
