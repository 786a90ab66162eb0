"""Chooses the encoder for texts whose user has chosen none, by their language."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from ..source import Source
from ..subsets import sample_of
from .pretrained import MULTILINGUAL_ENCODER, TEXT_ENCODER, Pretrained
from .step import Step

_SAMPLED_ROWS = 500
_READ_CHARACTERS = 600
_FOREIGN_SHARE, _LEAST_FOREIGN = 0.1, 2
# Besides English: Nigerian Pidgin and Latin, which terse or learned English passes for, and no
# language at all.
_LIKE_ENGLISH = ("en", "pcm", "la", "zxx")
_LEAST_CHANCE, _LEAST_ODDS = 0.35, 30  # of the likeliest language, and against English
_CODE = re.compile(r"[0-9@/\\_<>=]")
_ASCII_RUN = re.compile(r"[!-~]+")
_LEAST_NAME_CHANCE = 0.8  # so that "Probleme mit der Rechnung" still counts
_LONGEST_NAME = 6
_LAST_LATIN = "\u024f"


def default_text_encoder(source: Source, names: Sequence[str]) -> str:
    """One for all those columns. It reads only a sample, so the preview can afford it too."""
    is_foreign = any(has_other_languages(source, name) for name in names)
    return MULTILINGUAL_ENCODER if is_foreign else TEXT_ENCODER


def language_notes(step: Step, source: Source, name: str) -> list[str]:
    """For texts that go to the English encoder, though many are in another language."""
    if not isinstance(step, Pretrained) or step.encoder != TEXT_ENCODER or not len(source):
        return []
    sources = [source]
    if len(source.parts) > 1:  # a small batch would be lost in a sample of all the rows
        sources.append(source.between(len(source) - source.parts[-1].rows, len(source)))
    if not any(has_other_languages(each, name) for each in sources):
        return []
    return [
        f'Many texts in "{name}" are not in English, which is all that the encoder reads well. '
        'Switch the project\'s text encoder to "multilingual". That keeps every answer.'
    ]


def has_other_languages(source: Source, name: str) -> bool:
    """Whether a tenth of the column's different texts are clearly not in English."""
    texts = sample_of(source, _SAMPLED_ROWS).column(name).filled_texts()
    starts = {text[:_READ_CHARACTERS] for text in texts}
    if len(starts) < _LEAST_FOREIGN:
        return False
    return sum(map(_is_foreign, starts)) >= max(_LEAST_FOREIGN, _FOREIGN_SHARE * len(starts))


def _is_foreign(text: str) -> bool:
    words = _ASCII_RUN.sub(lambda run: " " if _CODE.search(run[0]) else run[0], text).split()
    words = [word for word in words if any(map(str.isalpha, word))]
    is_name = _looks_like_name(words)
    if not words or (is_name and len(words) <= 2):
        return False
    ranking = _identifier().rank(" ".join(words))
    chance = ranking[0][1]
    of_english = sum(own for language, own in ranking if language in _LIKE_ENGLISH)
    least = _LEAST_NAME_CHANCE if is_name else _LEAST_CHANCE
    return bool(chance >= least and chance >= _LEAST_ODDS * of_english)


def _looks_like_name(words: Sequence[str]) -> bool:
    """Such as "Jan van der Berg" or "Lavazza Qualità Rossa", which English texts would use too."""
    initials = [word[0] for word in (*words[:1], *words[-1:])]
    is_capitalised = all(each.isupper() and each <= _LAST_LATIN for each in initials)
    return is_capitalised and len(words) <= _LONGEST_NAME


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
