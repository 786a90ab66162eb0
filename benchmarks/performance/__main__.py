"""Times each stage, and peak memory, in the real app and beside the peers.

python -m benchmarks.performance DATA [--clustpy PYTHON] [--parts ...]
"""

import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Page, sync_playwright

from .. import datasets
from . import app, growth, library, made_up, peers
from .figures import report, report_ratio

_MADE_UP_ROWS = {"million": 1_000_000}
_SETS = ("usps", "mnist", "banking77", *_MADE_UP_ROWS)
_PARTS = ("install", *_SETS, "pairs", "growth", "umap", "dec", "help", "papers")
_PATIENCE_MS = 900_000
_IMPORTED_PAIRS = 100_000
_ANSWERS = ("answer", "surprising answer")
_RATIOS = [
    ("usps: file to first question", "umap-learn: usps"),
    ("mnist: file to first question", "umap-learn: mnist"),
    ("mnist: file to trained version", "umap-learn: mnist"),
    *((f"mnist: {each} to colours", "umap-learn: mnist") for each in _ANSWERS),
    *((f"banking77: {each} to colours", "umap-learn: mnist") for each in _ANSWERS),
    *((f"mnist: {each} to trained version", "umap-learn: mnist") for each in _ANSWERS),
    *((f"usps: {each} to trained version", "ClustPy: clustering phase") for each in _ANSWERS),
    *((f"million: {e} to trained version", f"mnist: {e} to trained version") for e in _ANSWERS),
    *((f"pairs: {e} to trained version", f"mnist: {e} to trained version") for e in _ANSWERS),
    ("new install: click to first clusters", "new server: click to first clusters"),
    ("ClustPy: epoch", "dec: epoch"),
]


def _file_of(name: str, options: Namespace, scratch: Path) -> tuple[Path, np.ndarray]:
    if not (file := options.data / f"{name}.npz").exists():
        if name in _MADE_UP_ROWS:
            x, y = made_up.vectors(_MADE_UP_ROWS[name])
        else:
            x, y = datasets.load(name, options.data, options.cache)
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
                app.time_digits(page, url, name)


def _time_app(options: Namespace) -> None:
    with (
        _new_page() as page,
        app.running_app() as (url, home, memory),
        TemporaryDirectory() as scratch,
    ):
        app.time_digits(page, url, "warming up")
        for name in (each for each in _SETS if each in options.parts):
            file, truth = _file_of(name, options, Path(scratch))
            memory.bytes = 0
            app.time_first_map(page, url, file, name, None if name == "banking77" else 10)
            app.time_opening(page, url, name, name)
            app.time_clicks(page, name)
            app.time_answers(page, truth, options.answers, name, name)
            report(f"{name}: peak memory of server and worker", f"{memory.bytes / 1e9:.2f} GB")
            if name == "mnist" and "pairs" in options.parts:
                library.import_pairs(home / name, truth, _IMPORTED_PAIRS)
                page.wait_for_timeout(3000)
                page.locator(".lw-job[data-state=idle]").wait_for()
                app.time_opening(page, url, name, "pairs")
                app.time_answers(page, truth, 3, name, "pairs")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("--parts", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument("--clustpy", type=Path, metavar="PYTHON", help="one that has ClustPy")
    parser.add_argument("--epochs", type=int, default=5, help="timed, of each phase of DEC")
    parser.add_argument("--answers", type=int, default=5, help="timed, on each set")
    parser.add_argument("--cache", type=Path, default=Path("build/vectors"), help="for the texts")
    options = parser.parse_args()
    options.data = options.data.resolve()
    if "install" in options.parts:
        _time_install()
    if {*_SETS} & {*options.parts}:
        _time_app(options)
    if "help" in options.parts:
        library.time_help()
    if "papers" in options.parts:
        library.time_published_methods()
    if "growth" in options.parts:
        growth.time_all(options.data, options.cache)
    if "dec" in options.parts:
        peers.time_dec(options.data, options.epochs)
        if options.clustpy:
            peers.time_clustpy(options.clustpy, options.data, options.epochs)
    if "umap" in options.parts:
        peers.time_umap(options.data)
    for ratio in _RATIOS:
        report_ratio(*ratio)


if __name__ == "__main__":
    main()
