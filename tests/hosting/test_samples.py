from linkwise import Project
from linkwise.core.hosting.home import create_comments_sample


def test_the_comments_start_in_the_groups_of_their_codebook(tmp_path):
    create_comments_sample(tmp_path / "p")
    project = Project.open(tmp_path / "p")
    project.refine()
    names, labels = project.names(), project.labels()
    assert len(project) == 300 and project.notes == [] and labels.min() >= 0
    assert {*names.values()} == {*project.codebook()["name"]}
    for text, group in [("far too expensive", "Fares and tickets"), ("spotless", "Cleanliness")]:
        assert [names[each] for each in labels[project.search(f'"{text}"')]] == [group]
