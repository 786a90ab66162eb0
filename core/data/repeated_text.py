"""Finds the boilerplate in a source's texts, so that it is left out of all that is learned."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .boilerplate import find_boilerplate
from .column import Column
from .names import listing
from .plain_text import plain_text
from .source import Source
from .values import as_text

_SAMPLE_ROWS = 4000
_SAMPLE_CHARACTERS = 4_000_000
_LONGEST_TEXT = 20_000  # of a longer one, the start and the end are searched


def with_boilerplate(source: Source, names: Sequence[str]) -> Source:
    """What was found before stays. The newest file is also searched alone, as it may be small."""
    if source.parts[0].verbatim:
        return source
    keys = [*source.parts[0].boilerplate]
    notes = []
    for column in map(source.column, names):
        found: dict[str, str] = {}
        for start in sorted({0, len(source) - source.parts[-1].rows}):
            found |= find_boilerplate(_sample(column, start))
        if new := {key: example for key, example in found.items() if key not in keys}:
            keys += new
            notes.append(_note(column.name, [*new.values()]))
    parts = [replace(part, boilerplate=keys) for part in source.parts]
    return replace(source, parts=parts).noting(*notes)


def _sample(column: Column, start: int) -> list[str]:
    filled = start + np.flatnonzero(~column.gaps[start:])
    rows = np.random.default_rng(0).permutation(filled)[:_SAMPLE_ROWS]
    texts, size = [], 0
    for text in map(plain_text, as_text(column.cells.take(rows))):
        if len(text) > _LONGEST_TEXT:
            text = f"{text[: _LONGEST_TEXT // 2]}\n{text[-_LONGEST_TEXT // 2 :]}"
        texts.append(text)
        size += len(text)
        if size > _SAMPLE_CHARACTERS:
            break
    return texts


def _note(name: str, examples: Sequence[str]) -> str:
    quoted = listing([f'"{each[:40]}"' for each in examples], 3)
    return (
        f'Not learned from, as many texts in "{name}" repeat it: {quoted}. To keep such text, '
        'create the project with the "verbatim" option.'
    )
