"""Texts and images as a pretrained encoder describes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...errors import LinkwiseError
from ...records import Floats
from ..source import Role, Source
from .images import each_image
from .step import Encoders

TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
IMAGE_ENCODER = "facebook/dinov2-small"
TFIDF, PIXELS = "tfidf", "pixels"


@dataclass(frozen=True)
class Pretrained:
    column: str
    role: Role
    encoder: str
    levels: Sequence[float] = ()
    width: int = 0  # known once something has been encoded
    # Whether texts get the model's prompt. Those of earlier releases did not, so new ones must not.
    prompted: bool = False

    @property
    def key(self) -> str:
        """The same whenever the same rows would give the same vectors."""
        return f"{'prompted ' * self.prompted}{self.role}|{self.encoder}|{self.column}"

    def encode(self, source: Source, name: str, encoders: Encoders) -> Floats:
        if self.role == "text":
            column = source.column(name)
            there, encode = (
                ~column.gaps,
                partial(
                    encoders.texts, self.encoder, column.filled_texts(), prompted=self.prompted
                ),
            )
        else:
            there = np.array([each is not None for each in each_image(source, name, self.levels)])
            images = filter(None, each_image(source, name, self.levels))
            encode = partial(encoders.images, self.encoder, images)
        if not there.any() and not self.width:
            raise LinkwiseError(f'Column "{name}" has no {self.role} to learn from.')
        found = encode(int(there.sum())) if there.any() else np.empty((0, self.width), np.float32)
        if self.width not in (0, found.shape[1]):
            raise LinkwiseError(f'The encoder "{self.encoder}" is no longer the one that was used.')
        if there.all():
            return found
        vectors = np.full((len(source), found.shape[1]), np.nan, np.float32)
        vectors[there] = found
        return vectors
