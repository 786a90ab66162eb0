"""Servers with a login, and the public demo. The OIDC provider runs on loopback."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.server import Client, Server, free_port
from linkwise import Project
from linkwise.core.hosting.public_demo import MOST_ACTIONS
from linkwise.pages.server.guard import SIGNED_OUT

from ..child_processes.sitecustomize import WITHOUT_WORKER
from .test_server import WEBSOCKET

TOKEN = "a-token-for-the-tests"
ALLOWED = "allowed@example.invalid"
ROUTES = ["/", "/export", "/_stcore/health", "/_stcore/host-config", "/media/x", "/static/x"]
ROUTES += ["/web/mount.js", "/plotly/plotly.min.js", "/login/../api/layout", "/no-such-page"]
ROUTES += [f"/api/{name}?project=blobs&rows=0" for name in ("layout", "items", "export", "team")]


def assert_shut(server, headers={}):  # noqa: B006
    for path in ROUTES:
        assert server.request(path, headers).status == 401, path
    assert server.request("/_stcore/stream", WEBSOCKET | headers).status == 403
    assert server.request("/_stcore/upload_file/a/b", headers, "x", "PUT").status == 401
    answer = {"type": "answer", "key": "1", "a": 0, "b": 1, "kind": "must"}
    body = json.dumps({"actions": [answer]})
    assert server.request("/api/sync?project=blobs", headers, body).status == 401


def cookies_of(screen):
    cookies = screen.page.context.cookies()
    return {"Cookie": "; ".join(f"{each['name']}={each['value']}" for each in cookies)}


def answer_one(screen):
    screen.button("Next suggested pair").click()
    screen.button("Same group").click()
    expect(screen.receipt).to_contain_text("Saved: rows")


def sign_out(screen, server, path):
    """With the list of projects open in another tab. Returns the cookies from before."""
    cookies, other_tab = cookies_of(screen), screen.page.context.new_page()
    other_tab.goto(f"{server.url}/projects")
    delete = other_tab.get_by_role("button", name="Delete")
    expect(delete).to_be_enabled()
    screen.page.goto(server.url + path)
    expect(delete).to_be_disabled()
    expect(other_tab.get_by_role("dialog").locator("code")).to_have_text(SIGNED_OUT)
    other_tab.close()
    assert_shut(server, cookies)
    assert_shut(server, cookies_of(screen))
    return cookies


def test_a_token_opens_every_route_and_paths_stay_in_the_data_folder(
    new_screen, refined_folder, tmp_path, blobs
):
    (tmp_path / "data").mkdir()
    for path in (tmp_path / "data" / "given.csv", tmp_path / "private.csv"):
        blobs.to_csv(path, index=False)
    flag, env = f"--data-folder={tmp_path / 'data'}", {"LINKWISE_TOKEN": TOKEN, WITHOUT_WORKER: "1"}
    with Server(refined_folder.parent, flag, env=env) as server:
        assert_shut(server)
        assert_shut(server, {"Cookie": "linkwise-name=x; linkwise-pass=Ingi.a.b"})
        cookie = server.sign_in(name="simulated", token=TOKEN) | {"Host": "team.example.invalid"}
        assert Client(server, "blobs", cookie).get("layout")["x"]
        assert server.request("/", cookie | {"Origin": "http://example.invalid"}).status == 403
        form = f"name=x&token={TOKEN}&onward=//example.invalid"
        assert server.request("/login", body=form).headers["location"] == "/"

        screen = new_screen(server)
        screen.page.goto(f"{server.url}/?project=blobs")
        screen.page.get_by_label("Your name").fill('simulated "é" <b>')
        for token in ("not the token", TOKEN):
            screen.page.get_by_label("Access token").fill(token)
            screen.button("Sign in").click()
        answer_one(screen)
        assert Project.open(refined_folder).answers()["by"].tolist() == ['simulated "é" <b>']
        screen.go_to("Export")
        expect(screen.button("Prepare the file")).to_be_visible()
        expect(screen.page.get_by_label("Also save it in a folder")).to_have_count(0)
        screen.go_to("New rows")
        expect(screen.page.get_by_text("Only label them")).to_be_visible()
        screen.type_in("path of a file", tmp_path / "private.csv")
        expect(screen.problem).to_contain_text("Only paths under")
        screen.type_in("path of a file", "given.csv")
        expect(screen.button("Add 120 rows")).to_be_visible()

        namesake = server.sign_in(name='simulated "é" <b>', token=TOKEN)
        signed_out = sign_out(screen, server, "/logout")
        server.request("/login", cookie, f"name=other&token={TOKEN}")  # replaces that sign-in
        assert_shut(server, cookie)
        server.stop()
        server.start()
        assert_shut(server, signed_out)
        assert Client(server, "blobs", namesake).get("layout")["x"]


@contextmanager
def oidc_provider(server):
    port, callback = free_port(), f"{server.url}/oauth2callback"
    (server.home / ".streamlit").mkdir()
    (server.home / ".streamlit" / "secrets.toml").write_text(f"""[auth]
        redirect_uri = "{callback}"
        cookie_secret = "{"s" * 32}"
        client_id = "linkwise"
        client_secret = "secret"
        server_metadata_url = "http://localhost:{port}/.well-known/openid-configuration"
    """)
    command = [sys.executable, Path(__file__).with_name("oidc_provider.py"), str(port), callback]
    with subprocess.Popen(command, cwd=server.home, stdout=subprocess.PIPE) as provider:
        try:
            assert provider.stdout.readline()
            yield f"http://localhost:{port}"
        finally:
            provider.terminate()


def test_the_oidc_login_lets_in_only_listed_and_verified_users(new_screen, refined_folder):
    server = Server(refined_folder.parent, f"--allow={ALLOWED}", env={WITHOUT_WORKER: "1"})
    with oidc_provider(server) as provider, server:
        assert_shut(server)
        screen = new_screen(server, provider)
        for user in ("unlisted@example.invalid", f"unverified {ALLOWED}", ALLOWED.title()):
            screen.page.context.clear_cookies()
            screen.page.goto(server.url)
            screen.go_to("Sign in")
            screen.type_in("User", user)
            if user != ALLOWED.title():
                expect(screen.page.get_by_role("status")).to_contain_text("not a verified user")
                assert_shut(server, cookies_of(screen))
        screen.button("Open").click()
        answer_one(screen)
        for path in ("/logout", "/auth/logout"):
            signed_out = sign_out(screen, server, path)
            screen.go_to("Sign in")  # the provider still knows them
            expect(screen.button("Open")).to_be_visible()
            assert_shut(server, signed_out)
    assert Project.open(refined_folder).answers()["by"].tolist() == [ALLOWED]


def test_the_public_demo_gives_each_guest_a_copy_and_nothing_else(new_screen, refined_folder):
    shutil.copytree(refined_folder, refined_folder.with_name("private"))
    with Server(refined_folder.parent, "--public-demo", f"--sample={refined_folder}") as server:
        screen = new_screen(server)
        screen.page.goto(server.url)
        screen.button("Start the demo").click()
        expect(screen.page.locator(".lw-project-name")).to_have_text(["blobs"])
        screen.button("Open").click()
        answer_one(screen)
        screen.wait_for_version(2)
        screen.go_to("Export")
        expect(screen.button("Prepare the file")).to_be_visible()
        expect(screen.page.locator("input[type=file], input[type=text]:not([role])")).to_have_count(
            0
        )
        for hidden in ("Data", "Experiments", "Settings"):
            expect(screen.page.get_by_text(hidden, exact=True)).to_have_count(0)

        own, other = cookies_of(screen), server.sign_in(onward="/")
        assert len(Client(server, "blobs", own).sync()["saved"]["added"]) == 1
        for cookie, project in ((other, "blobs"), (own, "private")):
            assert server.request(f"/api/layout?project={project}", cookie).status == 400
        assert "no uploads" in server.request("/_stcore/upload_file/a/b", own, "x", "PUT").text

        Client(server, "blobs", own).sync(*[{"type": "other", "key": "k"}] * MOST_ACTIONS)
        screen.go_to("Map")
        screen.button("Undo").click()
        expect(screen.receipt).to_have_text("Not saved: The demo ends after 1,000 actions.")
        screen.page.reload()
        expect(screen.score("answers")).to_have_text("1")
        expect(screen.banner).to_be_hidden()
    assert Project.open(refined_folder).answers().empty


def test_a_new_name_reaches_the_tabs_that_are_open(screen, server, workspace, save):
    screen.page.goto(f"{server.url}/data?project={workspace.name}")
    screen.page.get_by_role("tab", name="Import answers").click()
    upload = screen.page.get_by_role("tabpanel", name="Import answers").locator("input[type=file]")
    upload.set_input_files(save("a,b,kind\n0,3,must\n", "pairs.csv"))
    expect(screen.button("Import 1 answer")).to_be_visible()
    with screen.page.expect_websocket():
        screen.page.request.post(f"{server.url}/login", form={"name": "simulated"})
    screen.settle()
    screen.button("Import 1 answer").click()
    expect(screen.page.get_by_text("Stored 1 answer.")).to_be_visible()
    assert workspace.project.answers()["by"].tolist() == ["simulated"]
