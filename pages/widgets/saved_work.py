"""Saved work that the clusters lack: saying so, waiting for it, and noticing when it changes."""

import time

import streamlit as st

from ...core.data.names import counted
from ...core.errors import LinkwiseError
from ...core.hosting.workspace import Workspace
from ...core.records import Progress
from .text import show_problem

_WAIT_SECONDS = 0.2
_WATCH_SECONDS = 1.0


def missing_work(workspace: Workspace) -> str | None:
    """None if the current version holds all that is saved."""
    if (version := workspace.version()) is None:
        return "There are no clusters for this data yet."
    if pending := workspace.pending():
        return f"Version {version.number} lacks {counted(pending, 'saved change')}."
    return None


def wait_for_refinement(workspace: Workspace, progress: Progress) -> None:
    """Until a version holds all that is saved now. It asks for a refinement if none is coming."""
    saved, first, has_waited = workspace.log.standing().last_event, workspace.version(), False
    while True:
        # The job first: one that ends between the two reads is then not idle with an old version.
        job, version = workspace.job(), workspace.version()
        # In a team, later work may keep something pending for ever.
        is_new = version and version.number > (first.number if first else 0)
        if version and (not workspace.pending() or (is_new and version.last_event >= saved)):
            return
        if has_waited and job.state in ("failed", "cancelled"):
            ending = "failed" if job.state == "failed" else "was cancelled"
            raise LinkwiseError(f"The refinement {ending}, so no file was prepared. {job.message}")
        if job.state not in ("waiting", "running"):
            workspace.request_job()
        progress(f"Refining first: {job.stage or 'about to start'}", job.fraction)
        has_waited = True
        time.sleep(_WAIT_SECONDS)


def situation(workspace: Workspace) -> object:
    """Equal for as long as the data, the saved work, the version and the notices stay the same."""
    return workspace.export_key(), workspace.pending(), workspace.notices.unread()


@st.fragment(run_every=_WATCH_SECONDS)
def redraw_on_change(workspace: Workspace, drawn_in: object) -> None:
    """A refinement, a colleague or another tab may change the project while the page is open."""
    try:
        if situation(workspace) != drawn_in:
            st.rerun()
    except LinkwiseError:  # a rerun would give a forgotten tab a new copy in the public demo
        show_problem("This project can no longer be read, and may be gone. Reload the page.")
