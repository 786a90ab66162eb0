"""How long a person waits in the real app, in Chromium. The answers are simulated."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Page

from linkwise.core.experiments.simulation import SimulatedAnswerer
from linkwise.pages.widgets.component import MODULES

from ..server import PeakMemory, Server
from .figures import record, report, spread

_PAIR = ".lw-pair:not([data-rows=''])"
_THINKING_MS = 2000
_MILESTONES = {
    "something to explore": ".lw-map[data-stage]",
    "first clusters": ".lw-map:is([data-stage=draft], [data-stage=umap])",
    "first question": ".lw-suggestion:enabled",
    "trained version": ".lw-map[data-stage=umap]",
}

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

# From an action to the ends of the frames that first show its colours, and its trained version.
_WATCH_REFINEMENT = """async ([modules, project]) => {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: "{}" };
  const { state } = await (await fetch(`/api/sync?project=${project}`, request)).json();
  const session = (await import(`${modules}/data/session.js`)).Session.of(project, state.identity);
  const map = document.querySelector(".lw-map");
  const before = Number(map.dataset.version);
  const isTrained = () => Number(map.dataset.version) > before;
  const until = (isShown) => new Promise((resolve) => {
    const changes = new MutationObserver(() => {
      if (!isShown()) return;
      changes.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    });
    changes.observe(map, { attributes: true });
  });
  window.session = session;
  const shown = Promise.all([
    new Promise((resolve) => session.on(["act"], () => resolve(performance.now()))),
    until(() => "recoloured" in map.dataset || isTrained()),
    until(isTrained),
  ]).then(([acted, ...times]) => times.map((at) => (at - acted) / 1000));
  const late = new Promise((_, reject) => setTimeout(reject, 60000, "No version came."));
  window.refinement = Promise.race([shown, late]);
}"""

_LINK_ONE_THAT_IS_APART = """(pairs) => {
  const { labels } = session.layout.version;
  const [a, b] = pairs.find(([a, b]) => labels[a] !== labels[b]);
  session.act("answer", { a, b, kind: "must" });
}"""

_ASSIGN = """([row, group]) => session.act("assign", { rows: [row], group })"""

_OPEN_AFTER_NOTES = """() => {
  const looking = setInterval(() => {
    const buttons = [...document.querySelectorAll("button")];
    const opener = buttons.find((each) => each.textContent === "Open the map");
    if (opener) clearInterval(looking);
    opener?.click();
  }, 100);
}"""

_SOME_PLACES = """() => {
  const plot = document.querySelector(".lw-plot");
  const { left, top, width, height } = plot.getBoundingClientRect();
  const { layout: { x, y }, traces, view: [x0, x1, y0, y1] } = plot.shown;
  return traces.flatMap(({ rows }) => rows.slice(0, 1)).map((row) =>
    [left + width * (x[row] - x0) / (x1 - x0), top + height * (y1 - y[row]) / (y1 - y0)]);
}"""


@contextmanager
def running_app(compiled: str | None = None) -> Iterator[tuple[str, Path, PeakMemory]]:
    """`compiled` is a folder for numba's cache."""
    with (
        TemporaryDirectory() as home,
        Server(Path(home), env={"NUMBA_CACHE_DIR": compiled} if compiled else {}) as server,
    ):
        (memory := PeakMemory(server)).start()
        yield server.url, server.home, memory


def time_sample(page: Page, url: str, name: str, button: str = "Try the digits") -> None:
    """On a server that has only just started."""
    page.goto(url)
    page.get_by_role("button", name=button).click()
    _time_milestones(page, f"{name}: click", time.perf_counter())


def time_umap_taking_over(page: Page, name: str) -> None:
    began = time.perf_counter()
    wait_for(page, ".lw-map[data-stage=umap]:not([data-stand-in])")
    record(f"{name}: from then until UMAP takes over", time.perf_counter() - began)


def time_first_map(page: Page, url: str, file: Path, name: str, clusters: int | None) -> None:
    page.goto(f"{url}/projects")
    page.get_by_role("textbox", name="path of a file").fill(str(file))
    began = time.perf_counter()
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Create project").wait_for()
    reading = time.perf_counter() - began
    if clusters:
        page.get_by_role("spinbutton", name="Number of clusters").fill(str(clusters))
        page.keyboard.press("Enter")
    page.wait_for_timeout(2000)
    page.evaluate(_WATCH)
    page.evaluate(_OPEN_AFTER_NOTES)
    page.get_by_role("button", name="Create project").click()
    _time_milestones(page, f"{name}: file", time.perf_counter() - reading)
    _report_stages(page, 1)


def time_opening(page: Page, url: str, project: str, name: str) -> None:
    """Ends on the Map, with the clocks running."""
    waits = []
    for _ in range(3):
        began = time.perf_counter()
        page.goto(f"{url}/?project={project}")
        wait_for(page, ".lw-map[data-stage=umap]")
        waits.append(time.perf_counter() - began)
    report(f"{name}: opening the project", spread(waits, "s", 1))
    page.evaluate(_WATCH)


def time_clicks(page: Page, name: str) -> None:
    page.locator(".lw-suggestion:enabled").wait_for()
    for place in page.evaluate(_SOME_PLACES)[:10]:
        page.mouse.click(*place)
        page.wait_for_timeout(300)
    report(f"{name}: click to highlight", spread(page.evaluate("waits.pointerup"), "ms", 0))


def time_answers(page: Page, truth: np.ndarray, count: int, project: str, name: str) -> None:
    """Right answers, one at a time: to suggested pairs, against the clusters, and about rows."""
    page.get_by_role("link", name="Review").click()
    wait_for(page, ".lw-review-screen .lw-map[data-stage=umap]")
    page.locator("[data-ask=pairs]").click()
    page.evaluate("waits.keydown = []; stages = {}")
    answerer, rng = SimulatedAnswerer(truth), np.random.default_rng(0)

    def answer_suggestion() -> None:
        a, b = map(int, (page.locator(_PAIR).get_attribute("data-rows") or "").split(","))
        page.keyboard.press("s" if answerer.kind(a, b) == "must" else "d")

    def surprise() -> None:
        pairs = rng.integers(len(truth), size=(20_000, 2))
        alike = pairs[truth[pairs[:, 0]] == truth[pairs[:, 1]]]
        page.evaluate(_LINK_ONE_THAT_IS_APART, alike.tolist())

    def assign() -> None:
        row = int(rng.integers(len(truth)))
        page.evaluate(_ASSIGN, [row, f"class {truth[row]}"])

    acts = {"answer": answer_suggestion, "surprising answer": surprise, "assignment": assign}
    for what, act in acts.items():
        waits = []
        for _ in range(count):
            page.wait_for_timeout(_THINKING_MS)
            page.evaluate(_WATCH_REFINEMENT, [MODULES, project])
            act()
            waits.append(page.evaluate("refinement"))
        for shown, each in zip(("colours", "trained version"), np.transpose(waits), strict=True):
            record(f"{name}: {what} to {shown}", *each)
    _report_stages(page, len(acts) * count)
    report(f"{name}: key to next pair", spread(page.evaluate("waits.keydown"), "ms", 0))
    if (acc := page.locator("[data-score=acc] strong")).count():
        report(f"{name}: ACC", acc.inner_text())


def _time_milestones(page: Page, name: str, began: float) -> None:
    for milestone, drawn in _MILESTONES.items():
        wait_for(page, drawn)
        record(f"{name} to {milestone}", time.perf_counter() - began)


def _report_stages(page: Page, runs: int) -> None:
    for stage, milliseconds in page.evaluate("stages").items():
        report(f"    {stage}", f"{milliseconds / 1000 / runs:.2f} s")


def wait_for(page: Page, selector: str) -> None:
    page.wait_for_function("found => document.querySelector(found)", arg=selector, polling=50)
