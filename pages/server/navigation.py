"""Which screen an address shows, and the bar above it."""

from functools import partial

import streamlit as st

from ...core.errors import LinkwiseError
from ...core.hosting.workspace import Workspace
from ...core.hosting.workspaces import Workspaces
from .. import (
    answers,
    clusters,
    data,
    experiments,
    export,
    history,
    map,
    new_project,
    progress,
    projects,
    review,
    samples,
    team,
)
from ..widgets import settings
from ..widgets.component import WEB_FOLDER, styles
from ..widgets.session import current_visitor
from ..widgets.text import show_html, show_problem

SCREENS = {
    "Map": map.SCREEN,
    "Review": review.SCREEN,
    "Clusters": clusters.SCREEN,
    "Answers": answers.SCREEN,
    "History": history.SCREEN,
    "Progress": progress.SCREEN,
    "Team": team.SCREEN,
    "Data": data.SCREEN,
    "Experiments": experiments.SCREEN,
    "Export": export.SCREEN,
}
_BRAND = '<div class="lw-brand"><img src="/web/logo.svg" alt=""><b>Linkwise</b>{}</div>'
_PAGE_SCRIPT = '<script type="module" src="/web/double_clicks.js"></script>'


def show(workspaces: Workspaces) -> None:
    st.set_page_config("Linkwise", str(WEB_FOLDER / "logo.svg"), layout="wide")
    st.html(f"<style>{styles('page')}</style>")
    workspace, problem = _requested_workspace(workspaces)

    def open_project(name: str) -> None:
        st.switch_page(screens[0], query_params={"project": name})

    demo = workspaces.public_demo
    if demo:
        show_projects = partial(samples.show, demo, open_project)
    else:
        show_projects = partial(projects.show, workspaces, open_project)
    projects_page = st.Page(show_projects, title="Projects", url_path="projects")
    # Without a project to show, every screen's address leads to the list of projects.
    screens = [
        st.Page(
            partial(screen.show, workspace) if workspace else show_projects,
            title=title,
            url_path=title.lower(),
            default=title == "Map",
        )
        for title, screen in SCREENS.items()
        if screen.in_public_demo or not demo
    ]
    page = st.navigation([projects_page, *screens], position="hidden")

    with st.container(key="bar", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html(_PAGE_SCRIPT, unsafe_allow_javascript=True)
        if workspace:
            show_html(_BRAND.format("<span>{}</span>"), workspace.name, width="content")
            for each in screens:
                st.page_link(each, query_params={"project": workspace.name})
            st.space("stretch")
            st.page_link(projects_page, label="All projects", icon=":material/folder_open:")
            if not demo:
                with st.container(width="content"):
                    settings.show(workspace)
        else:
            show_html(_BRAND.format(""))
            if new_project.is_begun():
                st.html('<a class="lw-leave" href="/projects">All projects</a>', width="content")
    if problem:
        show_problem(problem)
    page.run()


def _requested_workspace(workspaces: Workspaces) -> tuple[Workspace | None, str | None]:
    name = st.query_params.get("project")
    try:
        return None if name is None else workspaces.for_page(current_visitor(), name), None
    except LinkwiseError as error:
        return None, str(error)
