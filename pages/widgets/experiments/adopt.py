"""Offers an experiment's results for adoption, each with its score beside the current version's."""

import streamlit as st

from ....core.errors import LinkwiseError
from ....core.experiments import adoption
from ....core.experiments.design import TITLES, Run
from ....core.experiments.folder import Experiment
from ....core.experiments.manager import KEPT_WITH_RESULTS, ExperimentManager
from ....core.experiments.tables import MEASURES
from ....core.experiments.tuner import measure_of
from ....core.hosting.workspace import Workspace
from ....core.store.versions import Version
from ..session import current_visitor
from ..text import show_problem

_EFFECT = (
    "It takes the run with the project's own seed. The project takes on its method and number of "
    "clusters."
)


def show(
    manager: ExperimentManager, workspace: Workspace, experiment: Experiment, key: str
) -> None:
    places, runs = adoption.adoptable(experiment), experiment.runs()
    if not places:
        if experiment.status().state == "done":
            st.caption(
                "Nothing to adopt. That takes a result of guided, SDEC, SC-DEC, DEC or IDEC, "
                f"from one of the last {KEPT_WITH_RESULTS} comparisons and tunings."
            )
        return
    if obstacle := adoption.obstacle(manager.store, experiment):
        st.caption(obstacle)
        return
    if (current := workspace.version()) is None:  # the data has changed just now
        return
    measure = measure_of(experiment.basis)
    offered = {method: runs[place] for method, place in places.items()}
    with st.container(horizontal=True, vertical_alignment="center", key="adoption"):
        # None is chosen at first: the best by the true labels would be a choice made by them.
        method = st.selectbox(
            "Run to adopt",
            offered,
            index=None,
            placeholder="Choose a run",
            format_func=lambda each: f"{TITLES[each]}: {offered[each].scores[measure]:.1%}",
            label_visibility="collapsed",
            width=170,
            key=f"{key}-adopted",
        )
        if st.button("Adopt as current version", disabled=method is None) and method:
            _adopt(manager, experiment, method, key)
        if st.session_state.get(key) == (method, current.number):
            st.caption(f"**Adopted as version {current.number}.** See it on the Map.")
        else:
            st.caption(_beside_current(current, offered[method] if method else None, measure))
    if method:
        st.caption(f"{_EFFECT} {adoption.caution(experiment, method)}")


def _adopt(manager: ExperimentManager, experiment: Experiment, method: str, key: str) -> None:
    try:
        with st.spinner("Adopting"):
            version = adoption.adopt(manager.store, experiment, method, current_visitor().name)
    except LinkwiseError as error:
        show_problem(error)
    else:
        st.session_state[key] = method, version.number
        st.rerun()


def _beside_current(current: Version, run: Run | None, measure: str) -> str:
    which, name = f"The current version, {current.number} ({current.method}),", MEASURES[measure]
    if (now := (current.scores or {}).get(measure)) is None:
        return f"Runs are scored by {name.replace('Held', 'held')}. {which} has no such score."
    said = f"{which} has {name} **{now:.1%}**"
    said += ", and learned from the true labels." if current.learned_from_labels else "."
    if run and (gain := round(100 * (run.scores[measure] - now), 1)):
        side = "higher" if gain > 0 else "lower"
        said += f" This run is **{abs(gain):.1f} points {side}**."
    return said
