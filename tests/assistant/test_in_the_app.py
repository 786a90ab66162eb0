"""Who may point the app at a model, and what starts a task."""

import threading

import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.assistant.endpoint import Endpoint
from linkwise.core.hosting.assistants import Assistants, Order, terms_of
from linkwise.core.hosting.options import Hosting
from linkwise.core.hosting.public_demo import PublicDemo
from linkwise.core.hosting.visitor import Visitor
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.hosting.workspaces import Workspaces
from linkwise.pages.server.assistant_routes import AssistantRoutes

KEY = "made-up-key-0123456789"
READ = Order("read", rows=10)


def test_on_a_shared_server_only_its_starter_sets_the_address(folder, server, monkeypatch):
    monkeypatch.setenv("LINKWISE_TOKEN", "a made-up token, long enough")
    monkeypatch.setenv("LINKWISE_ASSISTANT_KEY", KEY)
    hosting = Hosting.of(folder.parent, assistant_url=server.url, assistant_model="tiny")
    assistants = Assistants(hosting)
    with pytest.raises(LinkwiseError, match="Only whoever starts a shared server"):
        assistants.connect(f"{server.url}/other", "tiny", None)
    routes = {name: handler for _, name, handler in AssistantRoutes(assistants).all()}
    given = {"errand": "read", "rows": 3, "url": f"{server.url}/other"}
    replies = [
        routes[name](Workspace(folder), given) for name in ("assistant", "assistant-preview")
    ]
    assert replies[0]["model"]["url"] == replies[1]["url"] == server.url
    assert KEY not in f"{replies} {hosting}"
    assert server.requests == []


def test_the_public_demo_has_no_assistant_and_calls_one_no_person(folder, server, monkeypatch):
    with pytest.raises(LinkwiseError, match="public demo has no assistant"):
        Hosting.of(public_demo=True, assistant_url=server.url, assistant_model="tiny")
    monkeypatch.setenv("LINKWISE_ASSISTANT_URL", server.url)
    monkeypatch.setenv("LINKWISE_ASSISTANT_MODEL", "tiny")
    assistants = Assistants(Hosting.of(public_demo=True))
    assert (assistants.is_offered, assistants.may_connect, assistants.model) == (False, False, None)
    Project.open(folder).assist(lambda texts, groups: ["knee"], rows=1)
    copy = PublicDemo(folder.parent, [folder]).open("guest", "reports")
    assert copy.project.people()["by"].tolist() == ["Assistant 1"]
    with pytest.raises(LinkwiseError, match="has no assistant"):
        assistants.preview(copy, READ)


def test_a_key_does_not_follow_to_another_address_and_nor_does_consent(folder, server):
    assistants = Assistants(Hosting(folder.parent, assistant=Endpoint(server.url, "tiny", KEY)))
    terms = terms_of(assistants.preview(workspace := Workspace(folder), READ))
    assistants.connect(server.url, "larger", "")
    assert assistants.model.connection.endpoint.key == KEY
    assistants.connect(f"{server.url}/other", "tiny", "")
    assert assistants.model.connection.endpoint.key is None
    with pytest.raises(LinkwiseError, match="have changed"):
        assistants.start(workspace, READ, terms)
    assert server.requests == []


def test_stop_keeps_the_reply_under_way(folder, server, wait_for):
    workspaces = Workspaces(Hosting(folder.parent, assistant=Endpoint(server.url, "tiny")))
    assistants, workspace = workspaces.assistants, workspaces.for_page(Visitor(), "reports")
    released = threading.Event()
    server.respond = lambda request: "knee" if released.wait(300) else ""
    assistants.start(workspace, READ, terms := terms_of(assistants.preview(workspace, READ)))
    wait_for(lambda: server.requests)
    with pytest.raises(LinkwiseError, match="at work on this project already"):
        assistants.start(workspace, READ, terms)
    with pytest.raises(LinkwiseError, match="Stop it on Team first"):
        workspaces.delete("reports")
    assistants.stop(workspace)
    desk = assistants.desk(workspace)
    assert desk.state == "stopping"
    released.set()
    assistants.close()
    wait_for(lambda: desk.state == "stopped")
    assert len(server.requests) == len(workspace.project.assignments()) == 1
    assert workspace.notices.unread() == []
