"""Checks a design against a project, and fills in its defaults."""

from dataclasses import replace

from ..errors import LinkwiseError
from ..project.arguments import choice, integer
from .design import (
    METHODS,
    MOST_EPOCHS,
    MOST_PAIRS,
    SETTINGS,
    TITLES,
    USING_ANSWERS,
    USUAL_BATCH,
    Basis,
    Design,
    pairs_of,
)
from .tuner import BATCHES, FUZZIFIERS, multiples

MOST_SEEDS = 20
MOST_STEPS = 20_000
MOST_DEMO_ANSWERS = 500
MOST_WRONG = 0.5
_MOST_VALUES = 12
_USUAL_EPOCHS = 50
_USUAL_PRETRAINING_STEPS = 1500


def completed(design: Design, basis: Basis) -> Design:
    _check_answers(design, basis)
    if design.kind == "demo":
        if basis.method not in USING_ANSWERS:
            raise LinkwiseError(
                f"The project's method, {basis.method}, does not use answers, so a demo would "
                "show nothing. Choose guided, sdec or scdec first."
            )
        return replace(design, methods=(basis.method,))
    if basis.clusters is None:
        raise LinkwiseError(
            "The number of clusters is not known yet. Refine the project, or set the number."
        )
    epochs = usual_epochs(basis) if design.epochs is None else design.epochs
    design = replace(
        design,
        methods=_methods(design),
        seeds=integer(design.seeds, "The number of seeds", 1, MOST_SEEDS),
        epochs=integer(epochs, "The number of pretraining epochs", 1, MOST_EPOCHS),
        steps=integer(design.steps, "The number of steps", 1, MOST_STEPS),
    )
    if design.simulated is None and not basis.answers and {*design.methods} & {*USING_ANSWERS}:
        advice = "Give some, or simulate them." if basis.labelled else "Give some first."
        raise LinkwiseError(f"This project has no answers yet. {advice}")
    return replace(design, values=_values(design, basis)) if design.kind == "sweep" else design


def usual_epochs(basis: Basis) -> int:
    """The estimators' own, or fewer where so many rows would make them slow."""
    return max(1, min(_USUAL_EPOCHS, _USUAL_PRETRAINING_STEPS * USUAL_BATCH // basis.rows))


def usual_values(design: Design, basis: Basis) -> tuple[float, ...]:
    shares = (0, 0.25, 0.5, 1) if design.simulated is None else (0, 0.1, 0.5, 1, 2)
    return {
        "lambda": (0, 1e-5, 1e-4, 1e-3, 0.01, 0.1),
        "gamma": (-10, 0, 1, 10, 100, 1000),
        "m": FUZZIFIERS,
        "pairs": multiples("pairs", pairs_of(design, basis), shares),
        "batch": BATCHES,
        "epochs": multiples("epochs", design.epochs or usual_epochs(basis), (0.1, 0.4, 1, 2)),
    }[design.setting or ""]


def parse_values(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(word) for word in text.replace(",", " ").split())
    except ValueError:
        raise LinkwiseError(f'"{text}" is not numbers with commas between.') from None


def _check_answers(design: Design, basis: Basis) -> None:
    if not basis.labelled and (design.kind != "tune" or design.simulated is not None):
        raise LinkwiseError(
            "This needs true labels, and the project has none. Name a true-label column, or run "
            "the tuner on your own answers."
        )
    if not 0 <= design.wrong <= MOST_WRONG:
        raise LinkwiseError(
            f"The share of wrong answers must be from 0 to {MOST_WRONG}, not {design.wrong:g}."
        )
    if design.simulated is not None:
        most = MOST_DEMO_ANSWERS if design.kind == "demo" else MOST_PAIRS
        integer(design.simulated, "The number of simulated answers", 1, most)
    elif design.wrong or design.kind == "demo":
        raise LinkwiseError("Say how many answers to simulate. Yours are never made wrong.")


def _methods(design: Design) -> tuple[str, ...]:
    asked = {choice(method, "A method", METHODS) for method in design.methods}
    if design.kind == "tune":
        asked = {"scdec"}
    if design.kind == "sweep":
        setting = SETTINGS[choice(design.setting, "The setting", [*SETTINGS])]
        if unmoved := sorted(asked - {*setting.methods}):
            raise LinkwiseError(
                f"A sweep of {design.setting} does nothing to {TITLES[unmoved[0]]}. "
                f"Choose among {', '.join(setting.methods)}."
            )
        asked = asked or {setting.usual_method}
    return tuple(method for method in METHODS if method in asked or not asked)


def _values(design: Design, basis: Basis) -> tuple[float, ...]:
    values, setting = (
        {*design.values} or {*usual_values(design, basis)},
        SETTINGS[design.setting or ""],
    )
    if len(values) > _MOST_VALUES:
        raise LinkwiseError(f"A sweep takes at most {_MOST_VALUES} values, not {len(values)}.")
    own_pairs = design.setting == "pairs" and design.simulated is None
    highest = basis.answers if own_pairs else setting.highest
    for value in values:
        if not setting.lowest <= value <= highest or (setting.whole and value % 1):
            raise LinkwiseError(
                f"Each value of {design.setting} must be a {'whole ' * setting.whole}number from "
                f"{setting.lowest:,.0f} to {highest:,.0f}, not {value:g}."
            )
    return tuple(sorted(values))
