import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

from linkwise import LinkwiseError, Project, load_model
from linkwise.core.metrics import accuracy

ROWS = 1200
TRUTH = np.arange(ROWS) % 4


@pytest.fixture(scope="module")
def first_version(tmp_path_factory):
    """Four clear groups, with several rows to a region. Row `i` is of the group `i % 4`."""
    points, _ = make_blobs([ROWS // 4] * 4, n_features=5, shuffle=False, random_state=3)
    points = points.reshape(4, -1, 5).swapaxes(0, 1).reshape(ROWS, 5)
    project = Project.create(folder := tmp_path_factory.mktemp("four") / "p", points, clusters=4)
    project.configure(overrides={"steps": 80})
    project.refine()
    assert accuracy(TRUTH, project.labels()) == 1
    return folder


@pytest.fixture
def project(first_version, tmp_path):
    return Project.open(shutil.copytree(first_version, tmp_path / "p"))


def rows_of(group):
    return np.flatnonzero(group == TRUTH)


def refined(project):
    project.refine()
    return project.labels()


def weighed_afresh(project):
    """A new answer makes the next refinement draw every cluster anew."""
    project.answer(3, 7, "should")
    return refined(project)


def test_a_merge_holds_and_its_undo_brings_back_ids_and_names(project):
    before = project.labels()
    project.rename(before[0], "Kept")
    project.rename(before[1], "Gone")
    project.merge(before[0], before[1])
    merged = np.where(before == before[1], before[0], before)
    assert project.settings.clusters == 3
    assert refined(project).tolist() == weighed_afresh(project).tolist() == merged.tolist()
    assert project.names()[before[0]] == "Kept" and "Gone" not in project.names().values()

    assert project.undo() and project.undo()
    assert (refined(project).tolist(), project.settings.clusters) == (before.tolist(), 4)
    assert [project.names()[before[row]] for row in (0, 1)] == ["Kept", "Gone"]


def test_a_merge_keeps_the_only_name_and_overrules_earlier_cannot_links(project):
    before, apart = project.labels(), project.answer(0, 1, "cannot")
    project.rename(before[1], "Named")
    fix = project.merge(before[0], before[1])
    assert (fix.cluster, fix.overruled) == (before[1], [apart])
    assert set(refined(project)[TRUTH < 2]) == {before[1]}
    assert project.answers()[["holds", "overruled"]].to_numpy().tolist() == [[False, True]]

    project.retract(fix.id)
    project.refine()
    assert project.answers()[["holds", "overruled"]].to_numpy().tolist() == [[True, False]]


def test_a_later_answer_still_moves_its_own_rows_after_a_fix(project):
    before = project.labels()
    project.merge(before[0], before[1])
    project.answer(0, 2, "must")
    labels = refined(project)
    assert labels[0] == labels[2] and np.sum(labels != np.where(TRUTH == 1, before[0], before)) < 20


def test_a_split_is_what_its_preview_showed(project):
    project.configure(clusters=3)
    before = refined(project)
    mixed = np.bincount(before).argmax()
    part = project.preview_split(mixed)
    assert len(project.fixes()) == 0 and len(set(TRUTH[part])) == 1 and len(part) == ROWS // 4
    fix = project.split(mixed)
    for labels in (refined(project), weighed_afresh(project)):
        assert np.flatnonzero(labels == fix.cluster).tolist() == part.tolist()
        assert accuracy(TRUTH, labels) == 1


def test_fixes_before_a_refinement_build_on_each_other(project):
    a, b, c, d = project.labels()[:4]
    project.merge(a, b)
    with pytest.raises(LinkwiseError, match="merged away"):
        project.merge(c, b)
    project.merge(c, a)
    with pytest.raises(LinkwiseError, match="fewer than two"):
        project.merge(c, d)
    new = project.new_cluster(rows_of(0)).cluster
    assert refined(project).tolist() == np.array([new, c, c, d])[TRUTH].tolist()


def test_a_few_strays_in_a_selection_are_left_out_unless_it_is_exact(project):
    before, strays = project.labels(), rows_of(2)[:12]
    fix = project.group(np.r_[rows_of(0), rows_of(1), strays])
    assert (fix.left_out, project.settings.clusters) == (strays.tolist(), 3)
    assert accuracy(np.maximum(TRUTH, 1), weighed_afresh(project)) == 1

    project.retract(fix.id)
    project.move(np.r_[rows_of(0), strays], before[0], exact=True)
    expected = np.where(np.isin(np.arange(ROWS), strays), before[0], before)
    assert np.mean(refined(project) == expected) > 0.99
    assert set(project.labels()[strays]) == {before[0]}


def test_a_new_cluster_can_be_smaller_than_a_region(project):
    before = project.labels()
    fix = project.new_cluster([0])
    expected = np.r_[fix.cluster, before[1:]]
    assert np.sum(refined(project) != expected) < 8 and project.labels()[0] == fix.cluster
    assert len(set(weighed_afresh(project))) == 5 and np.sum(project.labels() != expected) < 8


def test_junk_gives_up_its_cluster_is_not_asked_about_and_can_come_back(project, tmp_path):
    before = project.labels()
    answer = project.answer(0, 1, "must")
    project.set_aside(TRUTH == 0)
    assert not any(q.a % 4 == 0 or q.b % 4 == 0 for q in project.questions(30))
    assert refined(project).tolist() == np.where(TRUTH == 0, -1, before).tolist()
    assert project.clusters()["size"].tolist() == [300] * 3
    project.export_embedding(tmp_path / "z.npy")
    project.save_model(tmp_path / "m.linkwise")
    assert (project.names()[-1], len(load_model(tmp_path / "m.linkwise").names())) == (
        "Set aside",
        3,
    )

    project.retract(answer)
    project.bring_back(range(ROWS))
    assert accuracy(TRUTH, refined(project)) == 1


def test_nothing_leaves_or_joins_a_locked_cluster_but_appended_rows(project, first_version):
    own = project.labels()[0]
    project.lock(own)
    project.answer(0, 1, "must")
    project.answer(4, 8, "cannot")
    for refused in (lambda: project.split(own), lambda: project.move([1], own)):
        with pytest.raises(LinkwiseError, match="locked"):
            refused()
    assert project.group([0, 1, 5]).left_out == [0]
    project.configure(clusters=6)
    assert np.flatnonzero(refined(project) == own).tolist() == rows_of(0).tolist()
    assert project.clusters().set_index("cluster")["locked"][own]
    assert not project.answers()["holds"].any()

    project.append(np.load(next(first_version.glob("data/matrix*.npy")))[:40] + 0.01)
    assert (refined(project) == own).tolist() == (np.arange(ROWS + 40) % 4 == 0).tolist()
    project.unlock(own)
    project.refine()
    assert project.answers()["holds"].all()


def test_fixes_hold_when_the_number_of_clusters_is_free(project):
    project.configure(clusters=None)
    before = refined(project)
    project.merge(before[0], before[1])
    assert accuracy(np.maximum(TRUTH, 1), weighed_afresh(project)) == 1


def test_fixes_hold_under_the_papers_methods(refined_folder):
    project = Project.open(refined_folder)
    project.configure(method="sdec", overrides={"steps": 8})
    before = refined(project)
    project.merge(before[0], before[1])
    project.set_aside([2])
    new = project.new_cluster([5, 8, 11]).cluster
    labels = refined(project)
    assert labels[:6].tolist() == [before[0], before[0], -1, before[0], before[0], new]
    assert len(set(labels)) == 4


def test_a_selection_is_one_small_event_and_a_resent_one_is_stored_once(project, tmp_path):
    first, again = (project.group(TRUTH < 2, key="k", by="simulated") for _ in range(2))
    assert first == again
    assert project.fixes()[["kind", "rows", "by"]].to_numpy().tolist() == [
        ["group", 600, "simulated"]
    ]
    with closing(sqlite3.connect(tmp_path / "p" / "project.db")) as database:
        assert database.execute(
            "SELECT count(*) FROM events WHERE action != 'choose'"
        ).fetchone() == (1,)
        assert database.execute("SELECT length(rows) FROM fixes").fetchone()[0] < 600


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "No rows"),
        ([ROWS], "range"),
        ([-1], "range"),
        ([0.5], "whole"),
        ("12", "whole"),
        ([[1], [2, 3]], "whole"),
        ([True, False], "mask"),
        (None, "whole"),
    ],
)
def test_a_bad_selection_is_refused_and_stores_nothing(project, rows, cause):
    last_event = project._store.log.last_event()
    with pytest.raises(LinkwiseError, match=cause):
        project.group(rows)
    assert project._store.log.last_event() == last_event


def test_rows_may_come_as_a_set_a_series_or_a_mask(project):
    forms = [{0, 4}, pd.Series([4, 0, 4]), pd.Series(np.isin(np.arange(ROWS), [0, 4]))]
    assert [project.group(rows).rows for rows in forms] == [2, 2, 2]


@pytest.mark.parametrize("seed", [1, 2])
def test_random_fixes_do_what_they_say_and_any_later_refinement_keeps_locks_and_junk(project, seed):
    rng = np.random.default_rng(seed)
    junk, locks = set(), {}
    for _ in range(5):
        labels = project.labels()
        a, b = rng.choice(np.setdiff1d(labels, -1), 2, replace=False)
        rows = project.neighbours(rng.integers(ROWS), rng.choice([3, 60, 320]))
        kind, *given = [
            ("merge", a, b), ("split", a), ("lock", a), ("move", rows, a), ("group", rows),
            ("new_cluster", rows), ("set_aside", rows),
        ][rng.integers(7)]  # fmt: skip
        acted_on = {"merge": labels == b, "lock": labels == a}.get(kind, rows)
        try:
            acted_on = project.preview_split(a) if kind == "split" else np.arange(ROWS)[acted_on]
            fix = getattr(project, kind)(*given)
        except LinkwiseError as error:
            assert any(word in str(error) for word in ("locked", "fewer than two", "all set aside"))
            continue
        acted_on = np.setdiff1d(acted_on, fix.left_out)
        junk = junk | set(acted_on) if kind == "set_aside" else junk - set(acted_on)
        locks |= {a: acted_on.tolist()} if kind == "lock" else {}
        assert set(refined(project)[acted_on]) == {fix.cluster}, kind
        assert len(project.clusters()) == project.settings.clusters, kind
    labels = weighed_afresh(project)
    assert set(np.flatnonzero(labels == -1)) == junk
    assert {each: np.flatnonzero(labels == each).tolist() for each in locks} == locks
