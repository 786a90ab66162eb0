import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from linkwise import LinkwiseError, Project


def test_a_project_stands_alone_without_its_source_file(tmp_path, blobs):
    blobs.to_csv(tmp_path / "blobs.csv", index=False)
    Project.create(tmp_path / "a" / "b", tmp_path / "blobs.csv", clusters=np.int8(3), label="kind")
    (tmp_path / "blobs.csv").unlink()
    project = Project.open((tmp_path / "a" / "b").rename(tmp_path / "50%25 of #1"))
    assert (len(project), project.settings.clusters) == (120, 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clusters": 121}, "from 2 to 120"),
        ({"clusters": 2.5}, "whole number"),
        ({"method": "magic"}, "guided, sdec"),
        ({"seed": -1}, "seed"),
        ({"device": "abacus"}, "abacus"),
        ({"ignore": ["e"]}, 'no column "e"'),
        ({"roles": {"a": "colour"}}, "number, category"),
        ({"roles": {"kind": "number"}, "label": None}, '"kind" holds no numbers'),
        ({"known": "kind"}, "cannot be both"),
        ({"text_encoder": "pixels"}, "no text encoder"),
    ],
)
def test_a_refused_create_leaves_nothing_behind(tmp_path, blobs, options, message):
    with pytest.raises(LinkwiseError, match=message):
        Project.create(tmp_path / "a" / "b", blobs, **{"label": "kind"} | options)
    assert not any(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.slow
def test_a_create_that_runs_out_of_space_leaves_nothing_behind(tmp_path):
    script = """
import resource, sys, numpy, linkwise
create = linkwise.Project.create
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
create(sys.argv[1], numpy.eye(200))
"""
    command = [sys.executable, "-c", script, tmp_path / "a" / "b"]
    assert (
        "LinkwiseError: Could not write"
        in subprocess.run(command, capture_output=True, text=True).stderr
    )
    assert not any(tmp_path.iterdir())


def test_create_never_overwrites_a_project(new_folder, blobs):
    Project.open(new_folder).answer(0, 1, "must")
    with pytest.raises(LinkwiseError, match="already exists"):
        Project.create(new_folder, blobs, label="kind")
    assert len(Project.open(new_folder).answers()) == 1


def test_open_refuses_a_newer_format_a_damaged_database_and_a_plain_folder(new_folder):
    with closing(sqlite3.connect(new_folder / "project.db")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(LinkwiseError, match="newer Linkwise"):
        Project.open(new_folder)
    (new_folder / "project.db").write_text("scribble" * 100)
    (new_folder / "backup.db").unlink()
    with pytest.raises(LinkwiseError, match="not a database"):
        Project.open(new_folder)
    with pytest.raises(LinkwiseError, match="no Linkwise project"):
        Project.open(new_folder.parent)


def test_results_before_the_first_version_say_to_refine(new_folder, blobs):
    project = Project.open(new_folder)
    for call in (
        project.labels,
        project.coordinates,
        project.scores,
        project.questions,
        lambda: project.predict(blobs),
        lambda: project.export(new_folder / "out.csv"),
    ):
        with pytest.raises(LinkwiseError, match="Refine it first"):
            call()


def test_a_repeated_pair_is_a_further_answer_and_a_repeated_key_is_not(new_folder):
    project = Project.open(new_folder)
    first = project.answer(np.int64(0), 1, "must", by="Ada", key="k")
    second = project.answer(0, 1, "cannot")
    assert Project.open(new_folder).answer(5, 6, "should", key="k") == first
    assert project.answers()[["id", "a", "b", "kind", "by"]].to_numpy().tolist() == [
        [first, 0, 1, "must", "Ada"],
        [second, 0, 1, "cannot", None],
    ]
    assert [sorted(ids) for ids in project.conflicts()] == [[first, second]]
    Project.open(new_folder).retract(first)
    assert (project.answers()["id"].tolist(), project.conflicts()) == ([second], [])


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((0, 120, "must"), "120, which is out of range"),
        ((-1, 3, "must"), "-1, which is out of range"),
        ((3, 3, "must"), "with itself"),
        ((0.5, 3, "must"), "whole number"),
        ((0, 3, "maybe"), "must, cannot"),
    ],
)
def test_a_bad_answer_is_refused_and_not_stored(new_folder, answer, message):
    project = Project.open(new_folder)
    with pytest.raises(LinkwiseError, match=message):
        project.answer(*answer)
    assert project.answers().empty


def test_retracting_an_unknown_answer_is_refused(new_folder):
    with pytest.raises(LinkwiseError, match="no answer with the id 7"):
        Project.open(new_folder).retract(7)


def test_answers_sent_at_once_and_twice_are_each_stored_once(new_folder):
    def send(_):
        project = Project.open(new_folder)
        return [project.answer(0, row, "should", key=str(row)) for row in range(1, 20)]

    with ThreadPoolExecutor(4) as pool:
        ids = list(pool.map(send, range(4)))
    assert ids == [Project.open(new_folder).answers()["id"].tolist()] * 4


def test_a_refined_project_scores_predicts_and_maps_its_rows(refined_folder, blobs):
    project = Project.open(refined_folder)
    assert project.scores() == pytest.approx({"acc": 1, "nmi": 1, "ari": 1})
    np.testing.assert_array_equal(project.predict(blobs[[*"dcba"]]), project.labels())
    assert project.coordinates().shape == (120, 2)
    np.testing.assert_array_equal(project.coordinates(), Project.open(refined_folder).coordinates())


def test_changing_a_result_does_not_change_the_project(refined_folder):
    project = Project.open(refined_folder)
    project.labels()[:] = 99
    assert 99 not in project.labels()


def test_refine_takes_in_answers_and_reports_progress(refined_folder):
    project, fractions = Project.open(refined_folder), []
    project.answer(0, 1, "must")
    assert project.answers()["holds"].tolist() == [False]
    version = project.refine(progress=lambda stage, fraction: fractions.append(fraction))
    assert (version.number, version.scores) == (2, project.scores())
    assert version.moved >= 1
    assert project.answers()["holds"].tolist() == [True]
    assert 0 <= min(fractions) < max(fractions) <= 1


def test_refinements_started_together_run_one_after_the_other(refined_folder):
    with ThreadPoolExecutor(2) as pool:
        versions = pool.map(lambda _: Project.open(refined_folder).refine(), range(2))
    assert sorted(version.number for version in versions) == [2, 3]


def test_questions_skip_what_this_person_has_answered(refined_folder):
    project = Project.open(refined_folder)
    (first,) = project.questions(by="Ada")
    assert project.questions(by="Ada") == [first]
    project.answer(first.b, first.a, "unsure", by="Ada")
    assert {first.a, first.b} not in [{q.a, q.b} for q in project.questions(20, by="Ada")]


def test_configure_changes_only_what_is_given_and_refuses_the_rest_whole(new_folder):
    project = Project.open(new_folder)
    project.configure(method="sdec")
    assert project.settings.clusters == 3
    project.configure(clusters=None)
    with pytest.raises(LinkwiseError, match="nonsense"):
        project.configure(method="dec", overrides={"nonsense": 1})
    settings = Project.open(new_folder).settings
    assert (settings.method, settings.clusters) == ("sdec", None)
