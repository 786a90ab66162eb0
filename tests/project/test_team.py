"""Several simulated people on one project."""

import numpy as np
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.evidence.agreement import krippendorff_alpha, shared_verdicts
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.records import Answer, pair_of

ONE, TWO, THREE = (f"simulated {number}" for number in (1, 2, 3))


def verdict(a, b, wrong=False):
    return "must" if ((a - b) % 3 == 0) != wrong else "cannot"


def alpha_of(*people):
    """Each person's verdicts, pair by pair: 1 for the same, 0 for not, a space for none."""
    given = [
        Answer(0, 0, pair + 1, "must" if value == "1" else "cannot", str(person), 0)
        for person, values in enumerate(people)
        for pair, value in enumerate(values)
        if value != " "
    ]
    return krippendorff_alpha(shared_verdicts(given, {}))


def test_alpha_matches_cases_worked_by_hand():
    # 4 of 10 pairs clash, and 6 of the 20 verdicts are "same".
    assert alpha_of("0100000010", "1110010000") == pytest.approx(1 - 19 * 4 / (6 * 14))
    # The last pair has one verdict, and drops out. The first has two clashes, each of weight 1/2.
    assert alpha_of("1101", "110 ", "0 0 ") == pytest.approx(1 - 7 * 1 / (4 * 4))
    assert (alpha_of("10", "10"), alpha_of("11", "11"), alpha_of("10")) == (1, None, None)


def test_undo_and_redo_act_on_ones_own(new_folder):
    workspace = Workspace(new_folder)
    project = workspace.project
    for row, person in enumerate([ONE, None, TWO], 1):
        project.answer(0, row, "should", by=person)
    assert not project.undo(by=THREE)
    assert project.undo(by=ONE) and not project.undo(by=ONE) and not project.redo(by=TWO)
    workspace.editor(None, "key").undo()
    assert project.answers()["by"].tolist() == [TWO]
    project.answer(0, 4, "should", by=TWO)
    assert Project.open(new_folder).redo(by=ONE)
    assert project.undo() and project.answers()["by"].tolist() == [TWO, TWO]


def test_all_of_one_persons_work_goes_and_comes_back_in_one_step(refined_folder):
    project = Project.open(refined_folder)
    for row, person in enumerate([ONE, TWO, ONE], 1):
        project.answer(0, row, "should", by=person)
    project.lock(project.labels()[0], by=ONE)
    assert project.people()[["by", "answers", "fixes"]].to_numpy().tolist() == [
        [ONE, 2, 1],
        [TWO, 1, 0],
    ]
    assert project.retract_all(ONE, by=TWO, key="k") == 3
    project.answer(0, 9, "must", by=ONE)
    assert project.retract_all(ONE, by=TWO, key="k") == 0
    assert (project.answers()["b"].tolist(), len(project.fixes())) == ([2, 9], 0)
    assert project.undo(by=TWO)
    assert (project.answers()["b"].tolist(), len(project.fixes())) == ([1, 2, 3, 9], 1)


def test_settling_a_disagreement_leaves_the_agreement_as_it_was(new_folder):
    project = Project.open(new_folder)
    for row in range(1, 7):
        project.answer(0, row, verdict(0, row), by=ONE)
        last = project.answer(row, 0, verdict(0, row, wrong=row == 6), by=TWO)
    before = project.agreement()
    assert (project.disagreements(), before.pairs) == ([[last - 1, last]], 6)
    project.retract(last, by=ONE)
    assert (project.disagreements(), project.agreement()) == ([], before)
    project.undo(by=ONE)
    project.change_answer(last, "must", by=TWO)  # a slip, mended by its author
    assert project.agreement().alpha == 1 > before.alpha


def test_assignments_of_one_row_agree_or_differ_and_merged_groups_are_one(refined_folder):
    project = Project.open(refined_folder)
    ants, bees, cats = project.labels()[:3]
    project.assign([0, 3, 6], ants, by=ONE)
    project.assign([0, 3], ants, by=TWO)
    differing = [project.assign([1, 4], group, by=by) for group, by in ((bees, ONE), (cats, TWO))]
    assert project.disagreements() == [differing]
    # 2 of 4 rows clash. Of the 8 verdicts, 4 are ants, 2 are bees and 2 are cats.
    agreement = project.agreement()
    assert (agreement.pairs, agreement.rows) == (0, 4)
    assert agreement.alpha == pytest.approx(1 - 7 * 4 / (64 - 16 - 4 - 4))
    project.retract(differing[1], by=ONE)
    assert (project.disagreements(), project.agreement()) == ([], agreement)
    project.undo(by=ONE)

    project.merge(bees, cats, by=ONE)
    for _ in range(2):
        assert (project.disagreements(), project.agreement().alpha) == ([], 1)
        project.refine()
    counted = project.people()[["by", "answers", "fixes", "assignments"]]
    assert counted.to_numpy().tolist() == [[ONE, 0, 1, 5], [TWO, 0, 0, 4]]
    assert project.history()[["fixes", "assignments"]].to_numpy().tolist()[:2] == [[0, 0], [1, 9]]
    assert (project.retract_all(TWO), project.agreement().rows) == (2, 0)


def test_the_careless_weigh_less_and_yield_in_a_dispute(refined_folder):
    project, rng = Project.open(refined_folder), np.random.default_rng(0)
    for place, (a, b) in enumerate(rng.permutation(np.arange(6, 120)).reshape(-1, 2)):
        project.answer(a, b, verdict(a, b, wrong=place % 4 == 1), by=(ONE, TWO)[place % 2])
    # Two wrong answers about like pairs, and the careful one's right answer to a third.
    alike = [project.answer(a, a + 3, "cannot", by=by) for a, by in ((0, ONE), (1, TWO))]
    right, wrong = (
        project.answer(2, 5, kind, by=by) for kind, by in (("must", ONE), ("cannot", TWO))
    )
    project.refine()
    rates = project.people().set_index("by")["error_rate"]
    assert rates[ONE] < 0.1 and rates[TWO] > 0.25
    mistaken = project.suspects().set_index("id")["mistaken"]
    assert mistaken[alike[1]] > mistaken[alike[0]] + 0.1
    assert project.answers().set_index("id")["holds"][[right, wrong]].tolist() == [True, False]


@pytest.mark.parametrize("share", [0, 0.25, 1])
def test_the_chosen_share_of_questions_are_second_opinions(refined_folder, share):
    project = Project.open(refined_folder)
    project.overlap = share
    first = {pair_of(each) for each in project.questions(12, by=ONE)}
    for a, b in first:
        project.answer(a, b, verdict(a, b), by=ONE)
    second = {pair_of(each) for each in project.questions(12, by=TWO)}
    assert (len(second), len(first & second)) == (12, 12 * share)
    assert not first & {pair_of(each) for each in project.questions(12, by=ONE)}


def test_people_at_work_together_hold_different_questions_but_for_the_overlap(refined_folder):
    workspace, people = Workspace(refined_folder), [ONE, TWO, THREE]
    workspace.project.overlap = 0.25
    for person in people:
        workspace.dealer.greet(person)
    for _ in range(8):
        hands = [[*map(pair_of, workspace.dealer.deal(person))] for person in people]
        assert len({pair for hand in hands for pair in hand}) == 9
        for person, ((a, b), *_) in zip(people, hands, strict=True):
            workspace.project.answer(a, b, verdict(a, b), by=person)
    assert workspace.project.agreement().pairs == 6


@pytest.mark.parametrize("share", [-0.1, 2, float("nan"), "0.1", True])
def test_an_overlap_is_a_share(new_folder, share):
    with pytest.raises(LinkwiseError, match="from 0 to 1"):
        Project.open(new_folder).overlap = share
