"""Experiments: compare methods, sweep a setting, tune SC-DEC, or watch a simulated expert."""

import streamlit as st

from ..core.experiments.manager import ExperimentManager
from ..core.hosting.workspace import Workspace
from .widgets.component import Screen, styles
from .widgets.experiments import form, report
from .widgets.notices import show_notices
from .widgets.saved_work import redraw_on_change, situation
from .widgets.session import remembered


def _show(workspace: Workspace) -> None:
    st.html(f"<style>{styles('experiments')}</style>")
    drawn_in = situation(workspace)
    show_notices(workspace)
    manager = remembered("manager", workspace, lambda: ExperimentManager(workspace.folder))
    with st.container(key="experiments", horizontal=True, gap="small"):
        with st.container(border=True, key="card-design", width=360):
            form.show(manager, workspace.name)
        with st.container(border=True, key="card-report"):
            report.show(manager, workspace)
            redraw_on_change(workspace, drawn_in)


SCREEN = Screen(_show, [report.ROUTE], in_public_demo=False)
