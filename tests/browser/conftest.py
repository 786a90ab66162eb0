import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from uuid import uuid4

import pytest
from playwright.sync_api import Browser, BrowserContext, expect, sync_playwright

from benchmarks.server import PATIENCE_SECONDS, Server
from linkwise.core.hosting.home import list_projects
from linkwise.core.hosting.workspace import Workspace

from .screen import Screen

# The headless build comes first, as it needs far less of the processor.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "chrome")
# Fewer processes and compilers, since no page here lives long enough to gain from them.
FRUGAL = ["--js-flags=--no-maglev --no-turbofan", "--enable-features=NetworkServiceInProcess2"]


@pytest.fixture(scope="package")
def browser() -> Iterator[Browser]:
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        if path is None and not Path(playwright.chromium.executable_path).exists():
            missing = pytest.fail if os.environ.get("CI") else pytest.skip
            missing("needs Chromium: put it on PATH, or run `playwright install chromium`")
        yield playwright.chromium.launch(executable_path=path, args=FRUGAL)


@pytest.fixture(scope="package")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    with Server(tmp_path_factory.mktemp("home")) as server:
        yield server


def follow_link(context: BrowserContext, server: Server) -> None:
    """Where the system cannot tell the owner."""
    if server.owners_cookie:
        context.request.get(f"{server.url}{server.link}")


def new_context(browser: Browser) -> BrowserContext:
    context = browser.new_context(viewport={"width": 1366, "height": 680})
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    return context


@pytest.fixture(scope="package")
def cached_context(browser: Browser) -> BrowserContext:
    """Tests share it for its cache, which halves the work of loading a page."""
    return new_context(browser)


@pytest.fixture
def new_screen(browser: Browser) -> Iterator[Callable[..., Screen]]:
    """A new browser. The test fails if a script crashes, or if the page calls another server."""
    contexts, faults = [], []

    def open_one(server: Server, *others: str, context: BrowserContext | None = None) -> Screen:
        def note_address(address: str) -> None:
            if not address.startswith(
                (server.url, server.url.replace("http", "ws"), "blob:", *others)
            ):
                faults.append(address)

        if context is None:
            contexts.append(context := new_context(browser))
        follow_link(context, server)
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
def screen(
    new_screen: Callable[..., Screen], server: Server, cached_context: BrowserContext
) -> Iterator[Screen]:
    screen = new_screen(server, context=cached_context)
    stored = {"origin": server.url, "storageTypes": "cookies,local_storage"}
    cached_context.new_cdp_session(screen.page).send("Storage.clearDataForOrigin", stored)
    follow_link(cached_context, server)
    yield screen
    for page in cached_context.pages:
        page.close()
    # Or the list of projects would grow, and the worker would go on refining them.
    for name in list_projects(server.home):
        (server.home / name).rename(server.home / f".{uuid4().hex}")


@pytest.fixture
def workspace(server: Server, refined_once: Path) -> Workspace:
    """The blobs at version 1, in the app. They are refined only on request."""
    workspace = Workspace(shutil.copytree(refined_once, server.home / f"blobs-{uuid4().hex[:6]}"))
    workspace.jobs.auto_refine = False
    return workspace
