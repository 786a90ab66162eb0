"""Pretrained networks that describe texts and images, from the model hub or from a folder."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar
from unicodedata import normalize

import numpy as np
from PIL.Image import Image

from ..data.features.fingerprint import EncoderChangedError, Fingerprint, are_alike
from ..data.source import Role
from ..records import Floats, Progress
from .hub import from_hub, load_with_progress
from .loaded_networks import LastLoaded

if TYPE_CHECKING:
    import torch

    from .encoder_networks import ImageNetwork, TextNetwork

_Network = TypeVar("_Network", "TextNetwork", "ImageNetwork")

MOST_WINDOWS = 32
TEXTS_A_BLOCK = 2048
_TEXTS_A_BATCH = 32
IMAGES_A_BATCH = 8


class PretrainedEncoders:
    """Nothing is imported or loaded until there is something to encode."""

    def __init__(self, device: str, progress: Progress) -> None:
        self.device = device
        self.progress = progress
        self.long_texts = self.sampled_texts = 0
        self.device_notice: str | None = None  # why the CPU has taken a GPU's place

    @property
    def notes(self) -> list[str]:
        notes = [self.device_notice] if self.device_notice else []
        if self.long_texts:
            notes.append(
                f"Texts too long for the encoder ({self.long_texts:,}) were read in parts, and "
                "the parts averaged."
            )
        if self.sampled_texts:
            notes.append(
                f"Of the longest texts ({self.sampled_texts:,}), only {MOST_WINDOWS} evenly "
                "spread parts were read. TF-IDF reads every word."
            )
        return notes

    def fingerprint(self, role: Role, encoder: str) -> Fingerprint:
        if role == "text":
            return _fingerprint(self._load(_text_network, encoder, None))
        return _fingerprint(self._load(_image_network, encoder, None))

    def texts(
        self,
        encoder: str,
        texts: Iterable[str],
        count: int,
        prompted: bool = True,
        expected: Fingerprint | None = None,
    ) -> Floats:
        """NaN for a text of which the encoder knows no word."""
        network = self._load(_text_network, encoder, expected)
        prompt = network.prompt if prompted else ""
        remaining, room = iter(texts), network.room(prompt)
        vectors = np.empty((count, network.width), np.float32)
        for start in range(0, count, TEXTS_A_BLOCK):
            block = [normalize("NFC", text) for text in islice(remaining, TEXTS_A_BLOCK)]
            places = {text: place for place, text in enumerate(dict.fromkeys(block))}
            parts = [
                (n, part)
                for text, n in places.items()
                for part in self._windows(network, text, room)
            ]
            read = {n for n, part in parts if network.knows_a_word(part)}
            parts.sort(key=lambda each: -len(each[1]))  # like lengths need the least padding
            sums = np.zeros((len(places), vectors.shape[1]), np.float32)
            for done in range(0, len(parts), _TEXTS_A_BATCH):
                self.progress(
                    "Encoding the texts", (start + len(block) * done / len(parts)) / count
                )
                owners, batch = zip(*parts[done : done + _TEXTS_A_BATCH], strict=True)
                found = _unit(self._run(partial(network.encode, prompt=prompt), batch))
                np.add.at(sums, list(owners), found * np.array([[len(each)] for each in batch]))
            sums[[n for n in places.values() if n not in read]] = np.nan
            vectors[start : start + len(block)] = _unit(sums)[[places[text] for text in block]]
        return vectors

    def images(
        self, encoder: str, images: Iterable[Image], count: int, expected: Fingerprint | None = None
    ) -> Floats:
        network = self._load(_image_network, encoder, expected)
        remaining, found = iter(images), list[Floats]()
        while batch := list(islice(remaining, IMAGES_A_BATCH)):
            self.progress("Encoding the images", len(found) * IMAGES_A_BATCH / count)
            found.append(self._run(network.encode, batch))
        return _unit(np.concatenate(found))

    def _load(
        self, load: LastLoaded[_Network], name: str, expected: Fingerprint | None
    ) -> _Network:
        revision = expected.revision if expected else None
        network = load_with_progress(partial(load, name, revision), self.progress)
        if expected and not are_alike(_fingerprint(network).trial, expected.trial).all():
            raise EncoderChangedError(name)
        return network

    def _run(self, encode: Callable[..., Floats], batch: Sequence[Any]) -> Floats:
        """As in training, a full GPU gets smaller batches, and then the CPU does the rest."""
        from .devices import chunk_rows, find_device, within_memory  # imports torch

        def in_chunks(device: "torch.device") -> Floats:
            size = chunk_rows(len(batch), len(batch), device)
            chunks = (batch[start : start + size] for start in range(0, len(batch), size))
            return np.concatenate([encode(chunk, device=device) for chunk in chunks])

        device, passed_over = find_device("cpu" if self.device_notice else self.device)
        vectors, overflowed = within_memory(in_chunks, device)
        self.device_notice = self.device_notice or passed_over or overflowed
        return vectors

    def _windows(self, network: "TextNetwork", text: str, room: float) -> list[str]:
        """The text in parts of about equal length, each of which the encoder reads whole."""
        if 2 * len(text) <= room:
            return [text]
        starts = network.token_starts(text)
        if (count := math.ceil(len(starts) / room)) <= 1:
            return [text]
        self.long_texts += 1
        self.sampled_texts += count > MOST_WINDOWS
        cuts = [*(starts[part * len(starts) // count] for part in range(count)), len(text)]
        chosen = np.linspace(0, count - 1, min(count, MOST_WINDOWS)).round().astype(int)
        return [text[cuts[part] : cuts[part + 1]] for part in chosen]


@LastLoaded
def _text_network(name: str, revision: str | None) -> "TextNetwork":
    from .encoder_networks import load_text_network  # imports torch

    return from_hub(load_text_network, name, "tfidf", revision)


@LastLoaded
def _image_network(name: str, revision: str | None) -> "ImageNetwork":
    from .encoder_networks import load_image_network  # imports torch

    return from_hub(load_image_network, name, "pixels", revision)


def _fingerprint(network: "TextNetwork | ImageNetwork") -> Fingerprint:
    return Fingerprint(network.revision, _unit(network.trial_vectors))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12))
