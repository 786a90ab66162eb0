"""Times each stage, and peak memory, in the real app and beside the peers.

python -m benchmarks.performance DATA [--parts ...]
"""

import logging
import shutil
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

from linkwise.core.map import umap_layout

from . import app, features, growth, library, made_up, peers
from .figures import report, report_ratio

_ARRAYS = ("usps", "mnist", "million")
# Each set's file, and how many of its rows are taken.
_TEXTS = {"short texts": ("hwu64.csv", None), "long texts": ("newsgroups3.csv.gz", 1000)}
_PHOTOS = "cifar10_photos.zip"
_PARTS = ("install", *_ARRAYS, "texts", "photos", "features", "growth", "help", "papers")
_PATIENCE_MS = 300_000
_ANSWERS = ("answer", "surprising answer", "assignment")
_RATIOS = [
    *((f"{each}: file to trained version", f"{each}: the recipe") for each in _TEXTS),
    ("photos: encoding all", "photos: plain Transformers"),
    ("photos: file to first question", "photos: encoding all"),
    ("mnist: file to first question", "U"),
    ("mnist: file to trained version", "U"),
    *((f"mnist: {each} to colours", "U") for each in _ANSWERS),
    *((f"mnist: {each} to trained version", "U") for each in _ANSWERS),
    *((f"million: {e} to trained version", f"mnist: {e} to trained version") for e in _ANSWERS),
    *(
        (f"{e}: the refinement after that", f"{e}: the first refinement")
        for e in ("mnist", "300,000")
    ),
    ("new install: click to first clusters", "new server: click to first clusters"),
]


def _file_of(name: str, data: Path, scratch: Path) -> tuple[Path, np.ndarray]:
    file = data / f"{name}.npz"
    if name == "million":
        x, y = made_up.vectors(1_000_000)
        np.savez(file := scratch / file.name, x=x, y=y)
    return file, np.load(file)["y"]


@contextmanager
def _new_page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        path = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(_PATIENCE_MS)
        yield page


def _time_install() -> None:
    """The first server has nothing compiled, and the second has what the first has left."""
    with TemporaryDirectory() as compiled:
        for name in ("new install", "new server"):
            with _new_page() as page, app.running_app(compiled) as (url, _, _):
                app.time_sample(page, url, name)
                app.time_umap_taking_over(page, name)


def _time_array(name: str, data: Path, scratch: Path, answers: int) -> None:
    file, truth = _file_of(name, data, scratch)
    with _new_page() as page, app.running_app() as (url, _, memory):
        app.time_sample(page, url, "warming up")
        app.time_first_map(page, url, file, name, 10)
        app.time_opening(page, url, name, name)
        app.time_clicks(page, name)
        app.time_answers(page, truth, answers, name, name)
        report(f"{name}: peak memory of server and worker", f"{memory.bytes / 1e9:.2f} GB")


def _time_encoded(parts: list[str], data: Path, scratch: Path) -> None:
    """Like the peers, the server has loaded an encoder before."""
    with _new_page() as page, app.running_app() as (url, _, _):
        app.time_sample(page, url, "warming up", "Try the comments")
        for name, (file, rows) in _TEXTS.items() if "texts" in parts else ():
            table = pd.read_csv(data / file, keep_default_na=False)[["text", "label"]]
            table = table.sample(rows or len(table), random_state=0)
            table.to_csv(copy := scratch / f"{name}.csv", index=False)
            app.time_first_map(page, url, copy, name, None)
            peers.time_recipe(name, [*table["text"]])
        if "photos" in parts:
            app.time_first_map(page, url, data / _PHOTOS, "photos", None)
            peers.time_photo_encoding(data / _PHOTOS)


def _time_parts(parts: list[str], data: Path, scratch: Path, answers: int) -> None:
    if "install" in parts:
        _time_install()
    umap_layout.load()
    for name in (each for each in _ARRAYS if each in parts):
        _time_array(name, data, scratch, answers)
        if name == "mnist":
            peers.time_umap(data)
    if "texts" in parts or "photos" in parts:
        _time_encoded(parts, data, scratch)
    if "features" in parts:
        with _new_page() as page, app.running_app() as (url, home, _):
            features.time_all(data, page, url, home, scratch)
    if "help" in parts:
        library.time_help()
    if "papers" in parts:
        library.time_published_methods()
    if "growth" in parts:
        growth.time_all(data, scratch)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("--parts", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument("--answers", type=int, default=5, help="timed, of each kind on each set")
    options = parser.parse_args()
    logging.getLogger("linkwise").setLevel(logging.ERROR)
    with TemporaryDirectory() as scratch:
        _time_parts(options.parts, options.data.resolve(), Path(scratch), options.answers)
    for ratio in _RATIOS:
        report_ratio(*ratio)


if __name__ == "__main__":
    main()
