from linkwise import Project
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.project.advice import advice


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
