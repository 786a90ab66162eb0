import numpy as np
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.grouping.linkage import related_groups
from linkwise.core.hosting.workspace import Workspace


@pytest.fixture
def project(refined_folder):
    project = Project.open(refined_folder)
    project.configure(overrides={"steps": 20})
    for row, name in enumerate(["ant", "bee", "cat"]):
        project.rename(int(project.labels()[row]), name)
    return project


def paths(project, blobs):
    return project.model().predict_table(blobs[:3]).get("cluster_path", None)


def test_groups_and_parents_nest_and_the_model_carries_the_path(project, blobs, refined_folder):
    ant, bee, cat = project.labels()[:3].tolist()
    assert project.parents() == {} and paths(project, blobs) is None
    project.set_parent([" ANT ", bee], "Insects")
    project.set_parent(["insects", "cat"], "<b>Animals</b>")
    expected = {ant: "Insects", bee: "Insects", cat: "<b>Animals</b>", "Insects": "<b>Animals</b>"}
    assert Project.open(refined_folder).parents() == expected
    assert paths(project, blobs)[0] == "<b>Animals</b> > Insects > ant"

    project.set_parent(["Insects", cat], None)
    assert project.parents() == {ant: "Insects", bee: "Insects"}
    project.set_parent([ant, bee], None)
    assert project.parents() == {} and paths(project, blobs) is None


def test_a_path_makes_its_levels_and_an_emptied_parent_is_forgotten(project):
    ant = int(project.labels()[0])
    project.set_parent("ant", "Animals > Insects")
    assert project.parents() == {ant: "Insects", "Insects": "Animals"}
    project.set_parent("ant", None)
    project.set_parent("ant", "insects")
    assert project.parents() == {ant: "insects"}


def test_a_group_can_share_its_name_with_its_parent(project):
    project.set_parent(["ant", "bee"], "Ant")
    project.set_parent("ant", "Ant")
    assert project.parents() == dict.fromkeys(project.labels()[:2].tolist(), "Ant")


@pytest.mark.parametrize(
    ("groups", "parent", "message"),
    [
        (["cat", "Animals"], "Insects", "cannot go under itself"),
        ("Insects", "insects", "cannot go under itself"),
        (["cat", "dog"], "Pets", 'is called "dog"'),
        (99, "Pets", "no cluster 99"),
        ("cat", " ", "cannot be empty"),
        ("cat", 3, "must be text"),
        ("cat", "x" * 201, "at most 200"),
        ("cat", "a > > b", "cannot hold"),
        ("cat", " > ".join(map(str, range(500))), "500 levels of parents, and the limit is 50"),
        ("Animals", " > ".join(map(str, range(49))), "51 levels"),
    ],
)
def test_a_refused_move_changes_nothing(project, groups, parent, message):
    project.set_parent("ant", "Animals > Insects")
    before = project.parents()
    with pytest.raises(LinkwiseError, match=message):
        project.set_parent(groups, parent)
    assert project.parents() == before


def test_a_split_part_stays_under_the_parent_and_a_merged_group_leaves(project):
    ant, bee, cat = project.labels()[:3].tolist()
    project.set_parent([ant, bee], "Insects")
    part = project.split(ant, np.arange(0, 60, 3)).cluster
    project.merge(cat, bee)
    assert project.parents() == dict.fromkeys([ant, part, cat], "Insects")


def test_a_placed_group_outlasts_a_lower_count(refined_folder):
    project = Project.open(refined_folder)
    labels = project.labels()
    project.set_parent(np.unique(labels), "All")
    project.configure(clusters=2, overrides={"steps": 20})
    project.refine()
    assert project.labels().tolist() == labels.tolist()


def test_a_parent_is_renamed_or_removed_in_one_action(project, refined_folder):
    ant, editor = int(project.labels()[0]), Workspace(refined_folder).editor("Ana")
    project.set_parent(ant, "Animals > Insects")
    editor.rename_parent("insects", "INSECTS")
    assert project.parents() == {ant: "INSECTS", "INSECTS": "Animals"}
    project.set_parent("cat", "Animals > Mammals")
    with pytest.raises(LinkwiseError, match="Another parent"):
        editor.rename_parent("Insects", "mammals")
    project.undo()
    editor.rename_parent("Insects", "")
    assert project.parents() == {ant: "Animals"}
    for _ in range(2):
        editor.undo()
    assert project.parents() == {ant: "Insects", "Insects": "Animals"}


def test_a_parent_is_known_by_its_place_and_not_by_its_name(project, blobs, refined_folder):
    ant, bee, _ = project.labels()[:3].tolist()
    project.set_parent("ant", "Travel > General")
    project.set_parent("bee", "Home > General")
    assert [*paths(project, blobs)] == ["Travel > General > ant", "Home > General > bee", "cat"]
    assert project.parents() == {
        ant: "Travel > General", bee: "Home > General",
        "Travel > General": "Travel", "Home > General": "Home",
    }  # fmt: skip
    with pytest.raises(LinkwiseError, match='2 parents are called "General"'):
        project.set_parent("cat", "General")
    project.set_parent("cat", "home > general")
    Workspace(refined_folder).editor(None).rename_parent("Travel > General", "Misc")
    project.set_parent("Home", "Travel")
    assert [*paths(project, blobs)] == [
        "Travel > Misc > ant", "Travel > Home > General > bee", "Travel > Home > General > cat",
    ]  # fmt: skip


def test_the_deepest_tree_is_exported(project, tmp_path):
    project.set_parent("ant", " > ".join(f"Level {each}" for each in range(50)))
    project.export_report(tmp_path / "report.html")
    project.export_map(tmp_path / "map.html")
    assert "Level 49" in (tmp_path / "report.html").read_text()


def test_a_second_group_of_one_name_is_warned_of_and_refused_in_the_app(
    project, refined_folder, caplog
):
    bee = int(project.labels()[1])
    with pytest.raises(LinkwiseError, match='Another group is called "Ant"'):
        Workspace(refined_folder).editor(None).rename_all({bee: "Ant"})
    assert project.names()[bee] == "bee"
    project.rename(bee, "Ant")
    assert project.names()[bee] == "Ant" and 'called "Ant" too' in caplog.text


def test_related_groups_are_found_beneath_what_all_have_in_common():
    rng, families = np.random.default_rng(0), np.repeat(np.arange(4), 4)
    means = 50 + rng.normal(size=(4, 20))[families] + 0.2 * rng.normal(size=(16, 20))
    found = related_groups(means)
    assert len({*found}) == len({*zip(found, families, strict=True)}) == 4
    assert len({*related_groups(np.ones((9, 3)))}) == 9


def test_suggestions_keep_the_users_parents_and_change_nothing(tmp_path):
    rng, kinds = np.random.default_rng(0), np.arange(120) % 6
    centres = 30 * rng.normal(size=(2, 8))[np.arange(6) // 3] + 5 * rng.normal(size=(6, 8))
    project = Project.create(tmp_path / "p", centres[kinds] + rng.normal(size=(120, 8)), clusters=6)
    project.configure(overrides={"steps": 20})
    project.refine()
    ids = project.labels()[:6].tolist()
    project.set_parent(ids[0], "Mine")
    suggested = [project.suggested_parents()[each] for each in ids]
    assert suggested[:3] == ["Mine"] * 3 and suggested[3] == suggested[5] != "Mine"
    assert project.parents() == {ids[0]: "Mine"}
    project.rename(ids[1], "Other")
    assert ids[1] not in project.suggested_parents()
