"""The README's first steps, on an installed copy: start `linkwise`, and refine the digits.

On a new install, it also waits until UMAP has taken over from the stand-in.
.ci/run does this between `pip install .` and the tests.
"""

import shutil
import sysconfig
from importlib.metadata import Distribution
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect, sync_playwright

from .server import Server

_PATIENCE_MS = 300_000  # only turns a hang into a failure


def refine_digits(server: Server) -> None:
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell")
        )
        page = browser.new_page()
        page.set_default_timeout(_PATIENCE_MS)
        page.goto(server.url)
        page.get_by_role("button", name="Try the digits").click()
        expect(page.locator(".lw-map")).to_have_attribute("data-version", "1")
        page.get_by_role("button", name="Next suggested pair").click()
        page.get_by_role("button", name="Same group").click()
        expect(page.locator(".lw-map")).to_have_attribute("data-version", "2")
        expect(page.locator(".lw-map:not([data-stand-in])")).to_be_visible()


def files_left_in_package() -> list[Path]:
    """Those that an uninstall would not remove. They would hide an editable install."""
    packages = Path(sysconfig.get_path("purelib"))
    (installed,) = Distribution.discover(name="linkwise", path=[str(packages)])
    recorded = {packages / each for each in installed.files or []}
    found = (each for each in (packages / "linkwise").rglob("*") if each.is_file())
    return [each for each in found if each not in recorded and each.suffix != ".pyc"]


def main() -> None:
    with TemporaryDirectory() as home:
        server = Server(Path(home))
        try:
            server.start(["linkwise", f"--home={home}", f"--port={server.port}", "--no-browser"])
            refine_digits(server)
        finally:
            server.stop()
    if left := files_left_in_package():
        raise SystemExit(f"The app wrote into its own package: {', '.join(map(str, left))}")


if __name__ == "__main__":
    main()
