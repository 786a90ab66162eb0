"""The pretrained encoders, with their work shared among Dask's workers."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL.Image import Image

from ...data.features.fingerprint import Fingerprint
from ...data.source import Role
from ...model import encoders
from ...model.encoders import PretrainedEncoders
from ...records import Floats, Progress
from .calls import Call
from .choice import chosen_dask

if TYPE_CHECKING:
    from .connection import Connection

_BATCHES_A_CALL = 4

_Encode = Callable[[PretrainedEncoders, str, Any, int], Floats]


class DistributedEncoders(PretrainedEncoders):
    """On Dask, if that is chosen. The rows are batched as here, and so give the same vectors.

    Each worker has its own download of an encoder, so each checks the fingerprint for itself.
    """

    def fingerprint(self, role: Role, encoder: str) -> Fingerprint:
        if (dask := _dask_for(encoder)) is None:
            return super().fingerprint(role, encoder)
        (found,) = dask.map(
            [Call(partial(_fingerprint, role, encoder))], self.device, self.progress
        )
        return found

    def texts(
        self,
        encoder: str,
        texts: Iterable[str],
        count: int,
        prompted: bool = True,
        expected: Fingerprint | None = None,
    ) -> Floats:
        size = encoders.TEXTS_A_BLOCK
        encode = partial(PretrainedEncoders.texts, prompted=prompted, expected=expected)
        return self._distributed(encode, encoder, texts, count, size, "Encoding the texts")

    def images(
        self, encoder: str, images: Iterable[Image], count: int, expected: Fingerprint | None = None
    ) -> Floats:
        size = _BATCHES_A_CALL * encoders.IMAGES_A_BATCH
        encode = partial(PretrainedEncoders.images, expected=expected)
        return self._distributed(encode, encoder, images, count, size, "Encoding the images")

    def _distributed(
        self, encode: _Encode, encoder: str, rows: Iterable[Any], count: int, size: int, stage: str
    ) -> Floats:
        if (dask := _dask_for(encoder)) is None:
            return encode(self, encoder, rows, count)
        remaining, found = iter(rows), list[Floats]()

        def overall(_stage: str, fraction: float) -> None:
            done = len(found) * size
            self.progress(stage, min(1, (done + fraction * min(size, count - done)) / count))

        blocks = iter(lambda: list(islice(remaining, size)), [])
        calls = (Call(partial(_encode, encode, encoder, self.device, each)) for each in blocks)
        for vectors, long_texts, sampled_texts, notice in dask.map(calls, self.device, overall):
            found.append(vectors)
            self.long_texts += long_texts
            self.sampled_texts += sampled_texts
            self.device_notice = self.device_notice or notice
        return np.concatenate(found)


def _dask_for(encoder: str) -> "Connection | None":
    """The workers cannot see a folder of this machine."""
    return None if Path(encoder).is_dir() else chosen_dask()


def _fingerprint(role: Role, encoder: str, progress: Progress) -> Fingerprint:
    return PretrainedEncoders("cpu", progress).fingerprint(role, encoder)


def _encode(
    encode: _Encode, encoder: str, device: str, rows: list[Any], progress: Progress
) -> tuple[Floats, int, int, str | None]:
    reader = PretrainedEncoders(device, progress)
    vectors = encode(reader, encoder, rows, len(rows))
    return vectors, reader.long_texts, reader.sampled_texts, reader.device_notice
