"""One experiment at a time: how far it is, what it found, and what can be done with that."""

from collections.abc import Callable, Sequence

import streamlit as st
from starlette.responses import Response

from ....core.errors import LinkwiseError
from ....core.experiments import tables
from ....core.experiments.design import Run
from ....core.experiments.folder import Experiment, Status
from ....core.experiments.manager import ExperimentManager
from ....core.experiments.schedule import in_words
from ....core.files import replacing
from ....core.hosting.workspace import Workspace
from ....core.hosting.workspaces import DEMO_COPY
from ..component import Json, mount, styles, whole_number
from ..download_link import PreparedFile, show_link
from ..session import remembered
from ..text import show_html, show_problem
from . import adopt, charts

_POLL_SECONDS = 1.0
_STOPPED = {
    "cancelled": "Cancelled.",
    "interrupted": "Interrupted: its process, or the app or command that ran it, was stopped.",
    "failed": "Failed:",
}
_CURVE_HEIGHT = 370
_TABLES = {"runs": tables.each_run, "training": tables.over_training}


def show(manager: ExperimentManager, workspace: Workspace) -> None:
    if not manager.numbers():
        st.subheader("No experiments yet", anchor=False)
        st.write(
            "Choose one on the left and start it. It runs in the background while you work. "
            "Its results appear here as they come, and stay with the project."
        )
        return
    is_busy = manager.running() is not None
    st.fragment(_show_chosen, run_every=_POLL_SECONDS if is_busy else None)(
        manager, workspace, is_busy
    )


def _show_chosen(manager: ExperimentManager, workspace: Workspace, was_busy: bool) -> None:
    project = workspace.name
    if was_busy != (manager.running() is not None):
        st.rerun()  # the form and the polling depend on it
    titles = {each.number: tables.title(each) for each in manager.readable()}
    numbers = manager.numbers()
    heading = st.container(horizontal=True, vertical_alignment="center", key="report-heading")
    number = heading.selectbox(
        "Experiment",
        numbers,
        format_func=lambda each: f"{each}. {titles.get(each, 'Unreadable')}",
        label_visibility="collapsed",
        width=260,
        key=f"chosen-{project}-{numbers[0]}",  # a new one is shown at once
    )
    try:
        experiment = manager.get(number)
        status, runs = experiment.status(), experiment.runs()
    except LinkwiseError as error:
        show_problem(error)
        return
    with heading:
        show_html('<span class="lw-conditions">{}</span>', tables.conditions(experiment))
    with st.container(horizontal=True, vertical_alignment="center", key="report-status"):
        _show_status(manager, experiment, status, runs)
        if runs and status.state != "running":
            _offer_files(project, number, runs)
    with st.container():
        if status.state == "running" and (reason := manager.reason_for_delay(experiment)):
            st.caption(reason)
    key = f"experiment-{project}-{number}"
    with st.container(key="report-body", gap="xsmall"):
        if not runs:
            if status.state == "running":
                st.caption("The first result appears here as soon as it is there.")
        elif experiment.design.kind == "demo":
            _show_demo(experiment, runs, project)
        else:
            _show_results(experiment, runs, key)
    if runs and experiment.design.kind in ("compare", "tune"):
        adopt.show(manager, workspace, experiment, key)


def _show_status(
    manager: ExperimentManager, experiment: Experiment, status: Status, runs: Sequence[Run]
) -> None:
    if status.state == "running":
        left = "" if status.seconds_left is None else f" · {in_words(status.seconds_left)} left"
        st.progress(status.fraction, status.message + left)
        _act("Cancel", experiment.cancel)
        return
    if status.state == "done":
        kept = tables.tuned(experiment, runs) if experiment.design.kind == "tune" else None
        show_html('<p role="status"><b>Finished.</b> {}</p>', f"Kept: {kept}." if kept else "")
    else:
        obstacle = manager.obstacle_to_resuming(experiment)
        advice = obstacle or "Resume goes on after the last finished run."
        template = '<p role="status"><b>{}</b> {} {}</p>'
        show_html(template, _STOPPED[status.state], status.message, advice)
        if obstacle is None:
            _act("Resume", lambda: manager.resume(experiment))


def _act(label: str, action: Callable[[], None]) -> None:
    if st.button(label):
        try:
            action()
        except LinkwiseError as error:
            show_problem(error)
        else:
            st.rerun()


def _offer_files(project: str, number: int, runs: Sequence[Run]) -> None:
    for what, table_of in _TABLES.items():
        if not table_of(runs).empty:
            label = f"{what.capitalize()} CSV"
            show_link(label, "experiment-table", project=project, number=number, what=what)


def _table_file(workspace: Workspace, given: Json) -> Response:
    if (what := given.get("what")) not in _TABLES:
        raise LinkwiseError(f'"what" must be {" or ".join(_TABLES)}.')
    experiment = ExperimentManager(workspace.folder).get(whole_number(given, "number"))
    file = PreparedFile(workspace, f"experiment-{experiment.number}-{what}.csv")
    with replacing(file.path) as target:
        _TABLES[what](experiment.runs()).to_csv(target, index=False)
    return file.response()


ROUTE = ("GET", "experiment-table", _table_file)


def _show_results(experiment: Experiment, runs: Sequence[Run], key: str) -> None:
    kind = experiment.design.kind
    views = ["Table", "Chart"] if kind == "compare" else ["Chart", "Table"]
    if kind != "tune" and any(run.training for run in runs):
        views.append("Over training")
    with st.container(horizontal=True, vertical_alignment="center"):
        view = st.segmented_control(
            "View",
            views,
            default=views[0],
            required=True,
            label_visibility="collapsed",
            key=f"{key}-view",
        )
        st.caption(_legend(experiment, view))
    if view == "Table":
        table = tables.summary(experiment, runs)
        head = "<th>{}</th>" * table.shape[1]
        body = f"<tr>{'<td>{}</td>' * table.shape[1]}</tr>" * len(table)
        template = f'<div class="lw-results"><table><tr>{head}</tr>{body}</table></div>'
        show_html(template, *table.columns, *table.to_numpy().ravel())
    else:
        draw = charts.over_training if view == "Over training" else charts.outcome
        # Polling comes here each second, and a figure is slow to build.
        drawn_from = key, experiment.began, view, len(runs)
        figure = remembered("experiment-figure", drawn_from, lambda: draw(experiment, runs))
        charts.show(figure, f"{key}-{view}")


def _legend(experiment: Experiment, view: str) -> str:
    if experiment.design.kind == "tune":
        by = "ACC on the true labels" if experiment.basis.labelled else "held-out answers"
        return f"Chosen by {by}, so the best score is optimistic."
    if view == "Over training":
        return "Means over seeds, for DEC, IDEC, SDEC and SC-DEC. Each has its own loss."
    seconds = " Seconds leave out the pretraining." if view == "Table" else ""
    return f"Per cent, as mean ± standard deviation over seeds.{seconds}"


def _show_demo(experiment: Experiment, runs: Sequence[Run], project: str) -> None:
    """The map of the project's copy, and the curve of its scores."""
    left, right = st.columns([5, 3])
    with left:
        if experiment.copy_folder.exists():
            copy = {"project": f"{project}{DEMO_COPY}{experiment.number}"}
            mount("demo", styles("screen", "map", "desk", "thumbnails"), "demo-map", copy)
        else:
            st.caption("Only the latest demo keeps its map. Start another to watch one.")
    with right:
        first, last = (100 * run.scores["acc"] for run in (runs[0], runs[-1]))
        template = '<p class="lw-gain">ACC <b>{}%</b> from {}%, after {} simulated answers</p>'
        show_html(template, f"{last:.1f}", f"{first:.1f}", runs[-1].variation["pairs"])
        curve = charts.against_answers(runs, experiment.design.simulated or 0)
        charts.show(curve, "demo-curve", _CURVE_HEIGHT)
