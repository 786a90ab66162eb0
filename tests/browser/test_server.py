import json
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.server import Server

from ..child_processes.sitecustomize import OUTSIDE_CALLS, WITHOUT_WORKER

CHECKOUT = Path(__file__).parents[2]
PATHS = ["/", "/_stcore/health", "/web/mount.js", "/api/layout?project={}"]
WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def listening_on(server):
    connections = server.process.net_connections()
    return {each.laddr.ip for each in connections if each.status == psutil.CONN_LISTEN}


def sync(server, workspace, actions, headers=None):
    body = json.dumps({"actions": actions})
    return server.request(f"/api/sync?project={workspace.name}", headers or {}, body)


@pytest.mark.parametrize(
    "foreign",
    [
        {"Host": "example.invalid"},
        {"Host": "localhost.example.invalid"},
        {"Origin": "http://example.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"X-Forwarded-For": "127.0.0.1"},
        {"X-Real-IP": "127.0.0.1"},
    ],
)
def test_foreign_host_or_origin_is_refused_on_every_route(server, workspace, foreign):
    for path in (path.format(workspace.name) for path in PATHS):
        assert server.request(path, {"Origin": server.url})[0] == 200
        assert server.request(path, foreign)[0] == 403
    assert server.request("/_stcore/stream", WEBSOCKET)[0] == 101
    assert server.request("/_stcore/stream", WEBSOCKET | foreign)[0] == 403
    answer = {"type": "answer", "key": "1", "a": 0, "b": 1, "kind": "must"}
    assert sync(server, workspace, [answer], foreign)[0] == 403
    assert workspace.project.answers().empty


def test_server_listens_on_loopback_only(server):
    assert listening_on(server) == {"127.0.0.1"}


def test_pair_out_of_range_is_refused_and_blocks_no_later_answer(server, workspace):
    answers = [{"type": "answer", "key": str(b), "a": 0, "b": b, "kind": "must"} for b in (120, 3)]
    reply = json.loads(sync(server, workspace, answers)[1])
    assert reply["acknowledged"] == ["120", "3"]
    assert "120, which is out of range" in reply["refusals"][0]
    assert [*workspace.project.answers()["b"]] == [3]


def test_bad_request_gets_a_message(server, workspace):
    for status, reply, _ in [
        sync(server, workspace, [{"type": "undo"}]),
        server.request(f"/api/sync?project={workspace.name}", body="{"),
        server.request(f"/api/items?project={workspace.name}&rows=one"),
        server.request(f"/api/layout?project=../{server.home.name}/{workspace.name}"),
    ]:
        assert status == 400
        assert json.loads(reply)["error"]


def test_busy_port_is_explained(server):
    result = subprocess.run([*server.command, "--no-browser"], capture_output=True, text=True)
    assert result.returncode == 2
    assert f"Cannot listen on port {server.port}" in result.stderr


def start_with_browser(server, wait_for):
    """Returns what the browser was given on its command line."""
    opener, opened = server.home / "opener", server.home / "opened"
    opener.write_text(f'#!/bin/sh\necho "$@" > {opened}\n')
    opener.chmod(0o755)
    server.start(server.command, {"BROWSER": str(opener)})
    return wait_for(lambda: opened.exists() and opened.read_text().strip())


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it opens the link")
def test_command_opens_the_browser_and_takes_its_worker_along(tmp_path, wait_for):
    server = Server(tmp_path)
    try:
        assert start_with_browser(server, wait_for) == server.url
        worker = server.worker()
    finally:
        server.stop()
    assert not worker.is_running()


@pytest.mark.parametrize("by_streamlit", [False, True])
def test_a_server_on_every_address_asks_no_outside_host_for_its_own(tmp_path, by_streamlit):
    token, called = "a-token-for-the-tests", tmp_path / "called"
    env = {"LINKWISE_TOKEN": token, "LINKWISE_HOME": str(tmp_path), OUTSIDE_CALLS: str(called)}
    server = Server(tmp_path, "--listen=0.0.0.0", env=env | {WITHOUT_WORKER: "1"})
    command = [sys.executable, "-m", "streamlit", "run", str(CHECKOUT / "app.py")]
    command += ["--server.address=0.0.0.0", f"--server.port={server.port}"]
    try:
        server.start(command if by_streamlit else None)
        signed_in = WEBSOCKET | server.sign_in(name="simulated", token=token)
        for host, origin, status in [
            ("team.invalid", "team.invalid", 101),
            ("team.invalid", "other.invalid", 403),
            ("team.invalid/x", "team.invalid/x", 403),
        ]:
            headers = signed_in | {"Host": host, "Origin": f"http://{origin}"}
            assert server.request("/_stcore/stream", headers).status == status
    finally:
        server.stop()
    assert f"Open Linkwise at {server.url}" in server.printed
    assert not called.exists()


def test_streamlit_runs_a_checkout_of_any_name(browser, tmp_path):
    copy = tmp_path / "some-copy"
    for name in ("core", "pages", ".streamlit"):
        shutil.copytree(CHECKOUT / name, copy / name)
    for name in ("__init__.py", "app.py"):
        shutil.copy(CHECKOUT / name, copy)
    (copy / "pages" / "web" / "copied.txt").touch()
    server = Server(tmp_path)
    command = [sys.executable, "-m", "streamlit", "run", str(copy / "app.py")]
    try:
        server.start([*command, f"--server.port={server.port}"], {"LINKWISE_HOME": str(tmp_path)})
        assert server.request("/web/copied.txt")[0] == 200
        assert listening_on(server) == {"127.0.0.1"}
        assert f"{server.url}/enter?key=" in server.printed
        with browser.new_page() as page:
            page.goto(server.url + server.link)
            expect(page.get_by_text("None yet. Try the digits")).to_be_visible()
    finally:
        server.stop()
