import subprocess
import sys

import pandas as pd
import pytest

from linkwise import Project
from linkwise.core.cli import main


def run(*argv, serve=None):
    return main(serve, [str(argument) for argument in argv])


def modules_loaded_by(code, *argv):
    script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {code}"
    done = subprocess.run([sys.executable, "-c", script, *argv], capture_output=True, check=True)
    return set(done.stdout.decode().split())


def test_new_passes_on_every_option(tmp_path, blobs):
    blobs.assign(id="x", note="y").to_csv(tmp_path / "in.csv", index=False)
    options = "--clusters 3 --label kind --ignore id --ignore note --method sdec --seed 4"
    assert run("new", tmp_path / "p", tmp_path / "in.csv", *options.split()) == 0
    settings = Project.open(tmp_path / "p").settings
    assert (settings.clusters, settings.method, settings.seed) == (3, "sdec", 4)


def test_refine_shows_progress_and_export_writes_the_result(refined_folder, tmp_path, capsys):
    assert run("refine", refined_folder) == 0
    printed = capsys.readouterr()
    assert "Version 2: 3 clusters" in printed.out
    assert "%|" in printed.err
    assert run("export", refined_folder, tmp_path / "out.csv") == 0
    exported = pd.read_csv(tmp_path / "out.csv")["cluster"]
    assert exported.tolist() == Project.open(refined_folder).labels().tolist()


def test_no_command_serves_the_home_folder(tmp_path):
    calls = []
    options = ["--home", tmp_path / "new", "--port", 9000, "--no-browser"]
    assert run(*options, serve=lambda *given: calls.append(given)) == 0
    assert calls == [(tmp_path / "new", 9000, False)]


@pytest.mark.parametrize(
    ("argv", "message"),
    [("new p absent.csv", "no file"), ("refine p", "no Linkwise project"), ("--port 0", "port")],
)
def test_a_mistake_gives_status_2_and_a_message(tmp_path, argv, message):
    command = [sys.executable, "-m", "linkwise", *argv.split()]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_help_loads_nothing_heavy():
    loaded = modules_loaded_by("from linkwise.__main__ import main; main()", "--help")
    assert "argparse" in loaded
    assert not loaded & {"numpy", "streamlit", "torch", "umap"}


def test_what_the_server_calls_loads_neither_torch_nor_umap(refined_folder):
    loaded = modules_loaded_by(
        "from linkwise.core import home, workspace; from linkwise.core.worker import supervisor; "
        "w = workspace.Workspace(sys.argv[1]); w.version(); w.preview(); w.export_csv(); "
        "w.project.questions(); w.project.configure(method='sdec')",
        refined_folder,
    )
    assert "sqlite3" in loaded
    assert not loaded & {"streamlit", "torch", "umap"}
