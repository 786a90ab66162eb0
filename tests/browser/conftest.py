import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from uuid import uuid4

import pytest
from playwright.sync_api import Browser, expect, sync_playwright

from benchmarks.server import PATIENCE_SECONDS, Server
from linkwise.core.hosting.workspace import Workspace

from .screen import Screen

# The headless build comes first, as it needs far less of the processor.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "chrome")


@pytest.fixture(scope="package")
def browser() -> Iterator[Browser]:
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        if path is None and not Path(playwright.chromium.executable_path).exists():
            missing = pytest.fail if os.environ.get("CI") else pytest.skip
            missing("needs Chromium: put it on PATH, or run `playwright install chromium`")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="package")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    with Server(tmp_path_factory.mktemp("home")) as server:
        yield server


@pytest.fixture
def new_screen(browser: Browser) -> Iterator[Callable[..., Screen]]:
    """A new browser. The test fails if a script crashes, or if the page calls another server."""
    contexts, faults = [], []

    def open_one(server: Server, *others: str) -> Screen:
        def note_address(address: str) -> None:
            if not address.startswith(
                (server.url, server.url.replace("http", "ws"), "blob:", *others)
            ):
                faults.append(address)

        contexts.append(context := browser.new_context(viewport={"width": 1366, "height": 680}))
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda request: note_address(request.url))
        page.on("websocket", lambda socket: note_address(socket.url))
        # The server's policy stops a request before it is made, and only the console tells.
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        return Screen(page, server.url)

    yield open_one
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def screen(new_screen: Callable[..., Screen], server: Server) -> Screen:
    return new_screen(server)


@pytest.fixture
def workspace(server: Server, refined_once: Path) -> Workspace:
    """The blobs at version 1, in the app. They are refined only on request."""
    workspace = Workspace(shutil.copytree(refined_once, server.home / f"blobs-{uuid4().hex[:6]}"))
    workspace.jobs.auto_refine = False
    return workspace
