"""Merges, splits, verdicts and a group's own map, as the app uses them."""

import numpy as np
import pytest

from linkwise import LinkwiseError
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.map.own_map import lay_out, proposed_parts
from linkwise.core.metrics import accuracy
from linkwise.core.store.log_writer import Author
from linkwise.pages.server.actions import carry_out

from ..five_blobs import POINTS, TRUTH, copy_of, first_version, rows_of

ANA = Author("Ana")


@pytest.fixture(scope="module")
def firsts(tmp_path_factory):
    return {n: first_version(tmp_path_factory.mktemp("five") / "p", n) for n in (4, 6)}


@pytest.fixture
def coarse(firsts, tmp_path):
    """The groups 0 and 1 share a cluster."""
    return Workspace(copy_of(firsts[4], tmp_path))


@pytest.fixture
def fine(firsts, tmp_path):
    """One group is cut in two."""
    return Workspace(copy_of(firsts[6], tmp_path))


def fix(workspace, kind, cluster, other=None):
    """As the Groups screen sends it. Returns the refusals."""
    action = {"type": "fix", "kind": kind, "cluster": cluster, "other": other, "key": kind}
    return carry_out(workspace, "Ana", [action], 1)["refusals"]


def halves(fine):
    """The two clusters of the group that is cut in two."""
    labels = fine.project.labels()
    return max((np.unique(labels[rows_of(each)]).tolist() for each in range(5)), key=len)


def refined(workspace):
    workspace.project.refine()
    return workspace.project.labels()


def home_of(workspace, group):
    return int(workspace.project.labels()[group])


def divide(workspace, groups, parts, names=(), picked=(), since=0):
    given = [{"rows": rows.tolist(), "name": ""} for rows in parts]
    for part, name in zip(given, names, strict=False):
        part["name"] = name
    given[-1]["picked"] = [*picked]
    workspace.own_maps.divide(groups, given, since, ANA)


def test_a_typed_name_takes_its_half_of_a_split(coarse):
    project = coarse.project
    project.split(home_of(coarse, 0))
    for group, name in enumerate(["ants", "bees"]):
        project.assign(group, name)
    assert accuracy(TRUTH, labels := refined(coarse)) == 1
    assert [project.names()[each] for each in labels[:2]] == ["ants", "bees"]


def test_merge_is_one_action_and_its_groups_can_still_be_chosen(fine):
    members = {each: np.flatnonzero(fine.project.labels() == each)[:3] for each in halves(fine)}
    assert fix(fine, "merge", *members) == []
    assert len({fine.chosen_group(id, rows.tolist()) for id, rows in members.items()}) == 1
    assert accuracy(TRUTH, refined(fine)) == 1
    fine.editor("Ana").undo()
    assert len(set(refined(fine))) == 6


def test_two_groups_that_are_kept_apart_stay_so_until_that_is_retracted(fine):
    groups, project, before = halves(fine), fine.project, fine.project.labels()
    assert fix(fine, "apart", *groups) == []
    (verdict,) = project.fixes().itertuples()
    assert (verdict.kind, verdict.by) == ("apart", "Ana")
    project.configure(clusters=None)
    assert {*groups} <= {*refined(fine).tolist()}
    assert fine.unheeded(fine.log.standing()).broken == []
    assert np.mean(project.labels() == before) > 0.95

    project.retract(verdict.id)
    project.configure(clusters=5)
    assert accuracy(TRUTH, refined(fine)) == 1


def test_a_group_that_is_kept_whole_stays_so_until_that_is_retracted(coarse):
    cluster, project = home_of(coarse, 0), coarse.project
    assert fix(coarse, "whole", cluster) == []
    assert coarse.pending() == 1
    project.configure(clusters=5)
    assert {*refined(coarse)[rows_of(0, 1)].tolist()} == {cluster}

    project.retract(project.fixes()["id"].item())
    project.configure(clusters=None)
    assert accuracy(TRUTH, refined(coarse)) == 1


def test_assigned_rows_draw_no_others_out_of_a_group_that_is_kept_whole(coarse):
    project, bees = coarse.project, rows_of(1)
    verdict = project.keep_whole(home_of(coarse, 0))
    project.assign([0, *bees[:2]], ["ants", "bees", "bees"])
    assert np.sum(refined(coarse)[rows_of(0, 1)] != verdict.cluster) == 2
    assert project.conflicts() == []

    many = project.assign(bees[:40], "bees")
    assert project.conflicts() == [[verdict.id, many]]
    project.retract(verdict.id)
    assert accuracy(TRUTH[rows_of(0, 1)], refined(coarse)[rows_of(0, 1)]) == 1


def test_a_verdict_stays_overruled_when_a_batch_is_taken_out(fine):
    project, groups = fine.project, [home_of(fine, each) for each in range(2)]
    project.append(POINTS[:5])
    project.refine()
    project.keep_apart(*groups)
    project.merge(*groups)
    fine.editor("Ana").take_out_batch(len(project))
    project.refine()
    assert fine.unheeded(fine.log.standing()).broken == project.conflicts() == []


def test_a_later_merge_or_split_overrules_a_verdict(fine):
    project, (one, other, third) = fine.project, (home_of(fine, each) for each in range(3))
    apart, whole = project.keep_apart(one, other), project.keep_whole(third)
    assert project.merge(other, one).overruled == [apart.id]
    rows = np.flatnonzero(project.labels() == third)
    assert project.split(third, rows[::2]).overruled == [whole.id]
    with pytest.raises(LinkwiseError, match="cannot be kept from itself"):
        project.keep_apart(third, third)


@pytest.mark.parametrize(
    "given", [("whole", None), ("whole", 99), ("apart", 0), ("apart", 0, 0), ("apart", 0, 99)]
)
def test_verdict_on_no_real_groups_is_refused(coarse, given):
    assert len(fix(coarse, *given)) == 1
    assert coarse.project.fixes().empty


def test_late_division_is_refused_and_a_colleagues_fix_stands(coarse):
    cluster, since = home_of(coarse, 0), coarse.log.last_event()
    coarse.project.split(cluster, rows_of(0)[:40], by="Ben")
    with pytest.raises(LinkwiseError, match="regrouped those rows meanwhile"):
        divide(coarse, [cluster], [rows_of(0), rows_of(1)], since=since)


def test_own_map_proposes_the_parts_and_changes_their_number(coarse):
    found = coarse.own_maps.open([home_of(coarse, 0)])
    assert found.rows.tolist() == rows_of(0, 1).tolist()
    assert accuracy(TRUTH[found.rows], found.proposed) == 1
    more = coarse.own_maps.with_count(found.rows, found.proposed, 4)
    assert len(set(more)) == len({*zip(more, found.proposed, strict=True)}) == 4
    assert (coarse.own_maps.with_count(found.rows, more, 2) == found.proposed).all()


def test_own_map_of_copies_has_one_part_and_that_of_two_rows_two():
    for points in (np.ones((30, 3)), np.ones((2, 1))):
        assert not proposed_parts(points, lay_out(points)).any()
    assert sorted(proposed_parts(POINTS[:2], lay_out(POINTS[:2]))) == [0, 1]


def test_division_is_one_action_that_lasts_under_the_groups_parent(coarse):
    project, cluster, before = coarse.project, home_of(coarse, 0), coarse.project.labels()
    project.set_parent(cluster, "Insects")
    ants, bees = rows_of(0), rows_of(1)
    parts = [ants[:-10], bees[20:], bees[:20]]  # the last ten ants were not on the map
    divide(coarse, [cluster], parts, ["ants", "bees", "wasps"], picked=bees[:20].tolist())
    for row, name in [(5, "ants"), (2, "cats"), (bees[-1], "bees"), (bees[0], "wasps")]:
        project.assign(row, name)
    labels, names = refined(coarse), project.names()
    assert {names[each] for each in labels[ants]} == {"ants"}
    assert {names[each] for each in labels[bees[:20]]} == {"wasps"}
    assert np.mean(labels[bees[20:]] == labels[bees[-1]]) > 0.5
    assert project.parents() == dict.fromkeys(labels[rows_of(0, 1)].tolist(), "Insects")
    for id in project.assignments()["id"]:
        project.retract(id)
    coarse.editor("Ana").undo()
    assert (refined(coarse) == before).all() and not coarse.state.groups().names


def test_dividing_several_groups_anew_keeps_the_named_one_and_ends_the_spare(fine):
    sizes = np.bincount(labels := fine.project.labels())
    small, large = sorted(halves(fine), key=sizes.__getitem__)
    cut = int(TRUTH[labels == small][0])
    whole = home_of(fine, other := (cut + 1) % 5)
    fine.project.rename(small, "ants")
    parts = [np.r_[rows_of(cut), rows_of(other)[:5]], rows_of(other)[5:]]
    divide(fine, [small, large, whole], parts, ["ants", "bees"])
    after = refined(fine)
    assert [{*after[rows].tolist()} for rows in parts] == [{small}, {whole}]
    assert fine.project.settings.clusters == len(set(after)) == 5


def test_part_of_other_under_a_new_name_is_an_ordinary_group(coarse):
    project = coarse.project
    project.assign(rows_of(1), "Other")
    other = refined(coarse)[1]
    parts = [rows_of(1)[:50], rows_of(1)[50:]]
    divide(coarse, [int(other)], parts, ["bees", "wasps"], since=coarse.log.last_event())
    project.assign(2, "Other")
    labels, names = refined(coarse), project.names()
    assert [{names[each] for each in labels[rows]} for rows in parts] == [{"bees"}, {"wasps"}]
    assert names[labels[2]] == "Other" and np.sum(labels == labels[2]) == 1


@pytest.mark.parametrize(
    ("parts", "names", "why"),
    [
        ([rows_of(0)], [], "from 2 to"),
        ([rows_of(0), rows_of(0, 1)], [], "two parts"),
        ([rows_of(0), rows_of(1)], ["ants", "Ants"], "Two groups would be called"),
        ([rows_of(0), rows_of(1)], ["Cats"], "Two groups would be called"),
    ],
)
def test_faulty_division_is_refused_whole(coarse, parts, names, why):
    coarse.project.rename(home_of(coarse, 2), "cats")
    with pytest.raises(LinkwiseError, match=why):
        divide(coarse, [home_of(coarse, 0)], parts, names)
    assert coarse.project.fixes().empty


def test_own_map_says_which_named_groups_a_division_would_end(coarse):
    names = {home_of(coarse, 2): "cats", home_of(coarse, 3): "dogs", home_of(coarse, 4): "eels"}
    coarse.editor("Ana").rename_all(names)
    found = coarse.own_maps.open([*names])
    assert coarse.own_maps.described(found.rows, found.present).ended == []

    fewer = (TRUTH[found.rows] == 4).astype(int)
    said = coarse.own_maps.described(found.rows, fewer)
    parts = [found.rows[fewer == each] for each in (0, 1)]
    divide(coarse, [*names], parts, [part.name for part in said.parts])
    left = {each.name for each in coarse.choices.listing().groups}
    assert said.ended in (["cats"], ["dogs"])
    assert {*names.values()} - left == {*said.ended}
