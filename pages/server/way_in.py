"""Tells whoever started the server where it is, and takes their browser there.

Streamlit's own greeting is turned off, because it asks an outside host for this machine's address.
"""

import socket
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from ...core.hosting import peers
from ...core.hosting.options import LOOPBACK
from .owner import OwnerSignIn
from .sign_in import SignIn

_EVERY_ADDRESS = {"0.0.0.0": LOOPBACK, "::": "::1"}
_REDIRECT = '<!doctype html><meta http-equiv="refresh" content="0; url={}"><title>Linkwise</title>'
_WARNING = "Keep it to yourself: whoever has it can read and write your files."


@contextmanager
def showing_the_way_in(sign_in: SignIn, open_browser: bool) -> Iterator[None]:
    """For as long as the server runs. Its socket already listens."""
    listening = st.get_option("server.address") or "0.0.0.0"
    address = _address(_EVERY_ADDRESS.get(listening, listening))
    lines, target = [f"Open Linkwise at {address}"], address
    if listening in _EVERY_ADDRESS:
        lines.append(f"From other machines, try {_address(socket.gethostname())}")
    with ExitStack() as stack:
        if isinstance(sign_in, OwnerSignIn):
            link = sign_in.link(address)
            if peers.tells_accounts():
                lines += ["", f"If it asks for a link, use this one. {_WARNING}", link]
            else:
                lines = [f"Open Linkwise with this link. {_WARNING}", link]
                target = stack.enter_context(_page_that_leads_to(link))
        print("", *lines, "", sep="\n", flush=True)
        if open_browser:
            # A thread, because some browsers do not return.
            threading.Thread(target=webbrowser.open, args=[target], daemon=True).start()
        yield


def _address(host: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    bracketed = f"[{host}]" if ":" in host else host
    return f"{scheme}://{bracketed}:{st.get_option('server.port')}"


@contextmanager
def _page_that_leads_to(link: str) -> Iterator[str]:
    """The link itself would show in the browser's command line, which every account can read."""
    with TemporaryDirectory(prefix="linkwise-") as private:
        page = Path(private, "open.html")
        page.write_text(_REDIRECT.format(escape(link)), "utf-8")
        yield page.as_uri()
