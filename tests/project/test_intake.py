"""Further rows, other roles and other encoders, with every answer and name kept."""

import numpy as np
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.data.readers.any_source import read_source
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.model.encoders import PretrainedEncoders
from linkwise.core.project.intake import repeated_ids_warning


@pytest.fixture
def project(refined_folder):
    project = Project.open(refined_folder)
    project.answer(0, 3, "must")
    project.rename(project.labels()[1], "Bees")
    return project


def assert_kept(project):
    project.refine()
    assert project.answers()[["a", "b", "holds"]].to_numpy().tolist() == [[0, 3, True]]
    assert project.names()[project.labels()[1]] == "Bees"


def test_appended_rows_join_the_clusters_with_their_cells_as_written(
    project, blobs, save, tmp_path
):
    before, other_process = project.labels(), Project.open(tmp_path / "home" / "blobs")
    project.coordinates()
    new = blobs[:6].round(2)[["kind", *"dcba"]].assign(note="new").rename(columns={"a": "A"})
    project.append(save(new.to_csv(index=False, sep=";", decimal=",")))
    assert len(other_process) == 126
    with pytest.raises(LinkwiseError, match=r"data has changed\. Refine"):
        other_process.labels()
    assert_kept(project)
    np.testing.assert_array_equal(project.labels(), np.r_[before, before[:6]])
    assert project.scores()["acc"] == 1
    project.export(tmp_path / "out.csv")
    exported = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    assert exported["a"][:120].astype(float).tolist() == blobs["a"].tolist()
    assert exported["a"][120] == str(new["A"][0]).replace(".", ",")
    assert exported["note"].tolist() == [""] * 120 + ["new"] * 6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.drop(columns="c"), 'no column "c"'),
        (lambda rows: rows.assign(c=["1", "2", "lots"]), r'row 2 \("lots"\)(?!.*role)'),
        (lambda rows: rows[:0], "no rows to add"),
    ],
)
def test_refused_rows_leave_the_project_as_it_was(project, blobs, change, message):
    before = project.labels()
    with pytest.raises(LinkwiseError, match=message):
        project.append(change(blobs[:3]))
    np.testing.assert_array_equal(project.labels(), before)


def test_an_array_takes_further_rows_with_their_labels(tmp_path):
    images = np.random.default_rng(0).random((9, 4, 4))
    project = Project.create(tmp_path / "p", images[:5], label=[*"aabba"])
    project.append(images[5:7])
    project.append(images[7:], label=["B", "c"])
    data = Workspace(tmp_path / "p").data()
    np.testing.assert_array_equal(data.source.matrix.values, images)
    assert data.truth.codes.tolist() == [0, 0, 1, 1, 0, -1, -1, 1, 2]
    with pytest.raises(LinkwiseError, match="has shape"):
        project.append(np.ones((2, 5, 5)))


def test_a_change_of_roles_keeps_answers_and_names(project, blobs):
    project.revise(roles={"a": "ignored"})
    assert_kept(project)
    np.testing.assert_array_equal(project.predict(blobs[[*"bcd"]]), project.labels())


def test_a_change_that_leaves_the_features_alone_keeps_the_version(refined_folder, blobs):
    project = Project.open(refined_folder)
    before = project.labels()
    project.revise(label=None, roles={"kind": "ignored"}, text_encoder="tfidf")
    assert project.scores() is None
    np.testing.assert_array_equal(project.labels(), before)


def test_only_a_few_texts_are_encoded_twice_to_check_kept_vectors(tmp_path, sentences, monkeypatch):
    encoded, encode = [], PretrainedEncoders.texts

    def counting(self, encoder, texts, count, **options):
        encoded.append(count)
        return encode(self, encoder, texts, count, **options)

    monkeypatch.setattr(PretrainedEncoders, "texts", counting)
    project = Project.create(tmp_path / "p", sentences[:20], ignore="topic")
    project.revise(roles={"topic": "category"})
    project.revise(text_encoder="tfidf", roles={"topic": "ignored"})
    project.append(sentences[20:])
    project.revise(text_encoder=None)
    assert encoded == [20, 7, 4]
    Project.create(tmp_path / "whole", sentences, ignore="topic")
    stepwise, whole = (Workspace(tmp_path / name).data().features() for name in ("p", "whole"))
    np.testing.assert_allclose(stepwise, whole, atol=1e-3)


def test_images_can_be_added_from_another_folder_and_old_files_are_cleared(tmp_path, photos):
    project = Project.create(tmp_path / "p", photos / "discs", image_encoder="pixels")
    for _ in range(4):
        project.append(photos / "stripes")
    workspace = Workspace(tmp_path / "p")
    assert workspace.thumbnail(8) == workspace.thumbnail(32) != workspace.thumbnail(0)
    assert len(list((tmp_path / "p" / "data").glob("features*"))) == 2


def test_named_clusters_outlast_a_count_that_is_too_low(project, caplog):
    for row, name in enumerate(["Ants", "Bees", "Cats"]):
        project.rename(project.labels()[row], name)
    project.configure(clusters=2)
    assert project.refine().clusters == 3 and "3 clusters, and not 2" in caplog.text
    project.configure(clusters=3)
    project.refine()
    assert [project.names()[each] for each in project.labels()[:3]] == ["Ants", "Bees", "Cats"]
    project.rename(cluster := project.labels()[0], None)
    assert project.names()[cluster] == f"Cluster {cluster}"
    with pytest.raises(LinkwiseError, match="no cluster 77"):
        project.rename(77, "x")


def test_repeated_ids_are_warned_of_each_time_and_exported_answers_keep_them(
    tmp_path, blobs, caplog
):
    table = blobs.assign(ticket=[f"T{row}" for row in range(120)])
    project, twin = (Project.create(tmp_path / name, table[:100]) for name in "pq")
    assert repeated_ids_warning(project._state, read_source(table[100:])) is None
    warning = repeated_ids_warning(project._state, read_source(table[98:]))
    assert '"ticket": 2 of the 22 new rows (T98, T99)' in warning
    for each in (project, twin):
        each.append(table[98:])
        each.append(table[98:])
        each.append(blobs[:1])
    assert warning in project.notes and caplog.text.count("repeats those ids") == 4

    project.answer(0, 100, "must")
    project.answer(98, 144, "cannot")
    project.export_answers(tmp_path / "answers.csv")
    exported = pd.read_csv(tmp_path / "answers.csv", keep_default_na=False)
    assert exported[["a_id", "b_id"]].to_numpy().tolist() == [["T0", "T98"], ["T98", ""]]
    twin.import_answers(tmp_path / "answers.csv")
    assert twin.answers()[["a", "b"]].to_numpy().tolist() == [[0, 100], [98, 144]]
    with pytest.raises(LinkwiseError, match="is the id of several rows"):
        twin.import_answers(pd.DataFrame({"id": ["T1", "T99"], "group": "Ants"}))
