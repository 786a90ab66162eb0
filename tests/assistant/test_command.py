"""`linkwise assist`, and the codebook on the command line."""

import io
import os
import threading

import pytest

from linkwise import Project
from linkwise.core.cli import main


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in [each for each in os.environ if each.startswith("LINKWISE_ASSISTANT")]:
        monkeypatch.delenv(name)


def run(*argv):
    return main(None, [*map(str, argv)])


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_it_shows_what_it_would_send_and_waits_for_a_yes(folder, server, capsys, monkeypatch):
    assert run("assist", folder) == 2
    assert "address with --url" in capsys.readouterr().err
    command = "assist", folder, "--url", server.url, "--model", "tiny", "--rows", 3
    for typed in (io.StringIO("y\n"), Terminal("\n")):
        monkeypatch.setattr("sys.stdin", typed)
        assert run(*command) == 2
        shown = capsys.readouterr().err
        assert f'"tiny" at {server.url}' in shown and "Up to 3 rows, in about " in shown
        assert "<row>" in shown and "Nothing was sent" in shown
    assert server.requests == []
    monkeypatch.setattr("sys.stdin", Terminal("y\n"))
    monkeypatch.setenv("LINKWISE_ASSISTANT_KEY", "made-up-key")
    assert run(*command, "--by", "Reader") == 0
    assert capsys.readouterr().out == "Reader has assigned 3 rows.\n"
    assert server.requests[0].headers["authorization"] == "Bearer made-up-key"


def test_the_environment_sets_the_time_limit(folder, server, capsys, monkeypatch):
    over = threading.Event()
    server.respond = lambda request: str(over.wait(300))
    monkeypatch.setenv("LINKWISE_ASSISTANT_TIMEOUT", "0.1")
    code = run("assist", folder, "--url", server.url, "--model", "tiny", "--yes")
    over.set()
    assert code == 2 and "did not answer within 0.1 seconds" in capsys.readouterr().err


def test_a_proposed_codebook_is_a_file_that_new_and_revise_take(
    new_folder, blobs, server, capsys, tmp_path
):
    server.respond = lambda request: "Low: Small, or so.\n=High: Large."
    address = "--url", server.url, "--model", "tiny"
    assert run("assist", new_folder, *address, "--propose", "by size", "--yes") == 0
    (codebook := tmp_path / "codebook.csv").write_text(printed := capsys.readouterr().out)
    assert "\n'=High," in printed
    blobs.to_csv(tmp_path / "rows.csv", index=False)
    assert run("new", tmp_path / "p", tmp_path / "rows.csv", "--closed") == 2
    assert run("new", tmp_path / "p", tmp_path / "rows.csv", "--groups", codebook, "--closed") == 0
    assert run("revise", new_folder, "--groups", codebook) == 0
    for folder, is_closed in ((tmp_path / "p", True), (new_folder, False)):
        project = Project.open(folder)
        wording = project.codebook()[["name", "description"]].to_numpy().tolist()
        assert wording == [["Low", "Small, or so."], ["=High", "Large."]]
        assert run("export", folder, tmp_path / "again.csv", "--what", "codebook") == 0
        assert 'Low,"Small, or so."' in (tmp_path / "again.csv").read_text()
        assert project._state.groups().is_closed == is_closed
