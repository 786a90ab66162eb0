"""The real app, started as a user starts it."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import psutil

PATIENCE_SECONDS = 60  # only turns a hang into a failure


class Server:
    def __init__(self, home: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port: int = free.getsockname()[1]
        self.home = home
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [sys.executable, "-m", "linkwise", f"--home={home}", f"--port={self.port}"]

    def start(self, command: list[str] | None = None, env: Mapping[str, str] = {}) -> None:
        # Outside the checkout, where Streamlit finds no .streamlit folder.
        self.process = psutil.Popen(
            command or [*self.command, "--no-browser"],
            cwd=self.home,
            env={**os.environ, **env},
            stdin=subprocess.DEVNULL,
        )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(ConnectionError):
                if self.request("/_stcore/health")[0] == 200:
                    return
            time.sleep(0.1)
        raise AssertionError("the server did not start")

    def stop(self) -> None:
        if self.process.poll() is None:
            self.process.terminate()
            self.process.wait(PATIENCE_SECONDS)

    def worker(self) -> psutil.Process:
        return next(each for each in self.process.children() if "core.worker" in each.cmdline())

    def request(
        self, path: str, headers: Mapping[str, str] = {}, body: str | None = None
    ) -> tuple[int, str]:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request("GET" if body is None else "POST", path, body, dict(headers))
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()
