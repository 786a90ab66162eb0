"""Checks what callers pass to a project, so that the inside can trust its types."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import TypeGuard, TypeVar
from unicodedata import category

import numpy as np

from ..data.limits import MAX_LABEL_LENGTH
from ..data.values import label_key
from ..errors import LinkwiseError
from ..model.overrides import check_overrides
from ..records import KINDS, METHODS, AnswerKind, Ints, Settings, Source

_Choice = TypeVar("_Choice", bound=str)
_MOST_JUDGED_AT_ONCE = 100


def integer(value: object, what: str, lowest: int, highest: int | None = None) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise LinkwiseError(f"{what} must be a whole number, not {value!r}.")
    number = int(value)
    if number < lowest or (highest is not None and number > highest):
        allowed = f"{lowest} or more" if highest is None else f"from {lowest} to {highest}"
        raise LinkwiseError(f"{what} is {number}, which is out of range. It must be {allowed}.")
    return number


def choice(value: object, what: str, choices: Sequence[_Choice]) -> _Choice:
    if not isinstance(value, str) or value not in choices:
        raise LinkwiseError(f"{what} must be one of {', '.join(choices)}, not {value!r}.")
    return choices[choices.index(value)]


def optional_text(value: object, what: str) -> str | None:
    if value is not None and not isinstance(value, str):
        raise LinkwiseError(f"{what} must be text, not {value!r}.")
    if value and any(category(each) == "Cs" for each in value):
        raise LinkwiseError(f"{what} holds half of a character: {value!r}.")
    return value


def person(value: object, what: str = "`by`") -> str | None:
    return _short_text(value, what)


def key(value: object) -> str | None:
    return _short_text(value, "`key`")


def _short_text(value: object, what: str) -> str | None:
    if isinstance(value, str) and len(value) > MAX_LABEL_LENGTH:
        raise LinkwiseError(
            f"{what} has {len(value):,} characters, and the limit is {MAX_LABEL_LENGTH}."
        )
    return optional_text(value, what)


def share(value: object, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not (value <= 1 and not value < 0):
        raise LinkwiseError(f"{what} must be a number from 0 to 1, not {value!r}.")
    return float(value)


def path(value: object, what: str) -> Path:
    if not isinstance(value, str | PathLike) or "\0" in str(value):
        raise LinkwiseError(f"{what} must be a path, not {value!r}.")
    return Path(value).expanduser()


def names(value: object) -> list[str]:
    """One column name, or several. A DataFrame's names may be numbers."""
    if value is None:
        return []
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [str(value).strip()]
    return [str(name).strip() for name in value]


def typed_name(value: object, what: str) -> str:
    name = " ".join((optional_text(value, what) or "").split())
    if len(name) > MAX_LABEL_LENGTH or any(category(each) == "Cc" for each in name):
        raise LinkwiseError(f"{what} is at most {MAX_LABEL_LENGTH} printable characters.")
    return name


def group(value: object) -> int | str:
    """A cluster's id, or a name."""
    if not isinstance(value, str):
        return integer(value, "A group, if it is not a name,", 0)
    if not (name := typed_name(str(value), "A group's name")):
        raise LinkwiseError("A group's name cannot be empty.")
    return name


def rows_by_group(given_rows: object, given: object, count: int) -> dict[int | str, Ints]:
    """`given` is one group for all the rows, or a list with one for each."""
    if not _is_several(given):
        return {group(given): rows(given_rows, count)}
    if isinstance(given_rows, set | frozenset) or isinstance(given, set | frozenset):
        raise LinkwiseError("A set has no order. Give the rows and their groups as lists.")
    listed, each_group = _rows_in_order(given_rows, count), [*map(group, given)]
    if len(each_group) != len(listed):
        raise LinkwiseError(f"There are {len(listed):,} rows, but {len(each_group):,} groups.")
    spellings: dict[int | str, int | str] = {}
    members: dict[int | str, list[int]] = defaultdict(list)
    homes: dict[int, int | str] = {}
    for row, own in zip(listed.tolist(), each_group, strict=True):
        own = spellings.setdefault(label_key(own) if isinstance(own, str) else own, own)
        if homes.setdefault(row, own) != own:
            raise LinkwiseError(f"Row {row} is given two groups, {homes[row]!r} and {own!r}.")
        members[own].append(row)
    return {own: np.unique(each) for own, each in members.items()}


def source_of(given: object, rows_of: Mapping[int | str, Ints]) -> Source | None:
    """Rows with a group each were judged one by one, unless they are too many for that."""
    if not _is_several(given):
        return None
    return "person" if sum(map(len, rows_of.values())) <= _MOST_JUDGED_AT_ONCE else "column"


def node(value: object) -> int | str:
    """A group, or a parent's name or path."""
    return parent(value) if isinstance(value, str) and value.strip() else group(value)


def nodes(values: object) -> list[int | str]:
    """One, or several."""
    return [*map(node, values if _is_several(values) else [values])]


def parent(value: object) -> str:
    """A name or a path. Empty for none."""
    path = " ".join((optional_text(value, "A parent's name") or "").split())
    if value is not None and not path:
        raise LinkwiseError("A parent's name cannot be empty. None takes groups out of theirs.")
    return path


def event(value: object) -> int:
    return integer(value, "The answer's id", 1)


def _is_several(values: object) -> TypeGuard[Iterable[object]]:
    """Not a dict or a table, which would give its keys."""
    is_flat = getattr(values, "ndim", 1) == 1
    return (
        is_flat and isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping)
    )


def cluster(value: object) -> int:
    return integer(value, "The cluster", 0)


def version(value: object) -> int:
    return integer(value, "The version", 1, 2**62)


def proposal(value: object) -> int:
    return integer(value, "The candidate", 0)


def kind(value: object) -> AnswerKind:
    return choice(value, "The kind of answer", KINDS)


def pair(a: object, b: object, rows: int) -> tuple[int, int]:
    first, second = (integer(row, "A row number", 0, rows - 1) for row in (a, b))
    if first == second:
        raise LinkwiseError(f"Row {first} cannot be paired with itself. Choose two different rows.")
    return first, second


def rows(values: object, count: int) -> Ints:
    """Row numbers, or a mask with one entry for each row."""
    return np.unique(_rows_in_order(values, count))


def _rows_in_order(values: object, count: int) -> Ints:
    is_listed = isinstance(values, Iterable) and not isinstance(values, str | np.ndarray)
    try:
        given = np.atleast_1d([*values] if is_listed else values)  # type: ignore[misc, call-overload]
    except ValueError:
        given = np.empty((1, 1))
    if given.dtype == bool and given.shape == (count,):
        given = np.flatnonzero(given)
    if not given.size:
        raise LinkwiseError("No rows are selected.")
    if given.ndim > 1 or given.dtype.kind not in "iu":
        raise LinkwiseError("The rows must be whole numbers, or a mask with an entry for each row.")
    for extreme in (given.min(), given.max()):
        integer(extreme, "A row number", 0, count - 1)
    return np.asarray(given, np.int64)


def device(name: object) -> str:
    if not isinstance(name, str):
        raise LinkwiseError(f'The device must be a name such as "cpu" or "cuda", not {name!r}.')
    if name not in ("auto", "cpu"):
        from ..model.devices import resolve_device  # imports torch

        resolve_device(name)
    return name


def settings(given: Settings, rows: int) -> Settings:
    clusters = given.clusters
    if clusters is not None:
        clusters = integer(clusters, "The number of clusters", 2, rows)
    return replace(
        given,
        method=choice(given.method, "The method", METHODS),
        clusters=clusters,
        seed=integer(given.seed, "The seed", 0, 2**32 - 1),
        overrides=_overrides(given.overrides),
    )


def _overrides(given: object) -> dict[str, float]:
    if not isinstance(given, Mapping):
        raise LinkwiseError(f"The overrides must map names to numbers, not {given!r}.")
    for name, value in given.items():
        if not isinstance(value, Real) or not math.isfinite(value):
            raise LinkwiseError(f"The override {name!r} must be a number, not {value!r}.")
    overrides = {name: float(value) for name, value in given.items()}
    check_overrides(overrides)
    return overrides
