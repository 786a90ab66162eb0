import shutil
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

import pytest
from playwright.sync_api import Browser, expect, sync_playwright

from linkwise.core.workspace import Workspace

from .screen import Screen
from .server import PATIENCE_SECONDS, Server


@pytest.fixture(scope="package")
def browser() -> Iterator[Browser]:
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        if path is None and not Path(playwright.chromium.executable_path).exists():
            pytest.skip("needs Chromium: put it on PATH, or run `playwright install chromium`")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="package")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    server = Server(tmp_path_factory.mktemp("home"))
    server.start()
    yield server
    server.stop()


@pytest.fixture
def screen(browser: Browser, server: Server) -> Iterator[Screen]:
    """A new tab. The test fails if a script crashes, or if the page calls another server."""
    context = browser.new_context(viewport={"width": 1366, "height": 680})
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    page, crashes, addresses = context.new_page(), [], []
    page.on("pageerror", lambda error: crashes.append(error.stack))
    page.on("request", lambda request: addresses.append(request.url))
    yield Screen(page, server.url)
    context.close()
    assert crashes == []
    assert [each for each in addresses if not each.startswith((server.url, "blob:"))] == []


@pytest.fixture
def workspace(server: Server, refined_once: Path) -> Workspace:
    """The blobs at version 1, in the app. They are refined only on request."""
    workspace = Workspace(shutil.copytree(refined_once, server.home / f"blobs-{uuid4().hex[:6]}"))
    workspace.auto_refine = False
    return workspace
