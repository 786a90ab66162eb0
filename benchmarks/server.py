"""The real app, started as a user starts it, and a client that speaks the browser's protocol."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode

import psutil

PATIENCE_SECONDS = 60  # only turns a hang into a failure


class Reply(NamedTuple):
    status: int
    text: str
    headers: HTTPMessage


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


class Server:
    def __init__(self, home: Path, *options: str, env: Mapping[str, str] = {}) -> None:
        self.home, self.env, self.port = home, env, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        place = f"--home={home}", f"--port={self.port}"
        self.command = [sys.executable, "-m", "linkwise", *place, *options]
        self.printed = ""  # as it started
        self.link: str | None = None  # the path of the owner's link, where there is no login
        self.owners_cookie: str | None = None  # where the system cannot tell the owner

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_error: object) -> None:
        self.stop()

    def start(self, command: list[str] | None = None, env: Mapping[str, str] = {}) -> None:
        with TemporaryFile("a+") as output:
            # Outside the checkout, where Streamlit finds no .streamlit folder.
            self.process = psutil.Popen(
                command or [*self.command, "--no-browser"],
                cwd=self.home,
                env={**os.environ, **self.env, **env},
                stdin=subprocess.DEVNULL,
                stdout=output,
            )
            self._wait_until_it_answers()
            output.seek(0)
            self.printed = output.read()
        if found := re.search(r"/enter\S+", self.printed):
            self.link = found[0]
            if cookie := self.request(self.link).headers["set-cookie"]:
                self.owners_cookie = cookie.partition(";")[0]

    def _wait_until_it_answers(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(ConnectionError):
                if self.request("/_stcore/health").status in (200, 401):
                    return
            time.sleep(0.1)
        raise RuntimeError("The app did not start.")

    def stop(self) -> None:
        if self.process.poll() is None:
            self.process.terminate()
            self.process.wait(PATIENCE_SECONDS)

    def worker(self) -> psutil.Process:
        return next(
            each for each in self.process.children() if "core.jobs.worker" in each.cmdline()
        )

    def memory(self) -> int:
        """Resident bytes, summed over the server and all that it has started."""
        total = 0
        for each in (self.process, *self.process.children(recursive=True)):
            with suppress(psutil.Error):
                total += each.memory_info().rss
        return total

    def request(
        self,
        path: str,
        headers: Mapping[str, str] = {},
        body: str | None = None,
        method: str | None = None,
    ) -> Reply:
        sent = dict(headers)
        if self.owners_cookie:
            sent["Cookie"] = f"{self.owners_cookie}; {sent.get('Cookie', '')}"
        with closing(HTTPConnection("127.0.0.1", self.port, PATIENCE_SECONDS)) as connection:
            connection.request(method or ("GET" if body is None else "POST"), path, body, sent)
            response = connection.getresponse()
            return Reply(
                response.status, response.read().decode(errors="replace"), response.headers
            )

    def sign_in(self, **fields: str) -> dict[str, str]:
        """The header that later requests need."""
        cookie = self.request("/login", body=urlencode(fields)).headers["set-cookie"]
        return {"Cookie": cookie.partition(";")[0]}


class Client:
    """One tab on one project."""

    def __init__(self, server: Server, project: str, cookie: Mapping[str, str] = {}) -> None:
        self._server, self._project, self._cookie = server, project, cookie
        self.digest: object = None

    def get(self, route: str, **query: str) -> Any:
        return self._call(route, query, None)

    def sync(self, *actions: Mapping[str, object]) -> Any:
        reply = self._call("sync", {}, json.dumps({"actions": actions, "digest": self.digest}))
        if reply["saved"]:
            self.digest = reply["saved"]["digest"]
        return reply

    def _call(self, route: str, query: Mapping[str, str], body: str | None) -> Any:
        address = f"/api/{route}?{urlencode({'project': self._project, **query})}"
        status, text, _ = self._server.request(address, self._cookie, body)
        if status != 200:
            raise RuntimeError(f"{route} answered {status}: {text}")
        return json.loads(text)


class PeakMemory(threading.Thread):
    def __init__(self, server: Server) -> None:
        super().__init__(daemon=True)
        self._server = server
        self.bytes = 0

    def run(self) -> None:
        with suppress(psutil.NoSuchProcess):
            while True:
                self.bytes = max(self.bytes, self._server.memory())
                time.sleep(0.5)
