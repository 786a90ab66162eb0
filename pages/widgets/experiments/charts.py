"""An experiment's figures as charts. Streamlit's theme supplies the fonts and backgrounds."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

from ....core.experiments import tables, tuner
from ....core.experiments.design import METHODS, SETTINGS, TITLES, Run, Variation
from ....core.experiments.folder import Experiment

_HEIGHT = 350
_CONFIG = {"displayModeBar": False, "showSendToCloud": False}
# Each shows on white and on black. The last five, which share charts most, differ most.
_COLOURS = "#8b93a1 #9c8d7d #c582d1 #56b4e9 #0573e4 #e0a100 #e8590c #2bb881 #a855c7".split()  # noqa: SIM905
_COLOUR_OF = dict(zip(METHODS, _COLOURS, strict=True))


def show(figure: go.Figure, key: str, height: int = _HEIGHT) -> None:
    figure.update_layout(
        height=height,
        margin={"l": 0, "r": 8, "t": 28, "b": 0},
        legend={"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        dragmode=False,
    )
    figure.update_annotations(font_size=14)
    st.plotly_chart(figure, config=_CONFIG, key=key)


def outcome(experiment: Experiment, runs: Sequence[Run]) -> go.Figure:
    draw = {"compare": _comparison, "sweep": _sweep, "tune": _tuning}[experiment.design.kind]
    return draw(experiment, runs)


def over_training(experiment: Experiment, runs: Sequence[Run]) -> go.Figure:
    figure = make_subplots(1, 3, subplot_titles=["ACC, %", "NMI, %", "Loss"])
    design, setting = experiment.design, experiment.design.setting
    variations: list[Variation] = [{setting: v} for v in design.values] if setting else [{}]
    for order, method in enumerate(design.methods):
        for place, variation in enumerate(variations):
            if not (found := [run for run in _of(runs, method, variation) if run.training]):
                continue
            name, line = TITLES[method], {"color": _COLOUR_OF[method]}
            if setting:
                name = f"{name}, " * (len(design.methods) > 1) + tables.variation_in_words(
                    variation
                )
                dash = ["solid", "dash", "dot", "dashdot"][order % 4]
                line = {"color": _COLOURS[-1 - place % len(_COLOURS)], "dash": dash}
            course = _mean_course(found)
            for column, values in enumerate([100 * course.acc, 100 * course.nmi, course.loss], 1):
                style = {"legendgroup": name, "showlegend": column == 1, "line": line}
                figure.add_scatter(x=course.index, y=values, name=name, row=1, col=column, **style)
    return figure.update_xaxes(title="Step").update_layout(showlegend=True)


def against_answers(runs: Sequence[Run], total: int) -> go.Figure:
    figure, counts = go.Figure(), [run.variation["pairs"] for run in runs]
    for name, method in ("acc", "guided"), ("nmi", "scdec"):
        values = [100 * run.scores[name] for run in runs]
        line = {"color": _COLOUR_OF[method]}
        figure.add_scatter(x=counts, y=values, name=f"{name.upper()}, %", line=line)
    figure.update_traces(mode="lines+markers")
    return figure.update_xaxes(title="Simulated answers", range=[-0.03 * total, 1.03 * total])


def _comparison(experiment: Experiment, runs: Sequence[Run]) -> go.Figure:
    figure = make_subplots(1, 2, shared_yaxes=True, subplot_titles=["ACC, %", "NMI, %"])
    for column, measure in enumerate(("acc", "nmi"), 1):
        for method in experiment.design.methods:
            points = _points("x", measure, [_of(runs, method, {})], method)
            figure.add_scatter(y=[TITLES[method]], showlegend=False, row=1, col=column, **points)
    return figure.update_yaxes(autorange="reversed")


def _sweep(experiment: Experiment, runs: Sequence[Run]) -> go.Figure:
    design = experiment.design
    assert design.setting is not None
    figure = make_subplots(1, 2, subplot_titles=["ACC, %", "NMI, %"])
    values = [*map(tables.number, design.values)]
    for column, measure in enumerate(("acc", "nmi"), 1):
        for method in design.methods:
            groups = [_of(runs, method, {design.setting: value}) for value in design.values]
            points = _points("y", measure, groups, method)
            figure.add_scatter(x=values, showlegend=column == 1, row=1, col=column, **points)
    for place, value in enumerate(design.values):
        if any(run.variation[design.setting] == value and not run.scores for run in runs):
            figure.add_annotation(text="diverged", x=place, y=0, yref="y domain", showarrow=False)
    axis = {"type": "category", "range": [-0.5, len(values) - 0.5]}
    return figure.update_xaxes(title=SETTINGS[design.setting].title, **axis)


def _tuning(experiment: Experiment, runs: Sequence[Run]) -> go.Figure:
    design, measure = experiment.design, tuner.measure_of(experiment.basis)
    widths = [len(turn.tried) for turn in tuner.turns(design, lambda _: 0.0)]
    figure = make_subplots(1, len(widths), shared_yaxes=True, column_widths=widths)
    for column, turn in enumerate(tuner.recorded_turns(design, experiment.basis, runs), 1):
        values = [tables.number(tried[turn.setting]) for tried in turn.tried]
        points = _points("y", measure, [_of(runs, "scdec", tried) for tried in turn.tried], "scdec")
        figure.add_scatter(x=values, showlegend=False, row=1, col=column, **points)
        if turn.kept:
            place = turn.tried.index(turn.kept)
            ring = {"symbol": "circle-open", "size": 18, "color": _COLOUR_OF["sdec"]}
            style = {"name": "Kept", "mode": "markers", "marker": ring, "showlegend": column == 1}
            figure.add_scatter(
                x=[values[place]], y=[points["y"][place]], row=1, col=column, **style
            )
        figure.update_xaxes(title=SETTINGS[turn.setting].title, type="category", col=column)
    return figure.update_yaxes(title=f"{tables.MEASURES[measure]}, %", col=1)


def _of(runs: Sequence[Run], method: str, variation: Variation) -> list[Run]:
    return [run for run in runs if (run.method, run.variation) == (method, variation)]


def _points(
    axis: str, measure: str, groups: Sequence[Sequence[Run]], method: str
) -> dict[str, Any]:
    """Each group's mean along `axis`, with its standard deviation as a bar."""
    scores = [[100 * run.scores[measure] for run in group if run.scores] for group in groups]
    spreads = [stdev(each) if len(each) > 1 else None for each in scores]
    return {
        axis: [fmean(each) if each else None for each in scores],
        f"error_{axis}": {"array": spreads, "thickness": 1.5},
        "name": TITLES[method],
        "legendgroup": method,
        "mode": "lines+markers",
        "marker": {"size": 8, "color": _COLOUR_OF[method]},
        "hovertemplate": f"%{{{axis}:.1f}}",
    }


def _mean_course(runs: Sequence[Run]) -> pd.DataFrame:
    """A run that settled early counts with its last figures, so that the mean does not jump."""
    courses = [pd.DataFrame(run.training).set_index("step") for run in runs]
    steps = sorted({step for course in courses for step in course.index})
    return pd.concat([course.reindex(steps).ffill() for course in courses]).groupby(level=0).mean()
