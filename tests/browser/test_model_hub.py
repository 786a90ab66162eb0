"""Creating a project while the model hub, here a mock on loopback, refuses or hangs."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from playwright.sync_api import expect

from benchmarks.server import Server
from linkwise.core.data.features.pretrained import TEXT_ENCODER

from ..child_processes.sitecustomize import WITHOUT_UMAP
from ..in_memory import features


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.status_for = lambda _path: 403  # None keeps silent
        self.was_silent, self.is_closing = threading.Event(), threading.Event()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if status := self.server.status_for(self.path):
            self.send_error(status)
        else:
            self.server.was_silent.set()
            self.server.is_closing.wait()

    do_HEAD = do_GET


@pytest.fixture
def hub():
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever).start()
        yield hub
        hub.is_closing.set()
        hub.shutdown()


def test_create_gives_the_reason_can_be_stopped_and_uses_an_earlier_download(
    new_screen, hub, sentences, save, tmp_path, wait_for
):
    def fail_to_create(reason):
        expect(screen.problem).to_contain_text(reason)
        assert not (home / "texts").exists()
        screen.button("Go back").click()
        expect(screen.problem).to_have_count(0)

    (home := tmp_path / "home").mkdir()
    env = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(tmp_path / "hub"),
        "HF_HUB_CACHE": str(cache := tmp_path / "cache"),
        "HF_HUB_ETAG_TIMEOUT": "2",
        "HF_HUB_OFFLINE": "0",
        WITHOUT_UMAP: "1",
    }
    with Server(home, env=env) as server:
        screen = new_screen(server)
        screen.upload(save(sentences.to_csv(index=False), "texts.csv"))
        screen.button("Create project").click()
        fail_to_create("The model hub refused the download (HTTP 403)")

        hub.status_for = lambda _path: None
        screen.button("Create project").click()
        expect(screen.problem).to_contain_text('choose "tfidf"')
        fail_to_create("The model hub does not answer")

        hub.was_silent.clear()
        hub.status_for = lambda path: 404 if path.endswith("/config.json") else None
        screen.button("Create project").click()
        wait_for(hub.was_silent.is_set)  # after its first answer
        screen.button("Stop").click()
        fail_to_create("Stopped. Nothing was changed.")

        features(sentences, "topic")  # has the encoder in this machine's own cache
        name = f"models--{TEXT_ENCODER.replace('/', '--')}"
        shutil.copytree(Path(HF_HUB_CACHE, name), cache / name, dirs_exist_ok=True)
        hub.status_for = lambda _path: None
        screen.button("Create project").click()
        expect(screen.map).to_be_visible()
