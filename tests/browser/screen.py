"""Works the app in a browser as a person would, with the mouse and the keys."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Locator, Page, Route, expect
from playwright.sync_api import TimeoutError as BrowserTimeout
from scipy.spatial import KDTree

_SECTIONS = dict.fromkeys(["Progress", "Answers", "History", "Team", "Experiments"], "Quality")
_SECTIONS["New rows"] = "Inbox"

# Where each row is drawn, in pixels of the window. A dialog's map covers the screen's.
_PLACES = """() => {
  const plot = [...document.querySelectorAll(".lw-plot")].at(-1);
  const { left, top, width, height } = plot.getBoundingClientRect();
  const { layout: { x, y }, traces, view: [x0, x1, y0, y1] } = plot.shown;
  return traces.flatMap(({ rows }) => rows).map((row) =>
    [row, left + width * (x[row] - x0) / (x1 - x0), top + height * (y1 - y[row]) / (y1 - y0)]);
}"""
_PIXEL = """(plot, [x, y]) => {
  const { left, top } = plot.getBoundingClientRect();
  return [...plot.getContext("2d").getImageData(x - left, y - top, 1, 1).data.slice(0, 3)];
}"""

_TICK_ONE_KEY = """try { localStorage["linkwise/browser/one-key"] = true; } catch {}"""
_REMEMBER_KINDS = """async ([project, kinds]) => {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: "{}" };
  const { state } = await (await fetch(`/api/sync?project=${project}`, request)).json();
  localStorage.setItem(`linkwise/${state.identity}/ask`, JSON.stringify(kinds));
}"""

_WATCH_FOR_RERUN = """() => {
  const state = "data-test-script-state";
  window.hasRerun = false;
  new MutationObserver(() => (window.hasRerun = true))
    .observe(document.querySelector(`[${state}]`), { attributeFilter: [state] });
}"""


class Screen:
    def __init__(self, page: Page, url: str) -> None:
        self.page = page
        self.url = url
        self.map = page.locator(".lw-map")
        self.pair = page.locator(".lw-pair")
        self.chooser = page.locator(".lw-chooser:visible")
        self.job = page.locator(".lw-job")
        self.receipt = page.locator(".lw-receipt")
        self.banner = page.locator(".lw-banner")
        self.problem = page.locator(".lw-problem")
        self.note = page.locator(".lw-note")

    def open(self, project: str, path: str = "", one_key: bool = True) -> None:
        if one_key:
            self.page.add_init_script(_TICK_ONE_KEY)
        self.page.goto(f"{self.url}/{path}?project={quote(project)}")
        self.wait_for_umap()

    def review(self, project: str, kinds: str, one_key: bool = True) -> None:
        """Opens Review as someone who last kept it to "Pairs" or to "Rows"."""
        if one_key:
            self.page.add_init_script(_TICK_ONE_KEY)
        self.page.goto(f"{self.url}/web/logo.svg")
        self.page.evaluate(_REMEMBER_KINDS, [quote(project), kinds.lower()])
        self.page.goto(f"{self.url}/review?project={quote(project)}")

    def ask_about(self, kinds: str) -> None:
        self.page.get_by_role("group", name="Ask about").get_by_role("button", name=kinds).click()

    def cut_off(self, handle: Callable[[Route], None] = lambda route: route.abort()) -> None:
        """From the server. The browser takes up a new route only some time after it is set."""
        self.page.route("**/api/sync*", handle)
        expect(self.banner).to_contain_text("does not answer")

    def wait_for_umap(self) -> None:
        expect(self.map).to_have_attribute("data-stage", "umap")

    def wait_for_version(self, number: int) -> None:
        expect(self.map).to_have_attribute("data-version", str(number))

    def wait_until_saved(self) -> None:
        expect(self.receipt).to_have_attribute("data-tone", "saved")

    def upload(self, file: Path | list[Path]) -> None:
        self.page.goto(self.url)
        self.page.locator("input[type=file]").set_input_files(file)

    def go_to(self, screen: str) -> None:
        link = partial(self.page.get_by_role, "link", exact=True)
        if (section := _SECTIONS.get(screen)) and not link(name=screen).count():
            link(name=section).click()
        link(name=screen).click()

    def type_in(self, label: str, text: object) -> None:
        box = self.page.get_by_role("textbox", name=label).first
        box.fill(str(text))
        box.press("Enter")

    def settle(self) -> None:
        """Waits until Streamlit has redrawn the page after the last action."""
        # In the page's own time, so that its shorter timers have fired.
        self.page.evaluate("new Promise((done) => setTimeout(done, 300))")
        expect(self.page.locator("[data-test-script-state=notRunning]")).to_be_attached()

    def edit_cell(self, row: int, left: int) -> None:
        """Opens the editor of a cell in the page's first table, which is drawn on a canvas."""
        grid = self.page.get_by_test_id("stDataFrame").first
        # Behind the canvas, the table lists the cells that it has drawn.
        cells = grid.locator(f"tr[aria-rowindex='{row + 2}'] td")
        chosen = cells.and_(self.page.locator("[aria-selected=true]"))
        expect(cells.first).to_be_attached()
        self.settle()
        click = partial(
            grid.locator(".dvn-scroller").click, position={"x": left, "y": 49 + 28 * row}, delay=50
        )
        for _ in range(20):  # a click may only close a list, or end the typing in a field
            if chosen.count():
                break
            click()
            self.settle()
        click()  # only once: the editor loads late, and would be in the way of another click
        expect(self.page.locator(".gdg-clip-region")).to_be_attached()

    def choose_role(self, column: int, role: str) -> None:
        self.edit_cell(column, 220)
        self.page.evaluate(_WATCH_FOR_RERUN)
        self.page.locator("#portal").get_by_text(role, exact=True).last.click()
        self.page.wait_for_function("window.hasRerun")  # the table waits before it sends an edit
        self.settle()

    def download(self, action: str, folder: Path) -> Path:
        self.settle()
        card = self.page.locator("[class*=st-key-card-]", has=self.button(action)).element_handle()
        self.button(action).click()
        with self.page.expect_download() as arrival:
            card.wait_for_selector(".lw-file-link:visible").click()
        arrival.value.save_as(path := folder / arrival.value.suggested_filename)
        return path

    def choose(self, label: str, option: str) -> None:
        """A scroll or a late rerun closes the list, and a person would then open it again."""
        box = self.page.get_by_role("combobox", name=label).last
        box.evaluate("(box) => box.scrollIntoView({ block: 'center' })")
        for _ in range(20):
            self.page.evaluate("document.activeElement.blur()")  # sends what was typed last
            self.settle()
            box.click()
            with suppress(BrowserTimeout):
                self.page.get_by_role("option", name=option, exact=True).click(timeout=3000)
                return self.settle()
        raise AssertionError(f"{label} never offered {option}")

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name)

    def colour_by(self, what: str) -> None:
        self.page.get_by_label("Colour by").select_option(label=what)

    def lasso(self, rows: Iterable[int]) -> None:
        """Draws a box round these rows, with the lasso switched on."""
        places = self.places()
        across, down = zip(*(places[row] for row in rows), strict=True)
        left, right, top, bottom = min(across) - 6, max(across) + 6, min(down) - 6, max(down) + 6
        self.page.mouse.move(left, top)
        self.page.mouse.down()
        for corner in [(right, top), (right, bottom), (left, bottom)]:
            self.page.mouse.move(*corner, steps=3)
        self.page.mouse.up()

    def score(self, name: str) -> Locator:
        return self.page.locator(f"[data-score={name}] strong")

    def links(self, kind_or_status: str) -> Locator:
        return self.page.locator(f"[data-links={kind_or_status}] b")

    def places(self) -> dict[int, tuple[float, float]]:
        return {row: (x, y) for row, x, y in self.page.evaluate(_PLACES)}

    def rows_by_room(self) -> list[int]:
        """Those furthest from any other point come first, since a click is sure to hit them."""
        rows, points = zip(*self.places().items(), strict=True)
        return [rows[at] for at in (-KDTree(points).query(points, [2])[0][:, 0]).argsort()]

    def click_rows(self, *rows: int) -> None:
        places = self.places()
        for row in rows:
            self.page.mouse.click(*places[row])

    def answer(self, a: int, b: int, key: str) -> None:
        self.click_rows(a, b)
        self.page.keyboard.press(key)

    def shown_pair(self) -> tuple[int, ...]:
        expect(self.button("Same group")).to_be_enabled()
        return tuple(map(int, (self.pair.get_attribute("data-rows") or "").split(",")))

    def shown_row(self) -> int:
        """The row whose group is asked for, once its likeliest groups are there."""
        expect(self.chooser).to_have_attribute("data-ready", "true")
        return int(self.chooser.get_attribute("data-rows") or "")

    def offered(self) -> list[int]:
        expect(self.chooser).to_have_attribute("data-ready", "true")
        options = self.chooser.locator(".lw-option")
        return options.evaluate_all("(all) => all.map((each) => Number(each.dataset.cluster))")

    def refine(self, version: int) -> None:
        self.wait_until_saved()
        self.button("Refine now").click()
        expect(self.job).to_contain_text(f"Version {version} ")

    def view(self) -> list[float]:
        """The ends of both axes."""
        return list(self.page.locator(".lw-plot").evaluate("(plot) => plot.shown.view"))

    def colour_of(self, row: int) -> list[int]:
        """Of the pixel where the row should be."""
        return list(self.page.locator(".lw-plot").evaluate(_PIXEL, self.places()[row]))
