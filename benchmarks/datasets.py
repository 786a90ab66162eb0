"""The public data sets, as arrays that `Project.create` takes, with their true labels."""

from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image
from sklearn.datasets import load_digits

from linkwise.core.data.features.pretrained import TEXT_ENCODER
from linkwise.core.model.encoders import PretrainedEncoders
from linkwise.core.records import Floats, no_progress

Rows = NDArray[np.generic] | pd.DataFrame
Labelled = tuple[Rows, NDArray[np.int64]]

# A set that only groups another's rows in a different way.
SAME_ROWS = {"hwu64-parents": "hwu64", "one-column": "pendigits"}
_PHOTO_ENCODER = "facebook/dinov2-small"
_TEXT_FILES = {
    "injuries": "mine_injuries.csv",
    "nhs": "nhs_feedback.csv",
    "banking77": "banking77.csv",
    "hwu64": "hwu64.csv",
    "hwu64-parents": "hwu64.csv",
    "newsgroups3": "newsgroups3.csv.gz",
}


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


def _encoded(path: Path, cache: Path, encode: Callable[[PretrainedEncoders], Floats]) -> Floats:
    saved = cache / f"{path.name}.npy"
    if not saved.exists():
        cache.mkdir(parents=True, exist_ok=True)
        np.save(saved, encode(PretrainedEncoders("auto", no_progress)))
    return np.load(saved)


def _text_table(name: str, data: Path) -> pd.DataFrame:
    table = pd.read_csv(data / _TEXT_FILES[name], keep_default_na=False)  # "N/A" is an answer
    if name.endswith("-parents"):
        table["label"] = table["label"].str.partition("_")[0]
    return table


def _text_vectors(name: str, data: Path, cache: Path) -> Labelled:
    table = _text_table(name, data)
    texts = table["text"].str.strip()
    vectors = _encoded(
        data / _TEXT_FILES[name],
        cache,
        lambda encoders: encoders.texts(TEXT_ENCODER, texts, len(texts)),
    )
    return np.nan_to_num(vectors), _codes(table["label"])  # a text such as "-" has no vector


def _photos(path: Path, cache: Path) -> Labelled:
    """An archive with a folder of JPEG files for each class."""
    with ZipFile(path) as archive:
        names = sorted(each for each in archive.namelist() if each.endswith(".jpg"))
        images = (Image.open(archive.open(each)).convert("RGB") for each in names)
        vectors = _encoded(
            path, cache, lambda encoders: encoders.images(_PHOTO_ENCODER, images, len(names))
        )
    return vectors, _codes(pd.Series([PurePosixPath(each).parent.name for each in names]))


def _joined(first: Labelled, second: Labelled) -> Labelled:
    return np.r_[first[0], second[0]], np.r_[first[1], first[1].max() + 1 + second[1]]


def _overlapping() -> Labelled:
    """Made up: 12 uneven classes of 20 columns, so close that a sixth of the rows look foreign."""
    rng, weights = np.random.default_rng(0), 1 / np.arange(2, 14)
    truth = rng.choice(12, 5000, p=weights / weights.sum())
    rows = 0.7 * rng.normal(size=(12, 20))[truth] + rng.normal(size=(5000, 20))
    return pd.DataFrame(rows).add_prefix("f"), truth


def _by_one_column(table: Labelled) -> Labelled:
    """Four classes of like size, by the value of the seventh column alone."""
    rows = pd.DataFrame(table[0])
    return rows, pd.qcut(rows.iloc[:, 6], 4, labels=False).to_numpy(np.int64)


def _mice(path: Path) -> Labelled:
    telling = ["MouseID", "Genotype", "Treatment", "Behavior"]  # they give the class away
    return _table(pd.read_excel(path, engine="calamine").drop(columns=telling), "class")


def load(name: str, data: Path, cache: Path) -> Labelled:
    """Read one set from the folder `data`; the vectors of texts and photos are kept in `cache`."""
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
        "cytometry": lambda: _table(pd.read_csv(data / "flow_cytometry.csv"), "label"),
        **{each: partial(_text_vectors, each, data, cache) for each in _TEXT_FILES},
        "both": lambda: _joined(readers["hwu64"](), readers["banking77"]()),
        "overlapping": _overlapping,
        "one-column": lambda: _by_one_column(readers["pendigits"]()),
        "mice": lambda: _mice(data / "Data_Cortex_Nuclear.xls"),
        "photos": lambda: _photos(data / "cifar10_photos.zip", cache),
    }
    return readers[name]()


def load_as_given(name: str, data: Path, cache: Path) -> Labelled:
    """As `load`, but with texts as texts, which is how a user gives them to Linkwise."""
    if name not in _TEXT_FILES:
        return load(name, data, cache)
    return _table(_text_table(name, data)[["text", "label"]], "label")


def class_names(name: str, data: Path) -> list[str]:
    """In the order of the codes. Only the classes of texts have names that could help."""
    if name not in _TEXT_FILES:
        return []
    return [each.replace("_", " ") for each in _text_table(name, data)["label"].unique()]
