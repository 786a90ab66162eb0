"""Pretrained networks that describe texts and images, from the model hub or from a folder."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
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
IMAGES_A_BATCH = 8
_TOKENS_A_BATCH, _TOKENS_A_GPU_BATCH = 1024, 16_384  # a CPU's batch should fit its cache


class _Part(NamedTuple):
    owner: int  # the place of the text that it is of
    text: str
    tokens: int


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
        """NaN for a text of which the encoder knows no word. There are at most `count`."""
        network = self._load(_text_network, encoder, expected)
        prompt = network.prompt if prompted else ""
        remaining, done = iter(texts), 0
        vectors = np.empty((count, network.width), np.float32)

        def report(fraction: float) -> None:
            self.progress("Encoding the texts", (done + fraction * len(block)) / count)

        while block := [normalize("NFC", text) for text in islice(remaining, TEXTS_A_BLOCK)]:
            vectors[done : done + len(block)] = self._block(network, block, prompt, report)
            done += len(block)
        return vectors[:done]

    def images(
        self, encoder: str, images: Iterable[Image], count: int, expected: Fingerprint | None = None
    ) -> Floats:
        network = self._load(_image_network, encoder, expected)
        remaining, found = iter(images), list[Floats]()
        while batch := list(islice(remaining, IMAGES_A_BATCH)):
            self.progress("Encoding the images", len(found) * IMAGES_A_BATCH / count)
            found.append(self._run(network.encode, batch))
        return _unit(np.concatenate(found))

    def _block(
        self, network: "TextNetwork", texts: list[str], prompt: str, report: Callable[[float], None]
    ) -> Floats:
        from .devices import chunk_rows, find_device  # imports torch

        room, device = network.room(prompt), find_device(self._device_to_try)[0]
        most_tokens = chunk_rows(_TOKENS_A_BATCH, _TOKENS_A_GPU_BATCH, device)
        parts = [part for each in enumerate(texts) for part in self._parts(network, *each, room)]
        parts.sort(key=lambda part: -part.tokens)  # like lengths need the least padding
        sums, done = np.zeros((len(texts), network.width), np.float32), 0
        while done < len(parts):
            report(done / len(parts))
            size = math.ceil(most_tokens / parts[done].tokens)
            owners, batch, _ = zip(*parts[done : done + size], strict=True)
            found = _unit(self._run(partial(network.encode, prompt=prompt), batch))
            lengths = np.array([[len(each)] for each in batch], np.float32)
            np.add.at(sums, list(owners), lengths * found)
            done += size
        sums[np.setdiff1d(range(len(texts)), [part.owner for part in parts])] = np.nan
        return _unit(sums)

    @property
    def _device_to_try(self) -> str:
        return "cpu" if self.device_notice else self.device

    def _load(
        self, load: LastLoaded[_Network], name: str, expected: Fingerprint | None
    ) -> _Network:
        revision = expected.revision if expected else None
        network = load_with_progress(partial(load, name, revision), self.progress)
        if expected and not are_alike(_fingerprint(network).trial, expected.trial).all():
            raise EncoderChangedError(name)
        return network

    def _run(self, encode: Callable[..., Floats], batch: Sequence[Any]) -> Floats:
        """Once the CPU has had to take a GPU's place, it does the rest too."""
        from .devices import chunk_rows, run_quietly_on  # imports torch

        def in_chunks(device: "torch.device") -> Floats:
            size = chunk_rows(len(batch), len(batch), device)
            chunks = (batch[start : start + size] for start in range(0, len(batch), size))
            return np.concatenate([encode(chunk, device=device) for chunk in chunks])

        vectors, notice = run_quietly_on(self._device_to_try, in_chunks)
        self.device_notice = self.device_notice or notice
        return vectors

    def _parts(self, network: "TextNetwork", owner: int, text: str, room: float) -> list[_Part]:
        """Of about equal length, so that the encoder reads each whole. None without a word."""
        starts, has_a_word = network.tokens(text)
        if not has_a_word:
            return []
        if (count := math.ceil(len(starts) / room)) <= 1:
            return [_Part(owner, text, max(len(starts), 1))]
        self.long_texts += 1
        self.sampled_texts += count > MOST_WINDOWS
        cuts = [*(starts[part * len(starts) // count] for part in range(count)), len(text)]
        chosen = np.linspace(0, count - 1, min(count, MOST_WINDOWS)).round().astype(int)
        return [_Part(owner, text[cuts[at] : cuts[at + 1]], len(starts) // count) for at in chosen]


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
