"""An experiment's figures, as the page and the command line both give them."""

from collections.abc import Sequence

import pandas as pd

from ..data.names import counted
from .design import ON_AUTOENCODER, SELF_TRAINED, SETTINGS, TITLES, Basis, Run, Variation
from .folder import Experiment
from .tuner import measure_of, recorded_turns

MEASURES = {"acc": "ACC", "nmi": "NMI", "ari": "ARI", "held-out": "Held-out agreement"}


def title(experiment: Experiment) -> str:
    design = experiment.design
    return {
        "compare": f"Comparison of {counted(len(design.methods), 'method')}",
        "sweep": f"Sweep: {SETTINGS[design.setting].title if design.setting else ''}",
        "tune": "Tuning of SC-DEC",
        "demo": "Demo",
    }[design.kind]


def conditions(experiment: Experiment) -> str:
    design, basis = experiment.design, experiment.basis
    answers = f"Your {counted(basis.answers, 'answer')}"
    if design.simulated is not None:
        count = (
            "Simulated answers"
            if design.setting == "pairs"
            else counted(design.simulated, "simulated answer")
        )
        errors = f"about {100 * design.wrong:g}% wrong" if design.wrong else "none wrong"
        answers = f"{count}, {errors}"
    if design.kind == "demo":
        return f"{answers} · {basis.method} · on a copy of the project"
    parts = [answers, counted(design.seeds, "seed"), f"{basis.clusters} clusters"]
    methods = {*design.methods}
    if methods & {*ON_AUTOENCODER} and design.kind != "tune" and design.setting != "epochs":
        parts.append(counted(design.epochs or 0, "epoch"))
    if methods & {*SELF_TRAINED}:
        parts.append(f"up to {counted(design.steps, 'step')}")
    if methods & {"sdec", "scdec"}:
        parts.append("paper weighting")
    if unused := unused_work(basis):
        parts.append(f"your {unused} are not used")
    return " · ".join(parts)


def unused_work(basis: Basis) -> str:
    """What the user has done that only a demo takes in."""
    return " and ".join(["fixes"] * bool(basis.fixes) + ["assignments"] * bool(basis.assignments))


def tuning_notice(has_labels: bool) -> str:
    if has_labels:
        return "It chooses by ACC, so it uses the true labels, and its best score is optimistic."
    return (
        "Without true labels, it trains on two thirds of your answers and scores on the "
        "rest. Few answers make that score noisy, and its best is optimistic."
    )


def measures(experiment: Experiment) -> list[str]:
    return ["acc", "nmi", "ari"] if experiment.basis.labelled else [measure_of(experiment.basis)]


def summary(experiment: Experiment, runs: Sequence[Run]) -> pd.DataFrame:
    """Per cent, as mean ± standard deviation over the seeds that have run."""
    design, rows = experiment.design, []

    def add(heading: dict[str, str], method: str, variation: Variation, **after: str) -> None:
        if found := [run for run in runs if (run.method, run.variation) == (method, variation)]:
            rows.append(heading | _figures(experiment, found) | after)

    if design.kind == "demo":
        for run in runs:
            add({"Simulated answers": number(run.variation["pairs"])}, run.method, run.variation)
        return pd.DataFrame(rows).drop(columns=["Seeds", "Seconds"], errors="ignore")
    if design.kind == "tune":
        for turn in recorded_turns(design, experiment.basis, runs):
            for tried in turn.tried:
                heading = {
                    "Setting": SETTINGS[turn.setting].title,
                    "Value": number(tried[turn.setting]),
                }
                add(heading, "scdec", tried, Kept="kept" if tried == turn.kept else "")
    elif design.setting:
        for method in design.methods:
            for value in design.values:
                heading = {"Method": TITLES[method], SETTINGS[design.setting].title: number(value)}
                add(heading, method, {design.setting: value})
    else:
        for method in design.methods:
            add({"Method": TITLES[method]}, method, {})
    return pd.DataFrame(rows)


def tuned(experiment: Experiment, runs: Sequence[Run]) -> str | None:
    """The values that the tuner has kept, once it has set them all."""
    kept = recorded_turns(experiment.design, experiment.basis, runs)[-1].kept
    return (kept and variation_in_words(kept)) or None


def each_run(runs: Sequence[Run]) -> pd.DataFrame:
    return pd.DataFrame([{**_key(run), **run.scores, "seconds": run.seconds} for run in runs])


def over_training(runs: Sequence[Run]) -> pd.DataFrame:
    return pd.DataFrame([_key(run) | point for run in runs for point in run.training])


def variation_in_words(variation: Variation) -> str:
    titles = {
        name: SETTINGS[name].title if len(SETTINGS[name].title) == 1 else name for name in variation
    }
    return ", ".join(f"{titles[name]} = {number(value)}" for name, value in variation.items())


def number(value: float) -> str:
    return f"{value:g}"


def _key(run: Run) -> dict[str, object]:
    return {"method": run.method, "seed": run.seed, **run.variation}


def _figures(experiment: Experiment, runs: Sequence[Run]) -> dict[str, str]:
    ended = [run for run in runs if run.scores]
    figures = {
        MEASURES[name]: _spread(pd.Series([100 * run.scores[name] for run in ended]))
        for name in measures(experiment)
    }
    diverged = len(runs) - len(ended)
    seeds = f"{len(ended)}, and {diverged} diverged" if diverged else str(len(ended))
    seconds = f"{sum(run.seconds for run in ended) / len(ended):.1f}" if ended else ""
    return figures | {"Seeds": seeds, "Seconds": seconds}


def _spread(values: "pd.Series[float]") -> str:
    if values.empty:
        return "diverged"
    return f"{values.mean():.1f}" + (f" ± {values.std():.1f}" if len(values) > 1 else "")
