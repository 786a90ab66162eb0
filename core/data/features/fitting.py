"""Chooses a step for each learned column, and weighs the columns against each other."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import LinkwiseError
from ...records import Bools, Floats, Progress
from ..limits import check_size
from ..source import Role, Source
from ..survey import Plan, Survey
from .blanks import blank_rows, unread_notes, unread_texts
from .filling import MOST_COLUMNS, Filling
from .images import Pixels, levels_of
from .levels import Levels, weight_among
from .measures import Measure
from .pretrained import IMAGE_ENCODER, PIXELS, TEXT_ENCODER, TFIDF, Pretrained
from .recipe import Recipe, holds_numbers, places_of, role_of
from .scaling import Scaling
from .step import Encoders, Step
from .terms import Terms
from .vectors import Vectors


@dataclass(frozen=True)
class Features:
    recipe: Recipe
    values: Floats
    blank: Bools  # the rows with nothing to learn from
    encoded: Mapping[str, Floats]  # what pretrained encoders gave, by each step's key
    notes: Sequence[str] = ()


def fit_features(
    source: Source,
    survey: Survey,
    encoders: Encoders,
    encoded_before: Mapping[str, Floats],
    progress: Progress,
    steps_before: Sequence[Step] = (),
    first_rows: Bools | None = None,
) -> Features:
    """`encoded_before` holds vectors for the source's first rows, which are not encoded again.

    `steps_before` are those of the project's present features. With `first_rows`, all the other
    rows count as empty.
    """
    in_use = {step.key: step for step in steps_before if isinstance(step, Pretrained)}
    steps: list[Step] = []
    encoded: dict[str, Floats] = {}
    learned = survey.learned
    source = replace(source, notes=())  # it gathers the features' own
    for name, role in learned.items():
        progress("Preparing the columns", len(steps) / len(learned))
        step = fit_step(source, name, role, survey.plan, encoded_before)
        if isinstance(step, Pretrained):
            kept, before = encoded_before.get(step.key), in_use.get(step.key)
            if first_rows is not None:
                step = step.with_fingerprint(encoders)
                vectors = step.encode_only(first_rows, source, encoders)
            elif kept is not None and before is not None:
                step, vectors = _continued(before, step.levels, kept, source, encoders)
            else:
                step, vectors = _started(step, kept, source, encoders)
            encoded[step.key] = vectors
        elif isinstance(step, Vectors):
            source = step.in_units(source, name)
        steps.append(step)

    width = sum(step.width for step in steps)
    check_size(len(source), width)
    values, scalings = np.empty((len(source), width), np.float32), []
    plain_columns = sum(isinstance(step, Measure | Levels) for step in steps)
    numbers = np.flatnonzero(np.repeat([*map(holds_numbers, steps)], [s.width for s in steps]))
    fillable, gaps = 1 < len(numbers) <= MOST_COLUMNS, []
    unread: dict[str, Bools] = {}
    for step, place in places_of(steps):
        progress("Making the features", place.start / width)
        raw = (
            encoded[step.key]
            if isinstance(step, Pretrained)
            else step.encode(source, step.column, encoders)
        )
        if role_of(step) == "text":
            unread[step.column] = unread_texts(source, step.column, raw)
        scaling = _fit_scaling(step, raw, max(plain_columns, 1) if len(steps) > 1 else step.width)
        scaling.apply(raw, values[:, place])
        scalings.append(scaling)
        if fillable and holds_numbers(step):
            gaps.append(np.isnan(raw))
    filling = None
    if any(each.any() for each in gaps):
        filling = Filling.fit(values, numbers, all_gaps := np.hstack(gaps))
        filling.apply(values, all_gaps)
    whole = Scaling.joined(scalings)
    for step, place in places_of(steps):
        if isinstance(step, Levels):
            weight = weight_among(values, place)
            values[:, place] *= weight
            whole.weight[place] *= weight
    if not whole.weight.any():
        raise LinkwiseError("Every row is the same, so there is nothing to cluster.")
    blank = blank_rows(source, steps, unread=unread)
    if first_rows is not None:
        blank |= ~first_rows
    values[blank] = 0  # by which pretraining knows them
    recipe = Recipe(steps, whole, source.parts[0], filling)
    return Features(recipe, values, blank, encoded, [*source.notes, *unread_notes(source, unread)])


def fit_step(source: Source, name: str, role: Role, plan: Plan, kept: Container[str]) -> Step:
    """`kept` has the keys of the vectors that the project has, which new ones must match."""
    if role == "category":
        return Levels.fit(source, name)
    if role == "vector":
        return Vectors.fit(source, name)
    if role == "text":
        encoder = plan.text_encoder or TEXT_ENCODER
        if encoder == TFIDF:
            return Terms.fit(source, name)
        plain = Pretrained(name, role, encoder)
        return replace(plain, prompted=plain.key not in kept)
    if role == "image":
        encoder = plan.image_encoder or IMAGE_ENCODER
        if encoder == PIXELS:
            return Pixels.fit(source, name)
        return Pretrained(name, role, encoder, levels_of(source, name))
    return Measure.fit(source, name, role, name in plan.forgiving)


def _continued(
    step: Pretrained, levels: Sequence[float], kept: Floats, source: Source, encoders: Encoders
) -> tuple[Pretrained, Floats]:
    """With the encoder that is in use, which must not have changed if there are further rows."""
    if len(kept) < len(source):
        step = replace(step.verified(kept, source, encoders), levels=levels)
    return step, _with_rest(step, kept, source, encoders)


def _started(
    step: Pretrained, kept: Floats | None, source: Source, encoders: Encoders
) -> tuple[Pretrained, Floats]:
    """With a newly chosen encoder. What is `kept` of an earlier use serves if it still holds."""
    step = step.with_fingerprint(encoders)
    if kept is not None and step.reproduces(kept, source, encoders):
        return step, _with_rest(step, kept, source, encoders)
    vectors = step.encode(source, step.column, encoders)
    if np.isnan(vectors[:, 0]).all():
        raise LinkwiseError(f'Column "{step.column}" has no {step.role} that its encoder can read.')
    return step, vectors


def _with_rest(step: Pretrained, kept: Floats, source: Source, encoders: Encoders) -> Floats:
    if len(kept) == len(source):
        return kept
    rest = source.between(len(kept), len(source))
    return np.concatenate([kept, step.encode(rest, step.column, encoders)])


def _fit_scaling(step: Step, raw: NDArray[Any], variance: int) -> Scaling:
    """A text, an image or a vector gets the total `variance`, however many values it has."""
    if isinstance(step, Measure):
        return Scaling.fit(raw, each_column=True)
    if isinstance(step, Levels):
        shares = raw.mean(0)
        return Scaling(shares, (shares < 1).astype(float))
    may_mix_units = isinstance(step, Vectors) and not step.names and not len(step.used)
    scaling = Scaling.fit(raw, each_column=None if may_mix_units else False)
    if isinstance(step, Pixels):
        scaling = scaling.alike_for_all_columns()
    return scaling.times(np.sqrt(variance / step.width))
