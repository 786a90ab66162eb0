"""Which screen an address shows, and the bar above it."""

from functools import partial

import streamlit as st

from ...core.errors import LinkwiseError
from ...core.hosting.workspace import Workspace
from ...core.hosting.workspaces import Workspaces
from .. import (
    answers,
    data,
    experiments,
    export,
    groups,
    history,
    inbox,
    map,
    new_project,
    new_rows,
    progress,
    projects,
    review,
    samples,
    team,
)
from ..widgets import settings
from ..widgets.accuracy_line import show_accuracy
from ..widgets.component import MODULES, WEB_FOLDER, styles
from ..widgets.run_mark import mark_run
from ..widgets.session import (
    current_visitor,
    leave_project,
    open_screen,
    remember_project,
    remembered_identity,
)
from ..widgets.text import show_html, show_problem

# The bar has the sections. One with several screens lists them in a second line.
_SECTIONS = {
    "Map": {"Map": map.SCREEN},
    "Review": {"Review": review.SCREEN},
    "Groups": {"Groups": groups.SCREEN},
    "Inbox": {"Inbox": inbox.SCREEN, "New rows": new_rows.SCREEN},
    "Quality": {
        "Progress": progress.SCREEN,
        "Answers": answers.SCREEN,
        "History": history.SCREEN,
        "Team": team.SCREEN,
        "Experiments": experiments.SCREEN,
    },
    "Data": {"Data": data.SCREEN},
    "Export": {"Export": export.SCREEN},
}
SCREENS = {title: screen for section in _SECTIONS.values() for title, screen in section.items()}
_SUBTITLES = {"Inbox": "Latest batch"}
_BRAND = '<div class="lw-brand"><img src="/web/logo.svg" alt=""><b>Linkwise</b>{}</div>'
_SCRIPT = f'<script type="module" src="{MODULES}/{{}}.js"></script>'


def show(workspaces: Workspaces) -> None:
    st.set_page_config("Linkwise", str(WEB_FOLDER / "logo.svg"), layout="wide")
    st.html(f"<style>{styles('page')}</style>")
    workspace, problem = _requested_workspace(workspaces)

    def open_project(name: str) -> None:
        leave_project()
        open_screen("map", name)

    demo = workspaces.public_demo
    if demo:
        show_projects = partial(samples.show, demo, open_project)
    else:
        show_projects = partial(projects.show, workspaces, open_project)
    projects_page = st.Page(show_projects, title="Projects", url_path="projects")
    # Without a project to show, every screen's address leads to the list of projects.
    screens = {
        _path(title): st.Page(
            partial(screen.show, workspace) if workspace else show_projects,
            title=title,
            url_path=_path(title),
            default=title == "Map",
        )
        for title, screen in SCREENS.items()
        if screen.in_public_demo or not demo
    }
    st.session_state["screens"] = screens
    to_groups = partial(open_screen, "groups", workspace.name) if workspace else show_projects
    former_address = st.Page(to_groups, title="Clusters", url_path="clusters")
    page = st.navigation([projects_page, *screens.values(), former_address], position="hidden")
    sections = {
        name: pages
        for name, titles in _SECTIONS.items()
        if (pages := [screens[path] for each in titles if (path := _path(each)) in screens])
    }
    own = next((pages for pages in sections.values() if page in pages), [])

    with st.container(key="bar", horizontal=True, vertical_alignment="center", gap="xsmall"):
        scripts = ["double_clicks", "typed_values", "download_links"]
        if not workspace:  # the screens' modules load while the user is still choosing one
            scripts.append("mount")
        st.html("".join(_SCRIPT.format(each) for each in scripts), unsafe_allow_javascript=True)
        mark_run()
        if workspace:
            show_html(_BRAND.format("<span>{}</span>"), workspace.name, width="content")
            for name, pages in sections.items():
                target = page if pages is own else pages[0]
                st.page_link(target, label=name, query_params={"project": workspace.name})
            st.space("stretch")
            if not (page.title in SCREENS and SCREENS[page.title].has_scoreboard):
                show_accuracy(workspace)
            st.page_link(projects_page, label="All projects", icon=":material/folder_open:")
            if not demo:
                with st.container(width="content"):
                    settings.show(workspace)
        else:
            show_html(_BRAND.format(""))
            if new_project.is_begun():
                st.html('<a class="lw-leave" href="/projects">All projects</a>', width="content")
    if workspace and len(own) > 1:
        with st.container(key="subbar", horizontal=True, gap="xsmall"):
            for each in own:
                label = _SUBTITLES.get(each.title)
                st.page_link(each, label=label, query_params={"project": workspace.name})
    if problem:
        show_problem(problem)
    page.run()


def _path(title: str) -> str:
    return title.lower().replace(" ", "-")


def _requested_workspace(workspaces: Workspaces) -> tuple[Workspace | None, str | None]:
    name = st.query_params.get("project")
    if name is None:
        leave_project()
        return None, None
    try:
        workspace = workspaces.for_page(current_visitor(), name, remembered_identity(name))
    except LinkwiseError as error:
        return None, str(error)
    remember_project(workspace)
    if workspace.name != name:
        st.query_params["project"] = workspace.name
    return workspace, None
