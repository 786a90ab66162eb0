"""The app without a login is for the account that runs it."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.server import Reply, Server

from ..child_processes.sitecustomize import WITHOUT_ACCOUNTS, WITHOUT_WORKER
from .test_access import answer_one, assert_shut
from .test_server import WEBSOCKET, start_with_browser

# It changes its account only after the imports, since the other may not read Python's own files.
CLIENT = """
import encodings.idna, http.client, json, os, sys
os.setuid(int(sys.argv[2]))
for line in sys.stdin:
    connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
    connection.request(*json.loads(line))
    reply = connection.getresponse()
    print(json.dumps([reply.status, "", {"set-cookie": reply.headers["set-cookie"]}]), flush=True)
    connection.close()
"""


class Account:
    """Makes requests as `Server` does, from a process under another user id."""

    def __init__(self, process):
        self._process = process

    def request(self, path, headers={}, body=None, method=None):  # noqa: B006
        given = [method or ("GET" if body is None else "POST"), path, body, headers]
        print(json.dumps(given), file=self._process.stdin, flush=True)
        return Reply(*json.loads(self._process.stdout.readline()))


@contextmanager
def account(user_id, server):
    command = [sys.executable, "-c", CLIENT, str(server.port), str(user_id)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as it:
        yield Account(it)


@pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="only root can act as another account"
)
def test_another_account_gets_in_only_by_the_link(server):
    with account(60001, server) as other, account(60002, server) as third:
        assert_shut(other)
        assert_shut(other, {"Cookie": f"linkwise-name=x; linkwise-owner-{server.port}=x"})
        assert other.request("/login", body="name=x").status == 401
        assert other.request("/", {"X-Forwarded-For": "127.0.0.1:1"}).status == 403
        assert other.request("/enter?key=wrong").headers["set-cookie"] is None

        cookie = {"Cookie": other.request(server.link).headers["set-cookie"].partition(";")[0]}
        assert other.request("/", cookie).status == 200
        assert other.request("/_stcore/stream", WEBSOCKET | cookie).status == 101
        assert_shut(third, cookie)


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in browser is a shell script")
def test_where_the_system_cannot_tell_the_command_opens_the_link(
    new_screen, refined_folder, wait_for
):
    server = Server(refined_folder.parent, env={WITHOUT_ACCOUNTS: "1", WITHOUT_WORKER: "1"})
    try:
        opened = start_with_browser(server, wait_for)
        server.owners_cookie = None
        assert_shut(server)
        assert server.link.partition("=")[2] not in opened
        private = Path(urlsplit(opened).path).parent
        assert private.stat().st_mode & 0o077 == 0

        screen = new_screen(server, opened)
        screen.page.goto(server.url)
        expect(screen.page.get_by_role("status")).to_contain_text("open the link")
        screen.page.goto(opened, wait_until="commit")
        expect(screen.button("Open")).to_be_visible()
        assert "key" not in screen.page.url
        screen.button("Open").click()
        expect(screen.button("Next suggested pair")).to_be_enabled()

        server.stop()
        assert not private.exists()
        server.start()
        answer_one(screen)  # the open tab goes on
    finally:
        server.stop()
