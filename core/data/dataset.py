"""From a source and the user's choices to all that a project keeps of its data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..errors import report
from ..records import Bools, Floats, Progress
from .features.blanks import blank_note
from .features.encoding_time import encoding_seconds
from .features.fitting import Features, fit_features
from .features.languages import default_text_encoder, language_notes
from .features.photographs import default_image_encoder
from .features.pretrained import TEXT_ENCODER
from .features.step import Encoders, Step
from .features.vectors import Vectors
from .repeated_text import with_boilerplate
from .source import Source
from .survey import Survey

_NOT_ENGLISH = 'Many of the texts are not in English, so they go to "{}".'
_LONG_SECONDS = 120
_LONG_WAIT = (
    'The images go to "{}", which takes about {:,.0f} minutes on this CPU, and less on a GPU. '
    'The encoder "pixels" is far quicker, but groups photographs poorly.'
)


@dataclass(frozen=True)
class Dataset:
    source: Source
    survey: Survey
    features: Features | None  # None where the project's present ones still hold
    notes: Sequence[str]  # whatever was skipped, assumed or doubted on the way in
    is_partial: bool = False  # only its first rows are encoded, for a draft


def build_dataset(
    source: Source,
    survey: Survey,
    encoders: Encoders,
    encoded_before: Mapping[str, Floats],
    progress: Progress,
    steps_before: Sequence[Step] = (),
    choose_first_rows: Callable[[Source, Survey], Bools | None] = lambda *_: None,
) -> Dataset:
    survey.check()
    images = [name for name, role in survey.learned.items() if role == "image"]
    source = source.with_pictures(images, progress)
    texts = [name for name, role in survey.learned.items() if role == "text"]
    source = with_boilerplate(source, texts)
    survey = _settled(survey, source, images, texts)
    first = choose_first_rows(source, survey)
    features = fit_features(source, survey, encoders, encoded_before, progress, steps_before, first)
    notes = [*source.notes, *survey.warnings]
    if first is not None:
        return Dataset(source, survey, features, notes, is_partial=True)
    notes += [*features.notes, *_notes_on(features, source), *encoders.notes]
    return Dataset(source, survey, features, notes)


def _settled(survey: Survey, source: Source, images: Sequence[str], texts: Sequence[str]) -> Survey:
    """With what was found as if it were chosen, so that further rows cannot change it unseen."""
    found = {each.name: each.role for each in survey.columns if each.role != "ignored"}
    plan = replace(survey.plan, roles={**found, **survey.plan.roles})
    if texts and plan.text_encoder is None:
        plan = replace(plan, text_encoder=default_text_encoder(source, texts))
        if plan.text_encoder != TEXT_ENCODER:
            report([_NOT_ENGLISH.format(plan.text_encoder)])
    if images and plan.image_encoder is None:
        plan = replace(plan, image_encoder=(encoder := default_image_encoder(source, images)))
        if (seconds := encoding_seconds(source, images, encoder) or 0) > _LONG_SECONDS:
            report([_LONG_WAIT.format(encoder, seconds / 60)])
    return replace(survey, plan=plan)


def _notes_on(features: Features, source: Source) -> list[str]:
    notes = []
    if blank := int(features.blank.sum()):
        notes.append(blank_note(blank))
    for step in features.recipe.steps:
        if isinstance(step, Vectors) and step.counts:
            notes.append(f"{step.column} holds raw counts. They are normalised, then logged.")
        notes += language_notes(step, source, step.column)
    return notes
