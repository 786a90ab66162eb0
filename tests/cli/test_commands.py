import json
import os
import subprocess
import sys

import pandas as pd
import pytest

from linkwise import Project, __version__
from linkwise.core.cli import main
from linkwise.core.hosting.options import Hosting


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


def test_inspect_prints_the_reading_and_loads_no_model(save, capsys, sentences):
    path = save("id;size;kind\n007;1,5;a\n008;NA;b\n009;2,5;a\n")
    assert run("inspect", path, "--label", "kind") == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["rows"], printed["notes"]) == (3, [])
    assert printed["columns"][1:] == [
        {"name": "size", "role": "number", "missing": 1, "mean": 2.0, "learned": True},
        {"name": "kind", "role": "category", "missing": 0, "learned": False},
    ]
    assert run("inspect", save("x\n1\n2\nabout 3\n")) == 2
    assert 'except row 2 ("about 3")' in capsys.readouterr().err
    command = "from linkwise.__main__ import main; main()"
    loaded = modules_loaded_by(command, "inspect", save(sentences.to_csv()))
    assert "pyarrow" in loaded
    assert not loaded & {"streamlit", "torch", "transformers", "umap"}


def test_an_import_takes_assignments_an_author_and_pairs_that_may_yield(new_folder, save, capsys):
    table = save("a_row,b_row,kind,group\n0,3,must,\n1,,assign,Bees\n4,,assign,bees\n")
    assert run("import", new_folder, table, "--no-insist", "--by", "simulated") == 0
    assert capsys.readouterr().out == "New answers: 3. Assigned so far: 2 rows, in 1 group.\n"
    answers = Project.open(new_folder).answers()
    assert answers[["by", "insist"]].to_numpy().tolist() == [["simulated", False]]


def test_a_project_is_changed_exported_and_applied_from_the_command_line(
    refined_folder, tmp_path, blobs, save
):
    data = save(blobs[:9].to_csv(index=False, sep=";", decimal=","))
    assert run("import", refined_folder, save("a,b,kind\n0,3,must\n", "pairs.csv")) == 0
    assert run("append", refined_folder, data, "--decimal", ",") == 0
    assert run("revise", refined_folder, "--role", "d=ignored", "--label", "") == 0
    assert run("refine", refined_folder) == 0
    project = Project.open(refined_folder)
    assert (len(project), len(project.answers()), project.scores()) == (129, 1, None)
    assert project.roles()["d"] == "ignored"
    for what, name in {
        "model": "m",
        "answers": "a.csv",
        "embedding": "e.npy",
        "map": "m.html",
    }.items():
        assert run("export", refined_folder, tmp_path / name, "--what", what) == 0
        assert (tmp_path / name).stat().st_size
    for model in (refined_folder, tmp_path / "m"):
        assert run("apply", model, data, tmp_path / "out.parquet") == 0
        assert pd.read_parquet(tmp_path / "out.parquet")["cluster"].tolist() == list(
            project.labels()[:9]
        )


def test_no_command_serves_the_home_folder(tmp_path):
    calls = []
    options = ["--home", tmp_path / "new", "--port", 9000, "--no-browser"]
    assert run(*options, serve=lambda *given: calls.append(given)) == 0
    assert calls == [(Hosting.of(tmp_path / "new"), "127.0.0.1", 9000, False)]


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        ("new p absent.csv", "no file"),
        ("refine p", "no Linkwise project"),
        ("apply m d out.csv", "no model file"),
        ("--port 0", "port"),
    ],
)
@pytest.mark.slow
def test_a_mistake_gives_status_2_and_a_message(tmp_path, argv, message):
    command = [sys.executable, "-m", "linkwise", *argv.split()]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="there a closed pipe gives another error")
@pytest.mark.parametrize("argv", ["--help", "inspect narrow.csv", "inspect wide.csv"])
def test_a_reader_that_stops_early_ends_the_command_quietly(tmp_path, monkeypatch, argv):
    for name, width in (("narrow", 2), ("wide", 150)):  # one fits in the buffer, one does not
        pd.DataFrame({f"c{n}": [0.5, n, 7] for n in range(width)}).to_csv(tmp_path / f"{name}.csv")
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "linkwise", *argv.split()]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True, cwd=tmp_path)
    os.close(writer)
    assert done.returncode == 141
    assert "Error" not in done.stderr


def test_the_version_is_the_packages(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(None, ["--version"])
    assert capsys.readouterr().out == f"linkwise {__version__}\n"


def test_help_loads_nothing_heavy():
    loaded = modules_loaded_by("from linkwise.__main__ import main; main()", "--help")
    assert "argparse" in loaded
    assert not loaded & {"numpy", "streamlit", "torch", "umap"}


@pytest.mark.slow
def test_what_the_server_calls_loads_neither_torch_nor_umap(refined_folder):
    Project.open(refined_folder).coordinates()  # stores the map, as the worker would have
    loaded = modules_loaded_by(
        "from linkwise.core.hosting import home, workspace; import linkwise.core.jobs.processes; "
        "w = workspace.Workspace(sys.argv[1]); w.version(); w.preview(); w.item(0); "
        "w.export('labels', w.folder.parent / 'out.csv', False, lambda *_: None); "
        "w.project.questions(); w.project.configure(method='sdec')",
        refined_folder,
    )
    assert "sqlite3" in loaded
    assert not loaded & {"streamlit", "torch", "umap"}
