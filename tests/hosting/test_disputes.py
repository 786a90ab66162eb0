from linkwise.core.hosting.disputes import open_disputes
from linkwise.core.hosting.workspace import Workspace


def test_rows_of_a_large_assignment_are_settled_by_giving_the_verdict_again(new_folder):
    workspace = Workspace(new_folder)
    project = workspace.project

    def disputed():
        found = open_disputes(workspace.log.standing(), project.disagreements())
        return [None if rows is None else rows.tolist() for _, rows in found]

    project.answer(0, 1, "must", by="simulated one")
    project.answer(0, 1, "cannot", by="simulated two")
    project.assign(range(10), "ants", by="simulated one")
    project.assign([4, 7], "bees", by="simulated two")
    assert disputed() == [None, [4, 7]]
    project.assign([4], "bees", by="simulated three")
    assert disputed() == [None, [7]]
    project.assign([7], "bees", by="simulated two")
    assert disputed() == [None]
