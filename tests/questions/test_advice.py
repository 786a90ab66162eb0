from dataclasses import replace

import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.project.advice import advice
from linkwise.core.questions.intervals import Interval
from linkwise.core.questions.next_step import Outlook, verdicts_needed, with_next_step
from linkwise.core.questions.stopping import Advice


def test_unsure_answers_about_pairs_and_rows_prove_nothing(refined_folder):
    workspace = Workspace(refined_folder)
    project = workspace.project
    for row in range(105):
        project.answer(row, row + 1, "unsure")
        workspace.editor(None).pass_over(row)
    assert project.refine().moved == 0
    given = advice(project._state)
    assert (given.stop, given.recent_answers) == (False, None)


def test_a_poor_audit_overrules_the_advice_until_the_clusters_have_really_changed(refined_folder):
    project = Project.open(refined_folder)

    def judge(same):
        for pair in pairs:
            project.audit(pair.a, pair.b, same(pair.a % 3, pair.b % 3))
        return advice(project._state)

    pairs = project.audit_questions(40)
    assert "Answer more, or split" in judge(lambda a, b: False).reason
    for row in range(60):
        project.answer(row, row + 60, "must")
    project.refine()
    assert judge(lambda a, b: a == b).stop
    split_up = judge(lambda a, b: True)
    assert not split_up.stop
    assert "so merge the clusters" in split_up.reason
    mixed = judge(lambda a, b: False)
    assert (mixed.stop, mixed.recent_answers) == (False, 60)
    assert "only 0% of the time" in mixed.reason

    project.set_aside([0], exact=True)
    project.refine()
    assert project.quality().out_of_date
    assert "In the audit" in advice(project._state).reason
    project.merge(0, 1)
    project.refine()
    assert "In the audit" not in advice(project._state).reason


def outlook(**changes):
    """A finished spot check of a project that is well under way."""
    usual = Outlook(Interval(0.84, 0.76, 0.9), 100, 0, 0, 0, 200, 9, 0.95, 420)
    return replace(usual, **changes)


@pytest.mark.parametrize(
    ("changes", "step", "words"),
    [
        ({}, "check", "84% are right, between 76% and 90%. About 420 checks"),
        ({"answered": 10}, "answer", "first answers"),
        ({"checked": 0, "wanted": 100}, "spot-check", "Label 100 random rows"),
        ({"checked": 0, "wanted": 100, "checks_left": 0}, "spot-check", "Only a spot check"),
        ({"wanted": 12, "due": 12}, "spot-check", "top it up"),
        ({"accuracy": Interval(0.95, 0.89, 0.98), "checks_left": 0}, "stop", "reaches below"),
        ({"accuracy": Interval(1, 0.96, 1), "checks_left": 0}, "stop", "whole margin"),
        ({"wanted": 100, "checks_left": 0}, "spot-check", "100 more random rows to confirm"),
        ({"disputed": 8}, "check", "8 verdicts went against"),
        ({"target": None, "accuracy": Interval(0.7, 0.6, 0.8)}, "check", "will raise that"),
        ({"target": None}, "stop", "84% are right"),
    ],
)
def test_the_next_step_follows_the_target_and_the_spot_check(changes, step, words):
    given = with_next_step(Advice(True, "Still.", 0, 25, 0, "stop"), outlook(**changes))
    assert (given.step, given.stop) == (step, step == "stop")
    assert words in given.reason


def test_a_target_that_only_the_estimate_meets_takes_a_second_hundred_verdicts():
    found = Interval(0.93, 0.86, 0.97)
    needed = [verdicts_needed(found, 100, target) for target in (None, 0.85, 0.9, 0.95)]
    assert needed == [100, 100, 200, 100]


def test_named_groups_are_never_told_to_merge_and_their_target_can_be_undone(refined_folder):
    project = Project.open(refined_folder)
    for pair in project.audit_questions(40):
        project.audit(pair.a, pair.b, True)
    assert "merge" in project.advice().reason
    project.assign(range(60), ["ant", "bee", "cat"] * 20)
    project.refine()
    assert "merge" not in project.advice().reason
    for row in project.spot_check_rows(100):
        project.spot_check(row, ["ant", "bee", "cat" if row < 60 else "ant"][row % 3])
    project.target = 0.95
    assert (project.advice().step, project.advice().checks_left > 0) == ("check", True)
    project.target = 0.6
    assert (project.advice().step, project.advice().checks_left) == ("stop", 0)
    assert project.undo() and project.target == 0.95
    with pytest.raises(LinkwiseError, match="from 0 to 1"):
        project.target = 95
