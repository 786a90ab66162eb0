"""Texts and images as a pretrained encoder describes them."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np
from PIL.Image import Image

from ...records import Bools, Floats
from ..source import Role, Source
from ..subsets import subset
from .distinct import Distinct
from .emoji_names import spelled_out
from .fingerprint import EncoderChangedError, Fingerprint, are_alike
from .images import each_image
from .step import Encoders

TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
IMAGE_ENCODER = "facebook/dinov2-small"
TFIDF, PIXELS = "tfidf", "pixels"
_RECHECKED_ROWS = 8


@dataclass(frozen=True)
class Pretrained:
    column: str
    role: Role
    encoder: str
    levels: Sequence[float] = ()
    width: int = 0  # known once the encoder has been loaded
    prompted: bool = False  # whether texts get the model's prompt
    # The encoder's fingerprint. The trial is empty until it has been taken.
    revision: str | None = None
    trial: Floats = field(default_factory=lambda: np.zeros((0, 0), np.float32))

    @property
    def key(self) -> str:
        """The same whenever the same rows would give the same vectors."""
        return f"{'prompted ' * self.prompted}{self.role}|{self.encoder}|{self.column}"

    @property
    def fingerprint(self) -> Fingerprint | None:
        return Fingerprint(self.revision, self.trial) if self.trial.size else None

    def with_fingerprint(self, encoders: Encoders) -> Self:
        """That of the encoder as it is now."""
        found = encoders.fingerprint(self.role, self.encoder)
        return replace(self, revision=found.revision, trial=found.trial, width=found.trial.shape[1])

    def reproduces(self, vectors: Floats, source: Source, encoders: Encoders) -> bool:
        """Whether it gives those `vectors` for the source's first rows.

        It tries a few. One will do: another encoder would match none, and a later release may
        read some texts otherwise.
        """
        filled = np.flatnonzero(~np.isnan(vectors[:, 0]))
        rows = filled[:: 1 + len(filled) // _RECHECKED_ROWS]
        # A copy, so that the encoders' notes do not count these rows.
        again = self.encode(subset(source, rows), self.column, copy(encoders))
        return bool(are_alike(again, vectors[rows]).any())

    def verified(self, vectors: Floats, source: Source, encoders: Encoders) -> Self:
        """With a fingerprint. Where it has none, the `vectors` that it once gave vouch for one."""
        if self.fingerprint:
            return self
        step = self.with_fingerprint(encoders)
        if not step.reproduces(vectors, source, encoders):
            raise EncoderChangedError(self.encoder)
        return step

    def encode_texts(self, texts: Iterable[str], count: int, encoders: Encoders) -> Floats:
        distinct = Distinct(texts, lambda text: text.encode(errors="surrogatepass"))
        spelled = map(spelled_out, distinct)
        found = encoders.texts(self.encoder, spelled, count, self.prompted, self.fingerprint)
        return distinct.for_every_item(found)

    def encode_only(self, rows: Bools, source: Source, encoders: Encoders) -> Floats:
        """With NaN for the other rows."""
        vectors = np.full((len(source), self.width), np.nan, np.float32)
        vectors[rows] = self.encode(subset(source, np.flatnonzero(rows)), self.column, encoders)
        return vectors

    def encode(self, source: Source, name: str, encoders: Encoders) -> Floats:
        if self.role == "text":
            column = source.column(name)
            there, encode = ~column.gaps, partial(self.encode_texts, column.filled_texts())
        else:
            there = np.array([each is not None for each in each_image(source, name, self.levels)])
            images = filter(None, each_image(source, name, self.levels))
            encode = partial(self._encode_images, images)
        if not there.any():
            return np.full((len(source), self.width), np.nan, np.float32)
        found = encode(int(there.sum()), encoders)
        if self.width not in (0, found.shape[1]):
            raise EncoderChangedError(self.encoder)
        if there.all():
            return found
        vectors = np.full((len(source), found.shape[1]), np.nan, np.float32)
        vectors[there] = found
        return vectors

    def _encode_images(self, images: Iterable[Image], count: int, encoders: Encoders) -> Floats:
        distinct = Distinct(images, lambda image: repr(image.size).encode() + image.tobytes())
        found = encoders.images(self.encoder, distinct, count, self.fingerprint)
        return distinct.for_every_item(found)
