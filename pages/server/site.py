"""The whole app, in the parts that `st.App` takes, and serving it for the `linkwise` command."""

import asyncio
import gc
import os
import socket
import sys
import threading
import tomllib
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st
from starlette.middleware import Middleware
from streamlit.web.bootstrap import load_config_options

from ...core.errors import LinkwiseError
from ...core.files import remove_old_drafts
from ...core.grouping.posterior import load_sampler
from ...core.hosting.home import Trash, prepare_home
from ...core.hosting.options import Hosting
from ...core.hosting.workspaces import Workspaces
from ...core.jobs import umap_compiler
from ...core.jobs.processes import Supervisor
from ...core.map import umap_layout
from ..widgets.session import remember_visitor
from ..widgets.text import show_problem
from . import navigation
from .guard import SIGNED_OUT, Guard
from .owner import OwnerSignIn
from .routes import Api, asset_routes
from .sign_in import GuestSignIn, SignIn, TokenSignIn
from .way_in import showing_the_way_in

_TIDYING_SECONDS = 30
_CONFIG_FILE = Path(__file__).parents[2] / ".streamlit" / "config.toml"


class Site:
    def __init__(self, hosting: Hosting, open_browser: bool = False) -> None:
        prepare_home(hosting.home)
        self._open_browser = open_browser
        self._hosting, self._sign_in = hosting, _sign_in_for(hosting)
        self._workspaces = workspaces = Workspaces(hosting)
        self._supervisor = Supervisor(workspaces.home)
        self.routes = [
            *self._sign_in.routes(),
            *Api(workspaces, self._supervisor).routes(),
            *asset_routes(),
        ]
        self.middleware = [Middleware(Guard, self._sign_in)]

    def show(self) -> None:
        if (admission := self._sign_in.admission(st.context.cookies)) is None:
            show_problem(SIGNED_OUT)
            return
        remember_visitor(admission.visitor)
        navigation.show(self._workspaces)

    @asynccontextmanager
    async def lifespan(self, _app: st.App) -> AsyncIterator[None]:
        self._hosting.check_address(st.get_option("server.address"))
        self._supervisor.start()
        gc.freeze()  # Streamlit collects after each run, and would walk through all the imports
        # Saving an answer gives up the GIL at each SQLite call, and by default waits 5 ms each time
        # for a thread that is choosing questions.
        sys.setswitchinterval(0.0001)
        threading.Thread(target=_compile, daemon=True).start()
        tidying = asyncio.create_task(self._keep_tidy())
        try:
            with showing_the_way_in(self._sign_in, self._open_browser):
                yield
        finally:
            tidying.cancel()
            await asyncio.to_thread(self._workspaces.assistants.close)
            self._supervisor.stop()
            umap_compiler.stop()

    async def _keep_tidy(self) -> NoReturn:
        home, demo = self._workspaces.home, self._workspaces.public_demo
        await asyncio.to_thread(remove_old_drafts, home)
        while True:
            await asyncio.to_thread((demo or Trash(home)).remove_expired)
            await asyncio.to_thread(self._sign_in.remove_expired)
            await asyncio.sleep(_TIDYING_SECONDS)


def _compile() -> None:
    """On a new install in another process, or compiling would hold up the first pages."""
    if umap_layout.is_compiled():
        load_sampler()
    else:
        umap_compiler.start()


def _sign_in_for(hosting: Hosting) -> SignIn:
    if hosting.users:
        from .oidc import OidcSignIn  # a change inside Streamlit must not stop the others

        return OidcSignIn(hosting)
    if hosting.token:
        return TokenSignIn(hosting, hosting.token)
    return GuestSignIn(hosting) if hosting.public_demo else OwnerSignIn(hosting)


def serve(hosting: Hosting, address: str, port: int, open_browser: bool) -> None:
    """Serve until interrupted."""
    # Streamlit looks for its configuration beside the command, not in an installed package.
    options = dict(_flattened(tomllib.loads(_CONFIG_FILE.read_text("utf-8"))))
    options |= {"server.address": address, "server.port": port}
    load_config_options(options)  # the OIDC sign-in reads them before the server starts
    _check_free(address, port)
    site = Site(hosting, open_browser)
    app = st.App(site.show, routes=site.routes, middleware=site.middleware, lifespan=site.lifespan)
    app.run(config=options)


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _check_free(address: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        socket.create_server((address, port), family=family).close()
    except (OSError, OverflowError) as error:
        reason = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise LinkwiseError(
            f"Cannot listen on port {port} of {address}: {reason}. See --port and --listen."
        ) from error
