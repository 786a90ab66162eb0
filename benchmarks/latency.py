"""How long a person waits in the real app, in Chromium, on USPS. The answers are simulated.

python benchmarks/latency.py DATA_FOLDER [--cold] [--papers] [--refinements N]
"""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from playwright.sync_api import Page, sync_playwright
from sklearn.datasets import load_digits

from linkwise import Project

PATIENCE_MS = 600_000
BURST = 5  # answers before each refinement
SECONDS_BETWEEN_KEYS = 0.3  # short enough to make one burst

# From the key going down to the end of the frame that shows the next pair, in the browser's time.
TIME_KEYS = """() => {
  window.keyTimes = [];
  const rows = () => document.querySelector(".lw-pair").dataset.rows;
  window.addEventListener("keydown", async ({ timeStamp }) => {
    const before = rows();
    do await new Promise(requestAnimationFrame); while (!rows() || rows() === before);
    setTimeout(() => keyTimes.push(performance.now() - timeStamp));
  }, { capture: true });
}"""

REFINED = """(before) =>
  Number(document.querySelector(".lw-map").dataset.version) > before &&
  document.querySelector("[data-links=waiting] b").textContent === "0"
"""


class PeakMemory(threading.Thread):
    """Watches the summed resident memory of a process and all that it starts."""

    def __init__(self, root: psutil.Process) -> None:
        super().__init__(daemon=True)
        self._root = root
        self.bytes = 0

    def run(self) -> None:
        while self._root.is_running():
            with suppress(psutil.Error):
                family = [self._root, *self._root.children(recursive=True)]
                self.bytes = max(self.bytes, sum(each.memory_info().rss for each in family))
            time.sleep(0.2)


@contextmanager
def running_app(cold: bool) -> Iterator[tuple[str, PeakMemory]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    with TemporaryDirectory() as home, TemporaryDirectory() as empty_cache:
        options = [f"--home={home}", f"--port={address[1]}", "--no-browser"]
        environment = os.environ | ({"NUMBA_CACHE_DIR": empty_cache} if cold else {})
        command = [sys.executable, "-m", "linkwise", *options]
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
            try:
                memory = PeakMemory(psutil.Process(server.pid))
                memory.start()
                wait_until_listening(server, address)
                yield f"http://127.0.0.1:{address[1]}", memory
            finally:
                server.terminate()


def wait_until_listening(server: subprocess.Popen[bytes], address: tuple[str, int]) -> None:
    while server.poll() is None:
        with suppress(ConnectionError), socket.create_connection(address):
            return
        time.sleep(0.1)
    raise SystemExit("The app did not start.")


def time_first_look(page: Page, file: Path) -> None:
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("spinbutton", name="Number of clusters").fill("10")
    page.get_by_role("button", name="Create project").click()
    created = time.perf_counter()
    for milestone, drawn in {
        "something to explore": ".lw-map[data-stage]",
        "the first clusters": ".lw-map[data-version='1']",
        "the UMAP": ".lw-map[data-stage=umap]",
    }.items():
        page.wait_for_function("drawn => document.querySelector(drawn)", arg=drawn, polling=50)
        report(f"Create project to {milestone}", f"{time.perf_counter() - created:.1f} s")


def time_refinement(page: Page, truth: list[int]) -> float:
    """Answer a burst of suggested pairs rightly, and wait for the version that takes them in."""
    for _ in range(BURST):
        time.sleep(SECONDS_BETWEEN_KEYS)
        rows = page.locator(".lw-pair:not([data-rows=''])").get_attribute("data-rows") or ""
        a, b = map(int, rows.split(","))
        before = int(page.locator(".lw-map").get_attribute("data-version") or 0)
        answered = time.perf_counter()
        page.keyboard.press("s" if truth[a] == truth[b] else "d")
    page.wait_for_function(REFINED, arg=before, polling=50)
    return time.perf_counter() - answered


def time_review(page: Page, truth: list[int], refinements: int) -> None:
    page.get_by_role("link", name="Review").click()
    page.locator(".lw-review-screen .lw-map[data-stage=umap]").wait_for()
    page.evaluate(TIME_KEYS)
    waits = [time_refinement(page, truth) for _ in range(refinements)]
    report("Last answer to the new version on screen", spread(waits, "s", digits=1))
    report("Key to the next pair", spread(page.evaluate("keyTimes"), "ms", digits=0))


def time_published_methods() -> None:
    """On the digits, from one right answer against the clusters to a version that honours it."""
    digits, rng = load_digits(), np.random.default_rng(0)
    same_class = digits.target[:, None] == digits.target
    with TemporaryDirectory() as home:
        project = Project.create(Path(home, "digits"), digits.images, clusters=10)
        for method in ("sdec", "scdec"):
            project.configure(method=method)
            project.refine()
            waits, held = [], 0
            for together in (True, False, True, False):
                labels = project.labels()
                against = (same_class == together) & ((labels[:, None] == labels) != together)
                a, b = rng.choice(np.argwhere(against))
                answered = time.perf_counter()
                answer = project.answer(a, b, "must" if together else "cannot")
                project.refine()
                waits.append(time.perf_counter() - answered)
                held += int(project.answers()["holds"].sum())
                project.retract(answer)
            report(f"One answer under {method}", f"{spread(waits, 's', digits=1)}; {held} held")


def spread(values: list[float], unit: str, digits: int) -> str:
    middle, most = (f"{value:.{digits}f} {unit}" for value in (median(values), max(values)))
    return f"median {middle}, at most {most}, of {len(values)}"


def report(what: str, figure: str) -> None:
    print(f"{what:<44}{figure}", flush=True)


def main() -> None:
    parser = ArgumentParser(description="Times the app in Chromium on USPS.")
    parser.add_argument("data", type=Path, help="the folder that holds usps.npz")
    parser.add_argument("--cold", action="store_true", help="start with an empty numba cache")
    parser.add_argument("--papers", action="store_true", help="also time sdec and scdec on digits")
    parser.add_argument("--refinements", type=int, default=5, metavar="N")
    options = parser.parse_args()
    file = options.data / "usps.npz"
    with np.load(file) as arrays:
        truth = arrays["y"].tolist()

    with running_app(options.cold) as (url, memory), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(url)
        time_first_look(page, file)
        time_review(page, truth, options.refinements)
        report("Peak memory of the server and the worker", f"{memory.bytes / 1e9:.2f} GB")
    if options.papers:
        time_published_methods()


if __name__ == "__main__":
    main()
