"""Review's questions about whole groups, and a group's own map, as the app uses them."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.whole_groups import play, without_whole_groups
from linkwise import LinkwiseError
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.map.own_map import lay_out, proposed_parts
from linkwise.core.metrics import accuracy
from linkwise.core.project.answers import question_source
from linkwise.core.questions.whole_groups import WholeQuestion
from linkwise.core.records import Question
from linkwise.core.store.log_writer import Author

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


def asked(workspace, person="Ana", ask="both"):
    dealt = workspace.dealer.deal(person, ask)
    return [each for each in dealt if isinstance(each, WholeQuestion)]


def judge(workspace, question, said, author=ANA):
    workspace.whole_groups.judge(question.version, [*question.groups], said, author)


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


def test_mix_opens_with_the_split_that_is_due_and_a_typed_name_takes_its_half(coarse):
    project, cluster = coarse.project, home_of(coarse, 0)
    first, *others = coarse.dealer.deal("Ana", "both")
    assert first.groups == {cluster} and WholeQuestion not in map(type, others)
    sides = coarse.whole_groups.sides(first)
    assert sorted({*TRUTH[side.examples].tolist()}.pop() for side in sides) == [0, 1]
    assert sides[1].marked == project.preview_split(cluster).tolist()
    assert {type(each) for each in project.questions(3)} == {Question}

    judge(coarse, first, "yes")
    assert not asked(coarse)
    for group, name in enumerate(["ants", "bees"]):
        project.assign(group, name)
    assert accuracy(TRUTH, labels := refined(coarse)) == 1
    assert [project.names()[each] for each in labels[:2]] == ["ants", "bees"]
    assert not asked(coarse)


def test_merge_is_one_action_and_its_groups_can_still_be_chosen(fine):
    (question,) = asked(fine)
    members = {each: np.flatnonzero(fine.project.labels() == each)[:3] for each in question.groups}
    judge(fine, question, "yes")
    assert len({fine.chosen_group(id, rows.tolist()) for id, rows in members.items()}) == 1
    assert accuracy(TRUTH, refined(fine)) == 1
    fine.editor("Ana").undo()
    assert len(set(refined(fine))) == 6
    assert [each.groups for each in asked(fine)] == [question.groups]


@pytest.mark.parametrize("said", ["no", "unsure"])
def test_declined_question_returns_only_with_an_undo_or_a_real_change(coarse, said):
    (question,) = asked(coarse)
    judge(coarse, question, said)
    assert coarse.pending() == (said == "no")
    assert question.groups not in [e.groups for e in asked(Workspace(coarse.folder), ask="groups")]
    coarse.editor("Ana").undo()
    assert asked(coarse) == [question]
    coarse.editor("Ana").redo()

    for rows, is_asked in [(rows_of(2)[:10], False), (rows_of(2, 3)[:120], True)]:
        coarse.project.move(rows, *question.groups, exact=True)
        coarse.project.refine()
        assert question_source(coarse._state).whole.is_open(question.groups) == is_asked


def test_two_groups_that_are_kept_apart_stay_so_until_that_is_retracted(fine):
    (question,), project, before = asked(fine), fine.project, fine.project.labels()
    judge(fine, question, "no")
    (verdict,) = project.fixes().itertuples()
    assert (verdict.kind, verdict.by) == ("apart", "Ana")
    project.configure(clusters=None)
    assert question.groups <= {*refined(fine).tolist()}
    assert fine.unheeded(fine.log.standing()).broken == []
    assert np.mean(project.labels() == before) > 0.95

    project.retract(verdict.id)
    project.configure(clusters=5)
    assert accuracy(TRUTH, refined(fine)) == 1


def test_a_group_that_is_kept_whole_stays_so_until_that_is_retracted(coarse):
    (question,), project = asked(coarse), coarse.project
    judge(coarse, question, "no")
    project.configure(clusters=5)
    assert {*refined(coarse)[rows_of(0, 1)].tolist()} == question.groups

    project.retract(project.fixes()["id"].item())
    assert question_source(coarse._state).whole.verdicts == []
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


def test_a_late_no_brings_back_the_two_groups_that_a_refinement_has_merged(fine):
    (question,), before = asked(fine), fine.project.labels()
    fine.project.configure(clusters=5)
    refined(fine)
    judge(fine, question, "no")
    assert accuracy(before, refined(fine)) == 1


def test_a_later_merge_or_split_overrules_a_verdict(fine):
    project, (one, other, third) = fine.project, (home_of(fine, each) for each in range(3))
    apart, whole = project.keep_apart(one, other), project.keep_whole(third)
    assert project.merge(other, one).overruled == [apart.id]
    rows = np.flatnonzero(project.labels() == third)
    assert project.split(third, rows[::2]).overruled == [whole.id]
    with pytest.raises(LinkwiseError, match="cannot be kept from itself"):
        project.keep_apart(third, third)


def test_differently_named_locked_and_other_groups_are_not_asked_about(fine):
    (question,) = asked(fine)
    one, other = question.groups
    fine.editor("Ana").rename_all({one: "ants", other: "bees"})
    assert not asked(fine)
    fine.editor("Ana").undo()
    fine.project.lock(one)
    fine.project.assign(np.flatnonzero(fine.project.labels() == other)[:9], "Other")
    fine.project.refine()
    closed = {one, *(id for id, name in fine.project.names().items() if name == "Other")}
    ranked = question_source(fine._state).whole.ranked()
    assert len(closed) == 2 and all(closed.isdisjoint(each.groups) for _, each in ranked)


def test_one_merge_takes_the_place_of_further_pairs_between_two_groups(coarse):
    pair, groups = Question(2, 3, 80, ""), {home_of(coarse, 2), home_of(coarse, 3)}

    def in_place_of(pair):
        """What the mix asks first, if that pair is the most useful by far."""
        source = replace(question_source(coarse._state), rank_pairs=lambda *_: iter([(99, pair)]))
        return next(source.ranked("both", (), (), None))

    assert in_place_of(pair) == pair
    coarse.project.answer(7, 8, "must", insist=False)
    about_few_rows = Question(2, 3, 5, "")
    assert in_place_of(about_few_rows) == about_few_rows
    merge = in_place_of(pair)
    assert merge.groups == groups
    judge(coarse, merge, "no")
    assert in_place_of(pair) not in (pair, merge)


def test_merging_a_split_again_is_worth_more_once_rows_are_assigned_across_it(coarse):
    project, cluster, rows = coarse.project, home_of(coarse, 2), rows_of(2)
    leaving = project.preview_split(cluster)
    new = project.split(cluster).cluster

    def worth():
        project.refine()
        ranked = question_source(coarse._state).whole.ranked()
        return next(worth for worth, each in ranked if each.groups == {cluster, new})

    before = worth()
    project.assign(np.setdiff1d(rows, leaving)[0], "cats")
    for row in leaving[:2]:
        project.assign(row, "cats")
    assert worth() > 2 * abs(before)


def test_late_yes_merges_the_rows_that_were_shown_and_no_others(fine):
    shown = WholeQuestion(frozenset(home_of(fine, each) for each in (1, 4)), 1, "")
    rows = np.flatnonzero(np.isin(fine.project.labels(), [*shown.groups]))
    fine.project.configure(clusters=3)
    before = refined(fine)
    assert np.sum(np.isin(before, before[rows])) > len(rows)
    judge(fine, shown, "yes")
    after, others = refined(fine), np.setdiff1d(np.arange(400), rows)
    assert np.flatnonzero(after == after[rows[0]]).tolist() == rows.tolist()
    assert (after[others] == before[others]).all()


def test_team_never_holds_one_group_twice_and_a_colleagues_fix_stands(coarse):
    for person in ("Ana", "Ben"):
        coarse.dealer.greet(person)
    hands = {person: asked(coarse, person, "groups") for person in ("Ana", "Ben")}
    held = [id for hand in hands.values() for each in hand for id in each.groups]
    assert len(held) == len(set(held)) > 1
    first = hands["Ana"][0]
    coarse.project.split(home_of(coarse, 0), rows_of(0)[:40], by="Ben")
    assert first not in asked(coarse, "Ana", "groups")
    with pytest.raises(LinkwiseError, match="regrouped those rows meanwhile"):
        judge(coarse, first, "yes")


@pytest.mark.parametrize(
    "given", [(1, [], "yes"), (1, [0, 99], "no"), (1, [0, 1, 2], "no"), (9, [0], "no"), (1, [0], 1)]
)
def test_answer_to_no_real_question_is_refused(coarse, given):
    with pytest.raises(LinkwiseError):
        coarse.whole_groups.judge(*given, ANA)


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
    assert (refined(coarse) == before).all() and not coarse._state.groups().names


def test_dividing_several_groups_anew_keeps_the_named_one_and_ends_the_spare(fine):
    (question,) = asked(fine)
    sizes = np.bincount(labels := fine.project.labels())
    small, large = sorted(question.groups, key=sizes.__getitem__)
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


def test_benchmark_asks_about_whole_groups_in_one_arm_only(coarse):
    assert not [*without_whole_groups(coarse.project).whole.ranked()]
    _, end = play(coarse.project, TRUTH, 25, 0.0, True, 0)
    assert end == {"effort": 25, "acc": 1, "split yes": 1}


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
