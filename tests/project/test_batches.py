import numpy as np
import pytest

from linkwise import LinkwiseError
from linkwise.core.hosting.workspace import Workspace


@pytest.fixture
def workspace(refined_folder):
    workspace = Workspace(refined_folder)
    workspace.project.configure(overrides={"steps": 20})
    return workspace


def test_a_batch_comes_out_and_later_work_on_the_earlier_rows_stays(workspace, blobs):
    project, editor = workspace.project, workspace.editor("Ana")
    ant, bee, cat = project.labels()[:3].tolist()
    with pytest.raises(LinkwiseError, match="No rows have been added"):
        editor.take_out_batch(120)
    project.append(blobs[:60:3])
    project.refine()
    trends = workspace.inbox().changes["trend"]
    assert trends[[ant, bee, cat]].tolist() == [1, -1, -1]

    project.assign([1, 120], ant, by="Ben")
    project.assign(121, cat, by="Ben")
    project.merge(bee, cat)
    project.answer(0, 3, "must")
    project.answer(0, 125, "must")
    project.refine()
    with_batch = project.labels()
    editor.take_out_batch(140)
    with pytest.raises(LinkwiseError, match="changed meanwhile"):
        editor.take_out_batch(140)
    project.refine()
    assert project.assignments()[["row", "by"]].values.tolist() == [[1, "Ben"]]
    assert (len(project.answers()), project.fixes()["kind"].tolist()) == (1, ["merge"])
    assert project.labels()[:3].tolist() == [ant, ant, bee] and cat not in project.labels()
    assert (len(project), workspace.inbox().batch) == (120, 0)

    editor.undo()
    project.refine()
    assert np.array_equal(project.labels(), with_batch)
    assert project.assignments()["row"].tolist() == [1, 120, 121]


def test_a_batch_comes_out_after_a_change_of_roles_and_another_takes_its_place(workspace, blobs):
    project = workspace.project
    first = project.labels()
    project.append(blobs[:6])
    project.assign(122, "Gone")
    for role in ("ignored", "number"):
        project.revise(roles={"d": role})
    workspace.editor(None).take_out_batch(126)
    project.append(blobs[1:4])
    project.refine()
    assert project.labels().tolist() == [*first, *first[1:4]] and project.assignments().empty
