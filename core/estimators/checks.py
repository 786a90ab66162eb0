"""Checks what callers pass to an estimator, and raises what scikit-learn's users expect."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from ..errors import LinkwiseError
from ..project.arguments import integer
from ..records import AnswerKind, Answers, Floats

_ARGUMENT_OF: Mapping[AnswerKind, str] = {
    "must": "must_link",
    "cannot": "cannot_link",
    "should": "should_link",
    "should-not": "should_not_link",
}


class InputError(LinkwiseError, ValueError, TypeError):
    """Bad data or a bad setting. scikit-learn raises either built-in error for these."""


class UnfittedError(LinkwiseError, NotFittedError):  # type: ignore[misc]
    """A result was asked for before `fit`."""


@contextmanager
def input_errors() -> Iterator[None]:
    """Make the checks of scikit-learn and of a project raise one kind of error."""
    try:
        yield
    except (LinkwiseError, ValueError, TypeError) as error:
        raise InputError(str(error)) from None


def number(value: object, what: str, lowest: float = -math.inf, below: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{what} must be a number, not {value!r}.")
    if not lowest <= float(value) < below:
        allowed = f"{lowest:g} or more" + (f", and under {below:g}" if below < math.inf else "")
        raise InputError(f"{what} is {value}, which is out of range. It must be {allowed}.")
    return float(value)


def positive(value: object, what: str) -> float:
    if (checked := number(value, what)) <= 0:
        raise InputError(f"{what} must be above 0, not {value}.")
    return checked


def weight(value: object, lowest: float = 0) -> float | None:
    """`pair_weight` as a number, or `None` for "auto"."""
    if isinstance(value, str):
        if value != "auto":
            raise InputError(f'pair_weight must be a number or "auto", not {value!r}.')
        return None
    return number(value, "pair_weight", lowest)


def cluster_count(value: object, rows: int) -> int:
    if (count := integer(value, "n_clusters", 1)) > rows:
        raise InputError(f"n_clusters={count} needs as many rows, but n_samples={rows}.")
    return count


def seed(random_state: object) -> int:
    if isinstance(random_state, Integral):
        return integer(random_state, "random_state", 0, 2**32 - 1)
    return int(check_random_state(random_state).randint(2**31))


def fitted(estimator: object, attribute: str) -> None:
    if not hasattr(estimator, attribute):
        raise UnfittedError(f"This {type(estimator).__name__} is not fitted yet. Call fit first.")


def rows(estimator: object, data: Any, *, reset: bool, least: int = 1) -> Floats:
    """Dense, finite vectors. Each image of a stack becomes one vector."""
    with input_errors():
        if len(shape := row_shape(data)) > 1:
            data = np.asarray(data).reshape(-1, math.prod(shape))
        checked: NDArray[Any] = validate_data(
            estimator,
            data,
            reset=reset,
            accept_sparse="csr",
            dtype=np.float32,
            ensure_min_samples=least,
        )
    return np.ascontiguousarray(checked.toarray() if issparse(checked) else checked)  # type: ignore[attr-defined]


def row_shape(data: Any) -> tuple[int, ...]:
    return tuple(data.shape if hasattr(data, "shape") else np.asarray(data).shape)[1:]


def pairs(
    estimator: object,
    given: Sequence[ArrayLike | None],
    known: Sequence[AnswerKind],
    row_count: int,
) -> Answers:
    """`fit`'s four kinds of pair, in its order, as answers."""
    found: list[tuple[int, int, AnswerKind]] = []
    for (kind, name), listed in zip(_ARGUMENT_OF.items(), given, strict=True):
        ends = [] if listed is None else _row_pairs(listed, name, row_count)
        if ends and kind not in known:
            taken = " and ".join(_ARGUMENT_OF[other] for other in known) or "no pairs"
            raise InputError(
                f"{type(estimator).__name__} has no term for {name}: it takes {taken}. "
                "GuidedClustering takes every kind."
            )
        found += [(a, b, kind) for a, b in ends]
    return Answers.of((id, *answer) for id, answer in enumerate(found))


def _row_pairs(listed: ArrayLike, name: str, row_count: int) -> list[list[int]]:
    form = f"{name} must be an (m, 2) array of whole row numbers"
    try:
        ends = np.asarray(listed)
    except ValueError:
        raise InputError(f"{form}, but its pairs differ in length.") from None
    if ends.size == 0:
        return []
    if ends.ndim != 2 or ends.shape[1] != 2 or ends.dtype.kind not in "iu":
        raise InputError(f"{form}, not one of {ends.dtype.name} with shape {ends.shape}.")
    if len(outside := ends[(ends < 0) | (ends >= row_count)]):
        raise InputError(f"{name} names row {outside[0]}, but the rows are 0 to {row_count - 1}.")
    if len(twice := ends[ends[:, 0] == ends[:, 1]]):
        raise InputError(f"{name} pairs row {twice[0, 0]} with itself.")
    return list(ends.tolist())
