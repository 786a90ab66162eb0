"""Checks callers' choices about their columns, and makes a plan of them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from ..data.features.pretrained import MULTILINGUAL_ENCODER, PIXELS, TEXT_ENCODER, TFIDF
from ..data.source import ROLES, Role, Source
from ..data.survey import Plan
from ..data.truth import labels_as_text
from ..errors import LinkwiseError
from . import arguments

Label = str | int | ArrayLike | pd.Series | None

_SHORT_NAMES: Mapping[str, Mapping[str, str]] = {
    "text": {TFIDF: TFIDF, "multilingual": MULTILINGUAL_ENCODER, "english": TEXT_ENCODER},
    "image": {PIXELS: PIXELS},
}


def first_plan(ignore: object, roles: object, **choices: object) -> Plan:
    ignored: dict[str, Role] = dict.fromkeys(arguments.names(ignore), "ignored")
    return change_of_plan(roles, **choices)(Plan(ignored))


def change_of_plan(roles: object, **choices: object) -> Callable[[Plan], Plan]:
    """`choices` are a plan's other fields. One that is `...` stays as it was."""
    checked: dict[str, Any] = {
        name: _encoder(value, name.removesuffix("_encoder"))
        if "encoder" in name
        else _column(value, name)
        for name, value in choices.items()
        if value is not ...
    }
    chosen = _roles(roles)
    return lambda plan: replace(plan.choosing(chosen), **checked)


def with_label(source: Source, label: Label) -> tuple[Source, str | None]:
    """The source with an array of true labels in it, or the name of the column that has them."""
    if label is not None and not isinstance(label, str | Integral):
        return replace(source, labels=labels_as_text(label, len(source))), None
    if label is not None and not source.cells.names:
        if label != "y" or source.labels is None:
            raise LinkwiseError(
                f'An array has no column "{label}". '
                'Give the true labels as an array, or as "y" in a .npz file.'
            )
        return source, None
    return source, _column(label, "label")


def _roles(given: object) -> dict[str, Role]:
    if not isinstance(given, Mapping | None):
        raise LinkwiseError(f"The roles must map columns to roles, not {given!r}.")
    return {
        str(name).strip(): arguments.choice(role, f'The role of "{name}"', ROLES)
        for name, role in (given or {}).items()
    }


def _column(value: object, argument: str) -> str | None:
    if not isinstance(value, str | Integral | None):
        raise LinkwiseError(f"`{argument}` must be a column's name, not {type(value).__name__}.")
    return None if value is None else str(value).strip()


def _encoder(value: object, role: str) -> str | None:
    """A short name, a model's name on the hub, or its folder."""
    if value is None:
        return None
    folder, name = arguments.path(value, f"The {role} encoder"), str(value).strip()
    if name in _SHORT_NAMES[role]:
        return _SHORT_NAMES[role][name]
    if not name or any(name in names for names in _SHORT_NAMES.values()):
        raise LinkwiseError(f'"{name}" is no {role} encoder.')
    return str(folder.resolve()) if folder.is_dir() else name
