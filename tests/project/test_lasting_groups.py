"""Work on one of many groups stays done, and leaves the others as they were."""

import shutil

import numpy as np
import pytest

from linkwise import Project

from ..uneven_groups import GROUPS, ROWS, TRUTH, refined_project, table


@pytest.fixture(scope="module")
def first_version(tmp_path_factory):
    refined_project(folder := tmp_path_factory.mktemp("uneven") / "p")
    return folder


@pytest.fixture
def project(first_version, tmp_path):
    return Project.open(shutil.copytree(first_version, tmp_path / "p"))


@pytest.fixture
def start(project):
    return project.labels()


@pytest.fixture
def ids(start):
    """The first version's clusters, the largest first."""
    return np.argsort(-np.bincount(start), kind="stable")[:GROUPS].tolist()


@pytest.fixture
def members(start, ids):
    """The rows of each, in that order."""
    return [np.flatnonzero(start == cluster) for cluster in ids]


def refined(project):
    project.refine()
    return project.labels()


def test_a_small_cluster_that_was_given_rows_outlasts_an_unrelated_answer(project, ids, members):
    project.rename(ids[22], "Refunds")
    project.move(members[3][:5], ids[22], exact=True)
    after_move = refined(project)
    assert set(after_move[np.r_[members[22], members[3][:5]]]) == {ids[22]}
    project.answer(*members[9][:2], "must")
    assert refined(project).tolist() == after_move.tolist()
    assert project.names()[ids[22]] == "Refunds"


@pytest.mark.parametrize("kind", ["must", "cannot"])
def test_an_answer_that_already_holds_moves_no_row(project, start, members, kind):
    project.answer(members[1][0], members[1 if kind == "must" else 12][1], kind)
    assert refined(project).tolist() == start.tolist()


def test_a_move_takes_rows_from_their_own_cluster_only(project, start, ids, members):
    project.move(members[0][:8], ids[7], exact=True)
    labels = refined(project)
    changed = labels != start
    assert (set(start[changed]), set(labels[changed])) == ({ids[0]}, {ids[7]})


def test_moved_rows_stay_under_another_method_and_in_predict(project, ids, members):
    project.move(moved := members[0][:4], ids[7], exact=True)
    for method in ("guided", "sdec"):
        project.configure(method=method)
        labels = refined(project)
        assert set(labels[moved]) == {ids[7]}
        assert project.predict(table()[:ROWS]).tolist() == labels.tolist()


def test_the_count_holds_after_a_new_cluster_and_then_the_rows_rest(project, members):
    part = np.intersect1d(project.neighbours(members[4][0], 12), members[4])
    project.new_cluster(part, exact=True)
    project.refine()
    project.answer(*members[1][:2], "must")
    assert project.refine().clusters == project.settings.clusters == GROUPS + 1
    assert project.refine().moved == 0


def test_a_count_below_the_users_groups_keeps_them_and_says_why(project, start, ids, caplog):
    for cluster in ids[:5]:
        project.rename(cluster, f"Kept {cluster}")
    project.configure(clusters=3)
    labels = refined(project)
    assert all(np.mean(labels[start == cluster] == cluster) > 0.5 for cluster in ids[:5])
    reason = project._store.jobs.latest().message
    assert reason and reason in caplog.text


def test_the_name_and_id_of_an_undone_split_do_not_pass_to_the_next(project, ids):
    undone = project.split(ids[0]).cluster
    project.refine()
    project.rename(undone, "Refunds")
    project.undo()
    later = project.split(ids[2]).cluster
    project.refine()
    assert later != undone and later in project.names()
    assert "Refunds" not in project.names().values()


def test_clusters_that_were_set_aside_return_with_their_rows(project, start, ids, members):
    project.set_aside(np.concatenate(members[-4:]), exact=True)
    assert project.refine().clusters == GROUPS - 4
    project.bring_back(np.concatenate(members[-4:-1]))
    assert project.refine().clusters == GROUPS - 1
    assert [len(set(project.labels()[rows])) for rows in members[-4:]] == [1] * 4
    assert np.flatnonzero(project.labels() == -1).tolist() == members[-1].tolist()


def test_a_retraction_undoes_the_harm_of_an_answer_that_others_followed(project, start, members):
    wrong = project.answer(members[5][0], members[6][0], "must")
    assert (refined(project) != start).any()
    project.answer(*members[1][:2], "must")
    project.refine()
    project.retract(wrong)
    labels = refined(project)
    assert len({*zip(start, labels, strict=True)}) == len(set(labels)) == GROUPS


def test_names_stay_with_their_rows_when_rows_are_appended(project, start, ids):
    names = {cluster: f"Topic {cluster}" for cluster in ids}
    for cluster, name in names.items():
        project.rename(cluster, name)
    project.append(table()[ROWS:])
    labels = refined(project)
    assert project.names() == names
    assert np.mean(labels[:ROWS] != start) <= 0.01
    assert np.mean(labels[ROWS:] == start[: len(TRUTH) - ROWS]) > 0.85  # they repeat the groups


@pytest.mark.parametrize("mistake", ["pairs", "rows"])
def test_a_named_group_gives_back_what_a_mistake_brought_it(project, members, mistake):
    project.configure(clusters=None)
    start, (large, small) = refined(project), (members[2], members[11])
    project.rename(mine := start[small[0]], "Mine")
    assert mine not in start[large]
    if mistake == "pairs":
        wrong = [project.answer(a, b, "must") for a, b in zip(small[:12], large[:12], strict=True)]
    else:
        wrong = [project.assign(large[::3], "Mine")]
    assert np.mean(refined(project)[np.r_[small, large]] == mine) > 0.9

    project.answer(members[3][0], members[4][0], "cannot")  # so that no earlier version will do
    project.refine()
    for each in wrong:
        project.retract(each)
    labels = refined(project)
    assert set(labels[small]) == {mine} and mine not in labels[large]


def test_a_cluster_named_while_a_refinement_ends_it_is_kept(project, start, ids):
    def name_them():
        for cluster in ids:
            project.rename(cluster, f"Mine {cluster}")

    project.configure(clusters=5)
    project.refine(progress=lambda *now: now == ("Weighing the answers", 0) and name_them())
    assert project.labels().tolist() == start.tolist()
