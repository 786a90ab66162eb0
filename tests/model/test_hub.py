"""Loading an encoder while the model hub, here a mock on loopback, refuses or hangs."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants, hf_api

from linkwise import LinkwiseError
from linkwise.core.data.features.pretrained import TEXT_ENCODER
from linkwise.core.model import encoders
from linkwise.core.model.loaded_networks import loading_lock
from linkwise.core.records import no_progress

CACHE = Path(constants.HF_HUB_CACHE)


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


def encode(progress=no_progress):
    encoders._text_network.cache_clear()
    return encoders.PretrainedEncoders("cpu", progress).texts(TEXT_ENCODER, ["a text"], 1)


def only_the_first_reply(path):
    return 404 if path.endswith("/config.json") else None


@pytest.fixture(scope="module")
def vector():
    """With this, the encoder is in this machine's own cache."""
    return encode()


@pytest.fixture
def hub(vector, tmp_path, monkeypatch):
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{hub.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(hf_api.api, "endpoint", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.3)
        yield hub
        hub.is_closing.set()
        with loading_lock(TEXT_ENCODER):  # a load that was left behind has then ended
            hub.shutdown()


@pytest.mark.parametrize(
    ("status_for", "reason"),
    [
        (lambda _path: 403, r"refused the download \(HTTP 403\)"),
        (lambda _path: None, "does not answer"),
        (only_the_first_reply, "does not answer"),
    ],
    ids=["refuses", "is silent", "falls silent"],
)
def test_the_reason_is_given_unless_there_is_an_earlier_download(
    hub, vector, tmp_path, monkeypatch, status_for, reason
):
    hub.status_for = status_for
    if "403" in reason:  # this reply must come in time, however busy the machine is
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 60)
    with pytest.raises(LinkwiseError, match=f'{reason}(.|\n)*choose "tfidf"'):
        encode()
    name = f"models--{TEXT_ENCODER.replace('/', '--')}"
    shutil.copytree(CACHE / name, tmp_path / name, dirs_exist_ok=True)
    np.testing.assert_array_equal(encode(), vector)


def test_the_wait_for_a_silent_hub_can_be_stopped(hub, monkeypatch):
    def stop_once_it_is_silent(_stage, _fraction):
        if hub.was_silent.is_set():
            raise LinkwiseError("Stopped.")

    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 600)
    hub.status_for = only_the_first_reply
    with pytest.raises(LinkwiseError, match="Stopped"):
        encode(stop_once_it_is_silent)
