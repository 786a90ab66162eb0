"""Designs an experiment, says how long it will take, and starts it."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from ....core.errors import LinkwiseError
from ....core.experiments import checking, tables
from ....core.experiments.design import (
    METHODS,
    MOST_EPOCHS,
    MOST_PAIRS,
    SETTINGS,
    TITLES,
    USUAL_DEMO_ANSWERS,
    USUAL_STEPS,
    Basis,
    Design,
    ExperimentKind,
)
from ....core.experiments.manager import ExperimentManager
from ....core.experiments.schedule import in_words, planned_runs, total_seconds
from ..run_mark import mark_run
from ..text import show_note, show_problem

_KINDS: Mapping[ExperimentKind, tuple[str, str, str]] = {
    "compare": ("Compare", "Start the comparison", "Each method gets the same answers and seeds."),
    "sweep": ("Sweep", "Start the sweep", "Change one setting, and hold the rest."),
    "tune": ("Tune", "Start the tuner", "Sets SC-DEC's values one at a time."),
    "demo": (
        "Demo",
        "Start the demo",
        "A simulated expert judges pairs and names groups from the true labels, while the map "
        "and the curve move. It works on a copy, so your project stays as it is.",
    ),
}


@st.fragment
def show(manager: ExperimentManager, project: str) -> None:
    mark_run()
    basis, key = manager.basis(), f"design-{project}"
    kind: ExperimentKind = st.segmented_control(
        "Kind of experiment",
        _KINDS,
        default="compare" if basis.labelled else "tune",
        required=True,
        format_func=lambda each: _KINDS[each][0],
        label_visibility="collapsed",
        width="stretch",
        key=f"{key}-kind",
    )
    _, action, purpose = _KINDS[kind]
    if kind != "tune" and not basis.labelled:
        show_note("This needs true labels. Name their column under Data, or choose Tune.")
        return
    notice = tables.tuning_notice(bool(basis.labelled)) if kind == "tune" else ""
    st.caption(f"{purpose} {notice}")
    if (unused := tables.unused_work(basis)) and kind != "demo":
        st.caption(f"**Your {unused} are not used.** Runs cluster every row, even those set aside.")
    try:
        design = manager.plan(_demo(key) if kind == "demo" else _training(kind, basis, key))[0]
    except LinkwiseError as error:
        show_note(str(error))
        st.button(action, type="primary", width="stretch", disabled=True)
        return
    running = manager.running()
    if st.button(action, type="primary", width="stretch", disabled=running is not None):
        _start(manager, design)
    length = in_words(total_seconds(design, basis))
    if running:
        st.caption(f"One runs at a time. Wait for number {running.number}, or cancel it.")
    elif kind == "demo":
        st.caption(f"It takes {length}.")
    else:
        runs = len(planned_runs(design, basis))
        st.caption(f"{runs} run{'s' * (runs > 1)}, {length} on one core, in the background.")


def _start(manager: ExperimentManager, design: Design) -> None:
    try:
        manager.start(design)
    except LinkwiseError as error:
        show_problem(error)
    else:
        st.rerun()


def _demo(key: str) -> Design:
    with st.container(horizontal=True):
        most = checking.MOST_DEMO_ANSWERS
        count = st.number_input("Answers", 1, most, USUAL_DEMO_ANSWERS, 5, key=f"{key}-demo")
        return Design("demo", simulated=count, wrong=_wrong(f"{key}-demo-wrong", 10), watched=True)


def _training(kind: ExperimentKind, basis: Basis, key: str) -> Design:
    design, choices = Design(kind), st.container(gap="xsmall")
    if basis.labelled:
        design = _answers(design, basis, key)
    with st.container(horizontal=True, gap="xsmall", key="schedule"):
        usual_seeds, usual_epochs = 1 if kind == "tune" else 3, checking.usual_epochs(basis)
        seeds = st.number_input("Seeds", 1, checking.MOST_SEEDS, usual_seeds, key=f"{key}-{kind}")
        meaning = "Of pretraining, which the papers' methods of one seed share"
        epochs = st.number_input("Epochs", 1, MOST_EPOCHS, usual_epochs, 10, key=key, help=meaning)
        meaning = "The most in the papers' clustering phase. The reproduction takes 1,536."
        steps = st.number_input(
            "Steps", 1, checking.MOST_STEPS, USUAL_STEPS, 64, key=f"{key}-steps", help=meaning
        )
    design = replace(design, seeds=seeds, epochs=epochs, steps=steps)
    with choices:
        if kind == "sweep":
            return _sweep(design, basis, key)
        if kind == "compare":
            return replace(design, methods=_methods(METHODS, METHODS, f"{key}-methods"))
    return design


def _answers(design: Design, basis: Basis, key: str) -> Design:
    names = {"simulated": "Simulated answers", "own": f"Mine ({basis.answers:,})"}
    source = st.radio(
        "Answers",
        names,
        format_func=names.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        key=f"{key}-source",
    )
    if source == "own":
        return design
    with st.container(horizontal=True, gap="xsmall"):
        meaning = "Answered from the true labels. The papers take as many as there are rows."
        usual = min(basis.rows, MOST_PAIRS)
        count = st.number_input(
            "Random pairs", 1, MOST_PAIRS, usual, 100, key=f"{key}-pairs", help=meaning
        )
        return replace(design, simulated=count, wrong=_wrong(f"{key}-wrong", 0))


def _wrong(key: str, usual: int) -> float:
    most = round(100 * checking.MOST_WRONG)
    return st.number_input("Wrong, %", 0, most, usual, 5, key=key) / 100


def _sweep(design: Design, basis: Basis, key: str) -> Design:
    titles = {name: setting.title for name, setting in SETTINGS.items()}
    name = st.selectbox("Setting", titles, format_func=titles.__getitem__, key=f"{key}-setting")
    design, setting = replace(design, setting=name), SETTINGS[name]
    usual = ", ".join(map(tables.number, checking.usual_values(design, basis)))
    typed = st.text_input("Values", usual, key=f"{key}-{name}-{usual}")
    methods = _methods(setting.methods, (setting.usual_method,), f"{key}-{name}-methods")
    return replace(design, methods=methods, values=checking.parse_values(typed))


def _methods(offered: tuple[str, ...], usual: tuple[str, ...], key: str) -> tuple[str, ...]:
    chosen = st.pills(
        "Methods",
        offered,
        selection_mode="multi",
        default=usual,
        format_func=TITLES.__getitem__,
        label_visibility="collapsed",
        key=key,
    )
    if not chosen:
        raise LinkwiseError("Choose at least one method.")
    return tuple(chosen)
