"""Pretrained networks that describe texts and images, from the model hub or from a folder."""

from collections.abc import Iterable
from functools import lru_cache, partial
from itertools import islice
from typing import Any
from unicodedata import normalize

import numpy as np
from PIL.Image import Image

from ..records import Floats, Progress
from .hub import load_with_progress, loading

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

    @property
    def notes(self) -> list[str]:
        notes = []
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

    def texts(self, encoder: str, texts: Iterable[str], count: int) -> Floats:
        model = load_with_progress(partial(_text_model, encoder, self.device), self.progress)
        remaining = iter(texts)
        vectors = np.empty((count, model.get_embedding_dimension()), np.float32)
        for start in range(0, count, TEXTS_A_BLOCK):
            block = [normalize("NFC", text) for text in islice(remaining, TEXTS_A_BLOCK)]
            places = {text: place for place, text in enumerate(dict.fromkeys(block))}
            parts = [(n, part) for text, n in places.items() for part in self._windows(model, text)]
            parts.sort(key=lambda each: -len(each[1]))  # like lengths need the least padding
            sums = np.zeros((len(places), vectors.shape[1]), np.float32)
            for done in range(0, len(parts), _TEXTS_A_BATCH):
                self.progress(
                    "Encoding the texts", (start + len(block) * done / len(parts)) / count
                )
                owners, batch = zip(*parts[done : done + _TEXTS_A_BATCH], strict=True)
                found = _unit(model.encode(list(batch), show_progress_bar=False))
                np.add.at(sums, list(owners), found * np.array([[len(each)] for each in batch]))
            vectors[start : start + len(block)] = _unit(sums)[[places[text] for text in block]]
        return vectors

    def images(self, encoder: str, images: Iterable[Image], count: int) -> Floats:
        import torch

        load = partial(_image_model, encoder, self.device)
        prepare, model = load_with_progress(load, self.progress)
        remaining, found = iter(images), list[Floats]()
        while batch := list(islice(remaining, IMAGES_A_BATCH)):
            self.progress("Encoding the images", len(found) * IMAGES_A_BATCH / count)
            given = prepare(images=batch, return_tensors="pt", input_data_format="channels_last")
            with torch.inference_mode():
                output = model(pixel_values=given["pixel_values"].to(model.device, model.dtype))
            # A ViT's pooler may be untrained; its class token never is.
            pooled = None if model.config.model_type == "vit" else output.get("pooler_output")
            summary = output.last_hidden_state[:, 0] if pooled is None else pooled.flatten(1)
            found.append(summary.float().cpu().numpy())
        return _unit(np.concatenate(found))

    def _windows(self, model: Any, text: str) -> list[str]:
        """The text in parts of about equal length, each of which the encoder reads whole."""
        room = model.max_seq_length - 4  # the encoder adds marks, and a cut word may take more
        if len(text) <= room // 2:
            return [text]
        tokens = model.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        starts = [start for start, _ in tokens["offset_mapping"]]
        if (count := -(-len(starts) // room)) <= 1:
            return [text]
        self.long_texts += 1
        self.sampled_texts += count > MOST_WINDOWS
        cuts = [*(starts[part * len(starts) // count] for part in range(count)), len(text)]
        chosen = np.linspace(0, count - 1, min(count, MOST_WINDOWS)).round().astype(int)
        return [text[cuts[part] : cuts[part + 1]] for part in chosen]


@lru_cache(maxsize=1)
def _text_model(name: str, device: str) -> Any:
    with loading(name, "tfidf") as options:
        from sentence_transformers import SentenceTransformer

        from .devices import resolve_device

        return SentenceTransformer(name, device=str(resolve_device(device)), **options)


@lru_cache(maxsize=1)
def _image_model(name: str, device: str) -> tuple[Any, Any]:
    with loading(name, "pixels") as options:
        from transformers import AutoImageProcessor, AutoModel

        from .devices import resolve_device

        prepare = AutoImageProcessor.from_pretrained(name, backend="pil", **options)
        model = AutoModel.from_pretrained(name, **options)
        model = getattr(model, "vision_model", model)  # CLIP and its kin read texts too
        return prepare, model.to(resolve_device(device)).eval()


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12))
