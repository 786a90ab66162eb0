import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project, load_model
from linkwise.core.cli.commands import run
from linkwise.core.cli.parser import parser
from linkwise.core.grouping.new_groups import Standard, new_groups
from linkwise.core.grouping.stand_ins import StandIns
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.project import inbox
from linkwise.core.store.log_writer import Author

CENTRES = 8 * np.eye(7)
KNOWN = np.arange(120) % 3
BATCH = np.r_[np.arange(30) % 3, [3] * 16, [4] * 13, [5] * 11]


def rows_of(kinds, seed=0):
    noise = np.random.default_rng(seed).normal(size=(len(kinds), 7))
    return pd.DataFrame(CENTRES[kinds] + 0.5 * noise).add_prefix("f")


def listed(project):
    return {each.number: set(each.rows.tolist()) for each in inbox.proposals(project._state)}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """The project before the batch as a model, and after it as an archive."""
    folder = tmp_path_factory.mktemp("inbox")
    project = Project.create(folder / "p", rows_of(KNOWN), clusters=3)
    project.configure(overrides={"steps": 40})
    project.refine()
    project.save_model(folder / "model")
    assert project.inbox().empty and not listed(project)
    project.append(rows_of(BATCH, 1))
    project.refine()
    project.save_archive(folder / "p.zip")
    return folder


@pytest.fixture
def project(made, tmp_path):
    return Project.open_archive(made / "p.zip", tmp_path / "p")


def test_each_new_kind_is_proposed_and_the_numbers_stay_while_the_list_is_worked_through(project):
    table, first = project.inbox(), listed(project)
    assert table["row"].tolist() == [*range(120, 190)]
    assert table["candidate"].tolist() == np.maximum(BATCH - 3, -1).tolist()
    assert table["unusual"][BATCH > 2].all() and table["unusual"][BATCH < 3].mean() < 0.15

    project.accept(1, "Moths")
    project.refine()
    inbox.dismiss(project._state, 0, Author("Ana"))
    assert listed(Project.open(project._store.folder)) == {2: first[2]}
    with pytest.raises(LinkwiseError, match="no proposed group 1"):
        project.accept(1, "Again")
    merged = project.accept(2, "MOTHS")
    project.refine()
    names = project.model().predict_table(rows_of([4, 5, 0], 2))["cluster_name"]
    assert (names == "Moths").tolist() == [True, True, False]
    assert len(project.names()) == 4 and set(project.inbox()["candidate"]) == {-1}

    project.retract(merged)
    assert listed(project) == {2: first[2]}
    project._store.log.step("undo", Author("Ana"), lambda log: log.next_step("undo", "Ana"))
    assert listed(project) == {0: first[0], 2: first[2]}


@pytest.mark.parametrize("was_seen", [True, False])
def test_undecided_proposals_outlast_the_next_batch_and_gain_its_rows(project, tmp_path, was_seen):
    if was_seen:
        inbox.dismiss(project._state, 2, Author())
    project.append(rows_of(np.r_[KNOWN[:30], [3] * 3, [6] * 12], 2))
    project.refine()
    expected = {0: {*range(150, 166), 220, 221, 222}, 1: {*range(166, 179)}, 3: {*range(223, 235)}}
    expected |= {} if was_seen else {2: {*range(179, 190)}}
    table = project.proposals().set_index("candidate")
    assert table["rows"].map(set).to_dict() == expected
    assert table["size"].to_dict() == {number: len(rows) for number, rows in expected.items()}
    assert project.inbox()["candidate"].tolist() == [-1] * 30 + [0] * 3 + [3] * 12

    project.save_archive(tmp_path / "later.zip")
    copy = Project.open_archive(tmp_path / "later.zip", tmp_path / "copy")
    assert len([*copy._store.folder.glob("proposals/*")]) == 2 and listed(copy) == expected
    copy.accept(1, "Moths")
    assert copy.fixes()["rows"].tolist() == [13]

    inbox.dismiss(project._state, 0, Author())
    Workspace(project._store.folder).editor(None).take_out_batch(235)
    project.refine()
    assert listed(project) == {n: rows for n, rows in expected.items() if n in (1, 2)}


def test_a_damaged_record_of_the_proposals_is_made_again(project):
    first = listed(project)
    (file,) = project._store.folder.glob("proposals/*")
    file.write_bytes(b"torn")
    assert listed(project) == first


def test_a_batchs_proposal_leaves_the_earlier_rows_in_other(tmp_path):
    project = Project.create(tmp_path / "p", rows_of(np.r_[KNOWN, 3]), clusters=3)
    project.configure(overrides={"steps": 40})
    project.refine()
    project.assign(120, "Other")
    project.append(rows_of(np.r_[KNOWN[:30], [3] * 16], 1))
    project.refine()
    assert listed(project) == {0: {*range(151, 167)}}
    project.accept(0, "Moths")
    project.refine()
    assert project.names()[project.labels()[120]] == "Other"

    project.move([120], project.labels()[151], exact=True)
    Workspace(project._store.folder).editor(None).take_out_batch(167)
    project.refine()
    sizes = project.clusters().set_index("name")["size"]
    assert sorted(sizes) == [1, 40, 40, 40] and sizes["Other"] == 1


def test_a_proposal_from_other_outlasts_a_batch_of_its_kind(tmp_path):
    project = Project.create(tmp_path / "p", rows_of(np.r_[KNOWN, [3] * 7]), clusters=3)
    project.configure(overrides={"steps": 40})
    project.refine()
    project.assign(range(120, 127), "Other")
    project.append(rows_of(np.r_[KNOWN[:30], [3] * 20], 1))
    project.refine()
    assert listed(project) == {0: {*range(157, 177)}, 1: {*range(120, 127)}}


def test_a_group_that_a_new_topic_outnumbers_keeps_its_name_and_its_rows(tmp_path):
    def texts(start, count):
        endings = [f"{letter}ox" for letter in "bcfghjklmnpr"]
        return [f"{start} {endings[n % 12]} {endings[n // 12]}" for n in range(count)]

    first = texts("latest news headlines", 15) + texts("set wake alarm", 60)
    table = pd.DataFrame({"text": first + texts("latest stock price", 45), "size": 0.0})
    table.loc[15:74, "size"] = 9.0
    roles = {"text": "text", "size": "number"}
    project = Project.create(
        tmp_path / "p", table[:75], clusters=2, text_encoder="tfidf", roles=roles
    )
    project.refine()
    news, names = project.labels()[0], project.suggested_names()
    project.append(table[75:])
    project.refine()
    assert {*project.labels()[75:]} == {news} and "news" in names[news]
    assert "news" in project.suggested_names()[news].lower()

    project.rename(news, "News")
    assert listed(project) == {0: {*range(75, 120)}}
    project.rename(news, None)
    project.accept(0, "Stocks")
    project.refine()
    assert np.flatnonzero(project.labels() == news).tolist() == [*range(15)]


def test_a_batch_that_is_nearly_all_new_may_be_a_batch_effect(made, project, tmp_path, caplog):
    def is_said():
        said = "may be a batch effect" in caplog.text
        caplog.clear()
        return said

    folder, model = project._store.folder, load_model(made / "model")
    project.inbox()
    model.predict_table(rows_of(BATCH, 1), propose=True)
    assert not is_said()

    shifted = rows_of(KNOWN[:60], 2) + 6
    model.predict_table(shifted, propose=True)
    assert is_said()
    assert "batch effect" in " ".join(model.apply(shifted, tmp_path / "out.csv", propose=True))
    project.append(shifted)
    caplog.clear()
    run(parser().parse_args(["refine", str(folder)]))
    assert is_said()
    project.inbox()
    assert is_said()
    assert "60 of 60 rows" in Workspace(folder).inbox().warnings[0]


def test_undo_takes_back_an_accepted_group_with_its_name(project):
    first, labels = listed(project), project.labels()
    project.accept(0, "Moths")
    project.refine()
    project.undo()
    project.refine()
    assert listed(project) == first and np.array_equal(project.labels(), labels)
    assert "Moths" not in project.names().values()


def test_a_proposal_that_goes_to_other_is_not_proposed_from_there(project):
    first = listed(project)
    project.accept(0, "other")
    project.refine()
    assert listed(project) == {1: first[1], 2: first[2]}
    assert {project.names()[each] for each in project.labels()[[*first[0]]]} == {"Other"}


@pytest.mark.parametrize("kinds", [[1] * 150, [2]], ids=["surge", "one row"])
def test_a_batch_of_known_kinds_proposes_nothing(made, tmp_path, kinds):
    project = Project.create(tmp_path / "p", rows_of(KNOWN), clusters=3)
    project.configure(overrides={"steps": 1})
    project.append(batch := rows_of(kinds, 3))
    project.refine()
    for table in project.inbox(), load_model(made / "model").predict_table(batch, propose=True):
        assert set(table["candidate"]) == {-1} and table["unusual"].mean() < 0.15


def test_a_saved_model_proposes_the_new_kinds_too(made, tmp_path):
    model, batch = load_model(made / "model"), rows_of(BATCH, 1)
    batch.loc[0] = np.nan
    notices = model.apply(batch, tmp_path / "out.csv", propose=True)
    assert pd.read_csv(tmp_path / "out.csv")["candidate"].tolist() == [*np.maximum(BATCH - 3, -1)]
    assert "3 new groups, with 40 rows" in notices[-1]
    assert "candidate" not in model.predict_table(batch)
    assert model.apply(batch[:0], tmp_path / "none.csv", propose=True) == []


def test_new_groups_are_looked_for_in_other(tmp_path):
    project = Project.create(tmp_path / "p", rows_of(np.r_[KNOWN, [3] * 9, [4] * 7]), clusters=3)
    project.configure(overrides={"steps": 40})
    project.refine()
    project.assign([0, 1, 2, *range(129, 136)], "Other")
    assert listed(project) == {0: {*range(129, 136)}}
    project.assign(range(120, 129), "Other")
    assert listed(project) == {0: {*range(129, 136)}, 1: {*range(120, 129)}}
    assert {each.origin for each in inbox.proposals(project._state)} == {"other"}
    project.accept(0, "Moths")
    project.refine()
    inbox.dismiss(project._state, 1, Author())
    assert project.clusters().set_index("name")["size"][["Moths", "Other"]].tolist() == [7, 12]

    project.append(rows_of(np.r_[KNOWN[:30], [3] * 2], 4))
    project.refine()
    assert not listed(project)


def test_a_model_of_format_2_opens_whole_and_one_of_format_1_says_why_it_proposes_nothing(tmp_path):
    for name in ("model-format-2.zip", "format-2.zip"):
        shutil.unpack_archive(Path(__file__).parents[1] / "saved" / name, tmp_path)
    table = load_model(tmp_path / "model.linkwise").predict_table(
        tmp_path / "new.csv", propose=True
    )
    expected = pd.read_csv(tmp_path / "expected.csv")
    pd.testing.assert_frame_equal(table, expected, check_dtype=False, atol=1e-3)
    with pytest.raises(LinkwiseError, match="Save it again"):
        load_model(tmp_path / "mixed.linkwise").predict_table(tmp_path / "new.csv", propose=True)


@pytest.mark.parametrize("different", [2, 8])
def test_copies_count_towards_a_group_but_copies_of_known_rows_make_none(different):
    kinds = rows_of(np.repeat(range(5), different)).to_numpy().reshape(5, different, 7)
    pick = np.random.default_rng(0).integers(different, size=230)
    points = kinds[np.r_[np.arange(200) % 4, [4] * 30], pick]
    among_rows = partial(new_groups, points[:160], standard=Standard())
    for search in among_rows, StandIns.fit(points[:160]).new_groups:
        assert [*map(sorted, search(points[160:]))] == [[*range(40, 70)]]
        assert not search(points[160:200])


def test_known_rows_that_are_sent_many_times_make_no_group():
    points = rows_of(np.arange(400) % 3).to_numpy()
    assert not new_groups(
        points[:300], np.r_[points[300:], points[300:310].repeat(25, 0)], Standard()
    )


def test_a_cluster_that_the_batch_has_made_is_proposed_and_ends_in_the_accepted_group(tmp_path):
    project = Project.create(tmp_path / "p", rows_of(KNOWN))
    project.refine()
    project.append(pd.concat([rows_of(KNOWN[:30], 5), rows_of([3]).loc[[0] * 30]]))
    project.refine()
    assert listed(project) == {0: {*range(150, 180)}}
    project.accept(0, "Automatic replies")
    project.refine()
    assert project.clusters()["size"].tolist() == [50, 50, 50, 30] and not listed(project)
