"""The public data sets, as arrays that `Project.create` takes, with their true labels."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import load_digits

Rows = NDArray[np.generic] | pd.DataFrame
Labelled = tuple[Rows, NDArray[np.int64]]

SENTENCE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def _codes(labels: "pd.Series[str]") -> NDArray[np.int64]:
    return pd.factorize(labels)[0].astype(np.int64)


def _images(path: Path) -> Labelled:
    with np.load(path) as arrays:
        return arrays["x"], arrays["y"].astype(np.int64)


def _table(table: pd.DataFrame, label: str) -> Labelled:
    return table.drop(columns=label), _codes(table[label])


def _segment(path: Path) -> Labelled:
    table = pd.read_csv(path, skiprows=5, header=None).rename(columns=str)
    return _table(table, "0")


def _uneven(table: Labelled) -> Labelled:
    """Thinned at random, so that the largest class has about 17 times the rows of the smallest."""
    rows, truth = table
    rng = np.random.default_rng(0)
    kept = rng.random(len(truth)) < rng.permutation(np.geomspace(0.06, 1, truth.max() + 1))[truth]
    return rows[kept], truth[kept]


def _digits() -> Labelled:
    digits = load_digits()
    return digits.images, digits.target


def _sentence_vectors(texts: list[str]) -> NDArray[np.float32]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(SENTENCE_ENCODER)
    model = AutoModel.from_pretrained(SENTENCE_ENCODER).eval()
    vectors = np.empty((len(texts), model.config.hidden_size), np.float32)
    by_length = np.argsort([len(text) for text in texts])
    for rows in np.array_split(by_length, len(texts) // 32):
        batch = tokenizer(
            [texts[row] for row in rows],
            padding=True,
            truncation=True,
            max_length=256,
            return_tensors="pt",
        )
        with torch.inference_mode():
            tokens = model(**batch).last_hidden_state * batch["attention_mask"].unsqueeze(-1)
        vectors[rows] = torch.nn.functional.normalize(tokens.sum(1)).numpy()
    return vectors


def _texts(path: Path, cache: Path) -> Labelled:
    table = pd.read_csv(path)
    saved = cache / f"{path.name}.npy"
    if not saved.exists():
        cache.mkdir(parents=True, exist_ok=True)
        np.save(saved, _sentence_vectors(table["text"].fillna("").tolist()))
    return np.load(saved), _codes(table["label"])


def load(name: str, data: Path, cache: Path) -> Labelled:
    """Read one set from the folder `data`; sentence vectors are kept in `cache`."""
    readers: dict[str, Callable[[], Labelled]] = {
        "digits": _digits,
        "usps": lambda: _images(data / "usps.npz"),
        "mnist": lambda: _images(data / "mnist.npz"),
        "fashion": lambda: _images(data / "fashion_mnist.npz"),
        "pendigits": lambda: _table(pd.read_csv(data / "pendigits.csv"), "label"),
        "uneven": lambda: _uneven(readers["pendigits"]()),
        "letter": lambda: _table(pd.read_csv(data / "letter.csv"), "label"),
        "beans": lambda: _table(pd.read_excel(data / "Dry_Bean_Dataset.xlsx"), "Class"),
        "segment": lambda: _segment(data / "segmentation.test"),
        "banking77": lambda: _texts(data / "banking77.csv", cache),
        "newsgroups3": lambda: _texts(data / "newsgroups3.csv.gz", cache),
    }
    return readers[name]()
