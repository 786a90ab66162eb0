"""Works the app in a browser as a person would, with the mouse and the keys."""

from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Locator, Page, expect

_COMPILING_MS = 400_000  # what umap-learn may need on a new install

# Where Plotly itself has drawn each row, in pixels of the window.
_PLACES = """() => {
  const plot = document.querySelector(".lw-plot");
  const { left, top } = plot.getBoundingClientRect();
  const { xaxis, yaxis } = plot._fullLayout;
  return plot.data.flatMap(({ customdata, x, y }) =>
    customdata.map((row, i) => [row, left + xaxis.l2p(x[i]), top + yaxis.l2p(y[i])]));
}"""


class Screen:
    def __init__(self, page: Page, url: str) -> None:
        self.page = page
        self.url = url
        self.map = page.locator(".lw-map")
        self.pair = page.locator(".lw-pair")
        self.job = page.locator(".lw-job")
        self.receipt = page.locator(".lw-receipt")
        self.banner = page.locator(".lw-banner")
        self.problem = page.locator(".lw-problem")

    def open(self, project: str, path: str = "") -> None:
        self.page.goto(f"{self.url}/{path}?project={quote(project)}")
        self.wait_for_umap()

    def wait_for_umap(self) -> None:
        expect(self.map).to_have_attribute("data-stage", "umap", timeout=_COMPILING_MS)

    def wait_for_version(self, number: int) -> None:
        expect(self.map).to_have_attribute("data-version", str(number))

    def wait_until_saved(self) -> None:
        expect(self.receipt).to_have_attribute("data-tone", "saved")

    def upload(self, file: Path) -> None:
        self.page.goto(self.url)
        self.page.locator("input[type=file]").set_input_files(file)

    def choose(self, label: str, option: str) -> None:
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name)

    def score(self, name: str) -> Locator:
        return self.page.locator(f"[data-score={name}] strong")

    def links(self, kind_or_status: str) -> Locator:
        return self.page.locator(f"[data-links={kind_or_status}] b")

    def places(self) -> dict[int, tuple[float, float]]:
        return {row: (x, y) for row, x, y in self.page.evaluate(_PLACES)}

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

    def view(self) -> list[float]:
        """The ends of both axes."""
        ranges = "({ layout }) => [...layout.xaxis.range, ...layout.yaxis.range]"
        return list(self.page.locator(".lw-plot").evaluate(ranges))
