"""A codebook is evidence: its names, descriptions and keywords place rows before any answer."""

import shutil

import numpy as np
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project, load_model
from linkwise.core.project.answers import question_source
from linkwise.core.questions.dealing import questions_for
from linkwise.core.records import GroupQuestion
from linkwise.core.store.base_version import pending_changes

from ..reports import PARTS, reports

TEXTS, PART = reports(400, 1)
TRUE_NAMES = np.array(PARTS)[PART]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports") / "p"
    Project.create(folder, TEXTS, text_encoder="tfidf").refine()
    return folder


@pytest.fixture
def project(first, tmp_path):
    return Project.open(shutil.copytree(first, tmp_path / "p"))


def named(project):
    return pd.Series(project.labels()).map(project.names()).to_numpy(str)


def test_the_first_version_is_in_the_listed_groups_and_so_are_new_rows(tmp_path):
    project = Project.create(
        tmp_path / "p", TEXTS, text_encoder="tfidf", groups=PARTS, closed=True, clusters=9
    )
    assert project.refine().number == 1
    assert np.mean(named(project) == TRUE_NAMES) > 0.95 and {*named(project)} == {*PARTS}
    assert project.assignments().empty and not project.undo()
    assert project.describe("knee").learned_from.startswith("Learned from the codebook")

    later, part = reports(60, 2)
    project.save_model(tmp_path / "model")
    predicted = load_model(tmp_path / "model").predict_table(later)["cluster_name"]
    assert np.mean(predicted == np.array(PARTS)[part]) > 0.9
    project.append(
        pd.concat([later, pd.DataFrame({"text": [f"odd {n} oddity" for n in range(30)]})])
    )
    project.refine()
    assert {*named(project)} == {*PARTS}


def test_an_open_list_leaves_the_rows_that_fit_none_of_its_groups(project):
    project.list_groups(["knee", "ankle"])
    project.refine()
    fits = np.isin(TRUE_NAMES, ["knee", "ankle"])
    assert np.mean(named(project)[fits] == TRUE_NAMES[fits]) > 0.9
    assert np.mean(np.isin(named(project)[~fits], PARTS)) < 0.1


def test_a_change_of_wording_moves_rows_and_undo_brings_them_back(project):
    before = project.labels()
    project.list_groups(["Leg", "finger", "shoulder"], closed=True)
    assert pending_changes(project._store) == 1
    project.refine()
    listed, version = project.labels(), project.history()["version"].max()
    project.edit_group("Leg", keywords="knee, ankle")
    project.refine()
    is_leg = np.isin(TRUE_NAMES, ["knee", "ankle"])
    assert np.mean((named(project) == "Leg") == is_leg) > 0.97
    assert project.assignments().empty, "a keyword pins no row"
    project.return_to(version)
    assert project.codebook()["keywords"][0] == "" and pending_changes(project._store) == 0
    project.undo()
    for labels in (listed, before):
        project.undo()
        project.refine()
        assert np.array_equal(project.labels(), labels)


def test_a_description_speaks_for_its_group(project):
    project.list_groups({"A": "a knee or an ankle", "B": "a finger or a shoulder"}, closed=True)
    project.refine()
    assert np.mean((named(project) == "A") == np.isin(TRUE_NAMES, ["knee", "ankle"])) > 0.95


def test_answers_find_out_a_misleading_keyword(project):
    keywords = ["knee, ankle", "finger", "shoulder", ""]
    project.list_groups(pd.DataFrame({"name": [*"ABCD"], "keywords": keywords}), closed=True)
    project.refine()
    ankles = np.flatnonzero(TRUE_NAMES == "ankle")
    assert np.mean(named(project)[ankles] == "A") > 0.9
    project.assign(range(24), np.array([*"ABCD"])[PART[:24]])
    project.refine()
    assert np.mean(named(project)[ankles] == "A") < 0.1
    assert np.mean(named(project)[TRUE_NAMES == "knee"] == "A") > 0.9


@pytest.mark.parametrize("count", [8, 60])
def test_answers_for_one_group_leave_the_others_their_rows(project, count):
    project.list_groups(PARTS, closed=True)
    knees = np.flatnonzero(TRUE_NAMES == "knee")[:count]
    project.assign(knees, ["knee"] * count if count < 10 else "knee")
    project.refine()
    assert np.mean(named(project) == "knee") < 1.5 * np.mean(TRUE_NAMES == "knee")


def test_the_strays_of_a_selection_are_checked_before_its_other_rows(project):
    project.list_groups(PARTS, closed=True)
    knees, strays = (np.flatnonzero(each == TRUE_NAMES)[:25] for each in ("knee", "ankle"))
    project.assign([*knees, *strays], "knee")
    project.refine()
    asked = [each.row for each in project.check_questions(400) if each.row in {*knees, *strays}]
    assert {*asked[:25]} == {*strays}


def test_review_asks_about_rows_and_looks_for_a_rare_group(tmp_path):
    texts = TEXTS.copy()
    texts.loc[[77, 301], "text"] += " eyelid"
    project = Project.create(
        tmp_path / "p", texts, text_encoder="tfidf", groups=[*PARTS, "eyelid"], closed=True
    )
    project.refine()
    asked = questions_for(None, 20, question_source(project._state), "both")
    assert all(isinstance(each, GroupQuestion) for each in asked)
    eyelid = project._id("eyelid")
    assert any(each.row in (77, 301) and eyelid in each.offered for each in asked)


def test_a_listed_group_lasts_through_a_rename_a_merge_and_a_new_list(project):
    project.list_groups(PARTS, closed=True)
    project.refine()
    ids = {name: id for id, name in project.names().items()}
    project.edit_group("knee", description="The joint")
    project.rename("knee", "Knees")
    project.merge("finger", "ankle")
    project.refine()
    assert project.codebook()["name"].tolist() == ["Knees", "finger", "shoulder"]
    assert np.mean(named(project)[TRUE_NAMES == "ankle"] == "finger") > 0.95
    project.list_groups(["shoulder", "KNEES"])
    project.refine()
    assert project.names()[ids["knee"]] == "Knees"
    assert project.codebook().iloc[1].tolist() == ["Knees", "The joint", "", ""]


def test_a_cluster_that_the_user_has_named_keeps_its_rows_when_it_is_listed(project):
    own = project.labels() == project.labels()[0]
    project.rename(project.labels()[0], "Falls")
    project.list_groups(["Falls", *PARTS], closed=True)
    project.refine()
    assert np.mean(named(project)[own] == "Falls") > 0.5


def test_on_a_table_the_names_are_offered_and_change_no_cluster(refined_folder):
    project = Project.open(refined_folder)
    before = project.labels()
    project.list_groups({"Ants": "Small", "Bees": None, "Cats": None}, closed=True)
    project.refine()
    assert np.array_equal(project.labels(), before)
    project.assign(0, "ants")
    assert project.names()[before[0]] == "Ants"
    project.assign([1, 2], ["Bees", "Cats"])
    project.refine()
    assert np.array_equal(project.labels(), before)
    assert project.codebook()[["name", "description"]].iloc[0].tolist() == ["Ants", "Small"]
    assert len(project.codebook()) == 3


def test_a_table_of_groups_comes_back_as_it_was_given(project):
    given = pd.DataFrame(
        [["knee", "The joint", '"knee cap", knee*', "Body > Leg"], ["N/A", "", "", "body"]],
        columns=["name", "description", "keywords", "parent"],
    )
    project.list_groups(given)
    assert project.codebook().to_numpy().tolist() == given.replace("body", "Body").values.tolist()
    project.undo()
    assert project.codebook().empty


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (["knee"], "at least two"),
        (pd.DataFrame({"title": ["a"], "text": ["b"]}), 'needs a column "name"'),
        (pd.DataFrame({"name": ["a", "A"], "description": ["x", "y"]}), '"a" twice'),
        (pd.DataFrame({"name": ["a", None], "description": ["x", "y"]}), "has no name"),
        ({"a": "x" * 3000, "b": ""}, "limit is 2,000"),
        (7, "must be a list of names"),
    ],
)
def test_a_bad_codebook_is_refused_before_anything_is_made(tmp_path, groups, message):
    with pytest.raises(LinkwiseError, match=message):
        Project.create(tmp_path / "p", TEXTS, text_encoder="tfidf", groups=groups, closed=True)
    assert not (tmp_path / "p").exists()
