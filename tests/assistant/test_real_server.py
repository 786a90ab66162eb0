"""The protocol against `transformers serve`. Its tiny model says nothing of the quality."""

import subprocess
import sys
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

import pytest

from benchmarks.server import free_port
from linkwise import ChatModel, LinkwiseError, Project

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LONGEST_REQUEST = 512  # tokens

pytestmark = pytest.mark.slow


@pytest.fixture
def url(wait_for):
    address = f"http://127.0.0.1:{(port := free_port())}"
    options = f"--host 127.0.0.1 --port {port} --device cpu --dtype float32"
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", MODEL]
    command += [*options.split(), "--max-model-len", str(LONGEST_REQUEST)]

    def is_up():
        assert server.poll() is None, "the server has ended"
        with suppress(OSError), build_opener(ProxyHandler({})).open(f"{address}/health"):
            return True

    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as server:
        try:
            wait_for(is_up)
            yield f"{address}/v1"
        finally:
            server.terminate()  # so that it ends its own processes too


def test_a_real_server_reads_rows_and_says_what_it_cannot_do(url, tmp_path, sentences, caplog):
    groups = {"Cooking": "Recipes and food", "Banking": "Payments and accounts"}
    project = Project.create(
        tmp_path / "p", sentences, label="topic", text_encoder="tfidf", groups=groups, closed=True
    )
    project.assign(range(4), ["Cooking", "Banking"] * 2)
    assigned = project.assist(ChatModel(url, MODEL), rows=4)
    read = project.assignments().query("labelled_by == 'assistant'")
    assert 0 < assigned == len(read)
    assert {*read["by"]} == {MODEL}
    assert {*read["group"]} <= {*groups}
    assert ChatModel(url, MODEL)(["butter"], {"Cooking": "food " * LONGEST_REQUEST}) == [None]
    assert "too long for the model" in caplog.text
    with pytest.raises(LinkwiseError, match=r"refused the request.*another"):
        ChatModel(url, "another")(["a text"], groups)
