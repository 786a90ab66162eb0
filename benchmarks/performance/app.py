"""How long a person waits in the real app, in Chromium. The answers are simulated."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Page

from linkwise.core.experiments.simulation import SimulatedAnswerer

from ..server import PeakMemory, Server
from .figures import report, spread

_PAIR = ".lw-pair:not([data-rows=''])"

# From a key or a click to the end of the frame that shows another pair, in the browser's time.
_WATCH = """() => {
  const rows = () => document.querySelector(".lw-pair").dataset.rows;
  window.waits = { keydown: [], pointerup: [] };
  for (const type in waits) {
    window.addEventListener(type, async ({ timeStamp }) => {
      const before = window.shown;
      do await new Promise(requestAnimationFrame); while (!rows() || rows() === before);
      setTimeout(() => waits[type].push(performance.now() - timeStamp));
    }, { capture: true });
  }
  for (const type of ["keydown", "pointerdown"]) {
    window.addEventListener(type, () => (window.shown = rows()), { capture: true });
  }
  window.stages = {};
  let last = performance.now();
  setInterval(() => {
    const [stage, now] = [document.querySelector(".lw-job b")?.textContent, performance.now()];
    if (stage?.endsWith("…")) stages[stage] = (stages[stage] ?? 0) + now - last;
    last = now;
  }, 50);
}"""

_REFINED = """(before) =>
  Number(document.querySelector(".lw-map").dataset.version) > before &&
  document.querySelector("[data-links=waiting] b").textContent === "0"
"""

_SOME_PLACES = """() => {
  const plot = document.querySelector(".lw-plot");
  const { left, top, width, height } = plot.getBoundingClientRect();
  const { layout: { x, y }, traces, view: [x0, x1, y0, y1] } = plot.shown;
  return traces.flatMap(({ rows }) => rows.slice(0, 1)).map((row) =>
    [left + width * (x[row] - x0) / (x1 - x0), top + height * (y1 - y[row]) / (y1 - y0)]);
}"""


@contextmanager
def running_app(cold: bool) -> Iterator[tuple[str, Path, PeakMemory]]:
    with (
        TemporaryDirectory() as home,
        TemporaryDirectory() as empty_cache,
        Server(Path(home), env={"NUMBA_CACHE_DIR": empty_cache} if cold else {}) as server,
    ):
        (memory := PeakMemory(server)).start()
        yield server.url, server.home, memory


def warm_up(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_role("button", name="Try the digits").click()
    began = time.perf_counter()
    _wait_for(page, ".lw-map[data-stage=umap]")
    report("A new server: the digits' first map", f"{time.perf_counter() - began:.1f} s")


def time_first_map(page: Page, url: str, file: Path, name: str) -> None:
    page.goto(f"{url}/projects")
    page.get_by_role("textbox", name="path of a file").fill(str(file))
    began = time.perf_counter()
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Create project").wait_for()
    reading = time.perf_counter() - began
    page.get_by_role("spinbutton", name="Number of clusters").fill("10")
    page.keyboard.press("Enter")
    page.wait_for_timeout(2000)
    page.evaluate(_WATCH)
    page.get_by_role("button", name="Create project").click()
    began = time.perf_counter() - reading
    for milestone, drawn in {
        "something to explore": ".lw-map[data-stage]",
        "first clusters and map": ".lw-map[data-stage=umap]",
    }.items():
        _wait_for(page, drawn)
        report(f"{name}: file to {milestone}", f"{time.perf_counter() - began:.1f} s")
    _report_stages(page, 1)


def time_opening(page: Page, url: str, project: str, name: str) -> None:
    """Ends on the Map, with the clocks running."""
    waits = []
    for _ in range(3):
        began = time.perf_counter()
        page.goto(f"{url}/?project={project}")
        _wait_for(page, ".lw-map[data-stage=umap]")
        waits.append(time.perf_counter() - began)
    report(f"{name}: opening the project", spread(waits, "s", 1))
    page.evaluate(_WATCH)


def time_clicks(page: Page, name: str) -> None:
    page.locator(".lw-suggestion:enabled").wait_for()
    for place in page.evaluate(_SOME_PLACES):
        page.mouse.click(*place)
        page.wait_for_timeout(300)
    report(f"{name}: click to highlight", spread(page.evaluate("waits.pointerup"), "ms", 0))


def time_answers(page: Page, truth: np.ndarray, count: int, name: str) -> None:
    """Each is one right answer to a suggested pair, and the wait for the map that takes it in."""
    page.get_by_role("link", name="Review").click()
    _wait_for(page, ".lw-review-screen .lw-map[data-stage=umap]")
    page.evaluate("waits.keydown = []; stages = {}")
    waits = []
    for _ in range(count):
        page.wait_for_timeout(1000)
        a, b = map(int, (page.locator(_PAIR).get_attribute("data-rows") or "").split(","))
        before = int(page.locator(".lw-map").get_attribute("data-version") or 0)
        answered = time.perf_counter()
        page.keyboard.press("s" if SimulatedAnswerer(truth).kind(a, b) == "must" else "d")
        page.wait_for_function(_REFINED, arg=before, polling=50)
        waits.append(time.perf_counter() - answered)
    report(f"{name}: answer to redrawn map", spread(waits, "s", 1))
    _report_stages(page, count)
    report(f"{name}: key to next pair", spread(page.evaluate("waits.keydown"), "ms", 0))
    if (acc := page.locator("[data-score=acc] strong")).count():
        report(f"{name}: ACC", acc.inner_text())


def _report_stages(page: Page, runs: int) -> None:
    for stage, milliseconds in page.evaluate("stages").items():
        report(f"    {stage}", f"{milliseconds / 1000 / runs:.2f} s")


def _wait_for(page: Page, selector: str) -> None:
    page.wait_for_function("found => document.querySelector(found)", arg=selector, polling=50)
