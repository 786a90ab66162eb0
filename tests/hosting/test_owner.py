"""Telling the account that runs the server from the others. No test here needs a second account."""

import asyncio
import os
import socket
import sys
from urllib.parse import urlsplit

import pytest
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.routing import Route

from linkwise.core.hosting import peers
from linkwise.core.hosting.options import Hosting
from linkwise.pages.server.guard import Guard
from linkwise.pages.server.owner import OwnerSignIn

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells the account")


def listener(host):
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, 0), family=family)
    except OSError:
        pytest.skip(f"this machine lacks {host}")


@pytest.mark.parametrize(
    ("host", "dialled"),
    [
        ("127.0.0.1", "127.0.0.1"),
        ("127.0.0.2", "127.0.0.2"),
        ("::1", "::1"),
        ("127.0.0.1", "::ffff:127.0.0.1"),
    ],
)
def test_the_system_tells_whose_a_connection_is_only_while_it_is_open(host, dialled):
    listener("::1" if ":" in dialled else host).close()
    with listener(host) as listening:
        server = listening.getsockname()[:2]
        with socket.create_connection((dialled, server[1])):
            accepted, client = listening.accept()
            assert peers.peer_account(client[:2], server) == os.geteuid()
        with accepted:
            assert peers.peer_account(client[:2], server) is None
        assert peers.peer_account(server, (host, 1)) is None  # a listener is no connection


class App:
    """The guard and the sign-in before one page, with the account of each request made up."""

    def __init__(self, home, monkeypatch):
        self._monkeypatch, sign_in = monkeypatch, OwnerSignIn(Hosting(home))
        routes = [*sign_in.routes(), Route("/", lambda _: Response())]
        self._app = Starlette(routes=routes, middleware=[Middleware(Guard, sign_in)])
        self.link = sign_in.link("")

    def get(self, address, account, cookie="", host="127.0.0.1:8501"):
        self._monkeypatch.setattr(peers, "peer_account", lambda *_: account)
        address, sent = urlsplit(address), []
        scope = {"type": "http", "method": "GET", "scheme": "http", "path": address.path}
        scope |= {"client": ("127.0.0.1", 40000), "server": ("127.0.0.1", 8501)}
        scope["headers"] = Headers({"host": host, "cookie": cookie}).raw
        scope["query_string"] = address.query.encode()

        async def send(message):
            sent.append(message)

        asyncio.run(self._app(scope, None, send))
        return sent[0]["status"], Headers(raw=sent[0]["headers"])

    def status(self, account, cookie="", **more):
        return self.get("/", account, cookie, **more)[0]

    def follow(self, link, account, **more):
        status, headers = self.get(link, account, **more)
        assert (status, headers["location"]) == (303, "/")
        return headers.get("set-cookie", "").partition(";")[0]


@pytest.fixture
def start(tmp_path, monkeypatch):
    return lambda: App(tmp_path, monkeypatch)


def test_only_the_owner_gets_in_at_the_bare_address_and_needs_no_cookie(start):
    app, owner = start(), os.geteuid()
    assert [app.status(each) for each in (owner, owner + 1, None)] == [200, 401, 401]
    assert app.get("/login", owner + 1)[0] == 401
    assert app.follow(app.link, owner) == ""


@pytest.mark.parametrize("key", ["", "wrong", "%C3%A9"])
def test_a_wrong_link_gives_no_cookie(start, key):
    assert start().follow(f"/enter?key={key}", None) == ""


def test_the_links_cookie_serves_only_the_account_that_got_it(start):
    app, other = start(), os.geteuid() + 1
    cookie = app.follow(app.link, other)
    assert [app.status(each, cookie) for each in (other, other + 1, None)] == [200, 401, 401]


def test_the_cookie_outlasts_a_restart_and_the_link_does_not(start, tmp_path):
    first = start()
    cookie = first.follow(first.link, None)
    second = start()
    assert second.status(None, cookie) == 200
    assert second.follow(first.link, None) == ""
    (tmp_path / ".signed-in").chmod(0o777)
    assert start().status(None, cookie) == 401


def test_servers_on_two_ports_keep_a_cookie_each(start):
    app, hosts = start(), ["localhost:8501", "localhost:9000", "[::1]", "localhost:99999"]
    jar = dict(app.follow(app.link, None, host=each).split("=") for each in hosts)
    cookies = "; ".join(f"{name}={value}" for name, value in jar.items())
    assert [app.status(None, cookies, host=each) for each in hosts] == [200] * 4
    assert {"linkwise-owner-8501", "linkwise-owner-9000"} <= jar.keys()
