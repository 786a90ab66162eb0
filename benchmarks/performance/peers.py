"""The usual ways to do the same jobs. Each is warm, and has no seed, so that it uses every core."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from PIL import Image

from linkwise.core.data.features.pretrained import IMAGE_ENCODER, TEXT_ENCODER
from linkwise.core.model.encoders import PretrainedEncoders
from linkwise.core.records import no_progress

from .figures import record, seconds_of

_QUICKER = {"low_memory": False, "compatibility_layout": False}
_TIMED_PHOTOS, _PHOTOS_A_BATCH = 160, 16


def time_umap(data: Path) -> None:
    from umap import UMAP

    x = np.load(data / "mnist.npz")["x"]
    x = x.reshape(len(x), -1).astype(np.float32)
    UMAP(**_QUICKER).fit(x)  # compiles what data of this size needs
    record("U", *(seconds_of(UMAP(**_QUICKER).fit, x) for _ in range(3)))


def time_recipe(name: str, texts: Sequence[str]) -> None:
    """BERTopic's steps with its settings, on umap-learn's quicker pipeline."""
    from sentence_transformers import SentenceTransformer
    from sklearn.cluster import HDBSCAN
    from umap import UMAP

    def cluster_and_draw(vectors: np.ndarray) -> None:
        reduced = UMAP(n_components=5, min_dist=0, metric="cosine", **_QUICKER).fit_transform(
            vectors
        )
        HDBSCAN(min_cluster_size=10, copy=False).fit(reduced)
        UMAP(n_neighbors=10, min_dist=0, metric="cosine", **_QUICKER).fit(vectors)

    model, found = SentenceTransformer(TEXT_ENCODER, device="cpu"), []
    model.encode(texts[:32])
    encoding = seconds_of(lambda: found.append(model.encode(texts)))
    cluster_and_draw(found[0])
    record(f"{name}: the recipe", encoding + seconds_of(cluster_and_draw, found[0]))


def time_photo_encoding(archive: Path) -> None:
    """Plain Transformers and Linkwise, on some of the photos, scaled to all of them."""
    import torch
    from transformers import AutoImageProcessor, AutoModel

    with ZipFile(archive) as files:
        names = [each for each in files.namelist() if each.endswith(".jpg")]
        photos = [Image.open(files.open(e)).convert("RGB") for e in islice(names, _TIMED_PHOTOS)]
    prepare = AutoImageProcessor.from_pretrained(IMAGE_ENCODER, backend="pil")
    model = AutoModel.from_pretrained(IMAGE_ENCODER)

    @torch.inference_mode()
    def plain(images: list[Image.Image]) -> None:
        for start in range(0, len(images), _PHOTOS_A_BATCH):
            model(**prepare(images[start : start + _PHOTOS_A_BATCH], return_tensors="pt"))

    def ours(images: list[Image.Image]) -> None:
        PretrainedEncoders("cpu", no_progress).images(IMAGE_ENCODER, images, len(images))

    for what, encode in {"plain Transformers": plain, "encoding all": ours}.items():
        encode(photos[:_PHOTOS_A_BATCH])
        record(f"photos: {what}", seconds_of(encode, photos) * len(names) / len(photos))
