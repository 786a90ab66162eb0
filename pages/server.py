"""Serves the app for the `linkwise` command."""

import os
import socket
import threading
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import streamlit as st

from ..core.errors import LinkwiseError
from .site import Site

_CONFIG_FILE = Path(__file__).parents[1] / ".streamlit" / "config.toml"


def serve(home: Path, port: int, open_browser: bool) -> None:
    """Serve the projects in `home` on loopback, until interrupted."""
    # Streamlit looks for its configuration beside the command, not in an installed package.
    options = dict(_flattened(tomllib.loads(_CONFIG_FILE.read_text("utf-8"))))
    address = options["server.address"]
    _check_free(address, port)
    site = Site(home)

    @asynccontextmanager
    async def lifespan(app: st.App) -> AsyncIterator[None]:
        async with site.lifespan(app):
            if open_browser:
                # The socket already listens. A thread, because some browsers do not return.
                url = f"http://{address}:{st.get_option('server.port')}"
                threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
            yield

    app = st.App(site.show, routes=site.routes, middleware=site.middleware, lifespan=lifespan)
    app.run(config=options | {"server.port": port})


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _check_free(address: str, port: int) -> None:
    try:
        socket.create_server((address, port)).close()
    except (OSError, OverflowError) as error:
        reason = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise LinkwiseError(
            f"Cannot listen on port {port}: {reason}. Choose another with --port."
        ) from error
