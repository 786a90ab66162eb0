import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse

from linkwise import GuidedClustering, Project, load_model
from linkwise.core.data.features.contents import row_contents
from linkwise.core.data.features.pretrained import Pretrained
from linkwise.core.data.readers.any_source import read_source
from linkwise.core.model import prediction
from linkwise.core.model.networks import Perceptron


def assigned_project(folder, rows, groups):
    project = Project.create(folder, rows)
    for group in np.unique(groups):
        project.assign(groups == group, str(group))
    project.refine()
    return project


def share_right(project, rows, groups):
    names = project.names()
    return np.mean([names[each] for each in project.predict(rows)] == groups.astype(str))


def test_small_groups_in_many_dimensions_take_new_rows_by_their_nearness(tmp_path):
    rng, groups = np.random.default_rng(0), np.arange(900) % 10
    rows = 0.4 * rng.normal(size=(10, 150))[groups] + rng.normal(size=(900, 150))
    project = assigned_project(tmp_path / "p", rows[:150], groups[:150])
    weighed = share_right(project, rows[150:], groups[150:])
    assert project.predict(rows[:150]).tolist() == project.labels().tolist()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prediction, "_DISTANCE_WEIGHTS", ())
        assert weighed > share_right(project, rows[150:], groups[150:]) + 0.03


def test_groups_that_cut_across_the_features_are_left_to_the_network(tmp_path):
    rows = np.random.default_rng(0).normal(size=(300, 2))
    project = assigned_project(tmp_path / "p", rows, (np.sin(3 * rows[:, 0]) > 0.5).astype(int))
    assert "distance_weight" not in project.model()._network


def with_two_rows_moved(folder, data, **options):
    """Of data whose rows 0 and 1 are unlike, and have near copies. Returns the model's file."""
    project = Project.create(folder / "p", data, clusters=2, **options)
    project.refine()
    project.move([0], int(project.labels()[1]), exact=True)
    project.assign([1], "Other")
    project.refine()
    project.save_model(folder / "model")
    return project.labels().tolist(), folder / "model"


@pytest.fixture
def another_device(monkeypatch):
    """Makes every embedding a little different from then on."""

    def switch():
        embed = Perceptron.embed
        monkeypatch.setattr(Perceptron, "embed", lambda *given: 1.01 * embed(*given) + 0.01)

    return switch


def test_exceptions_are_known_in_any_form_of_a_table_and_on_any_device(
    tmp_path, sentences, another_device
):
    rows = np.arange(len(sentences))
    table = pd.DataFrame(
        {
            "note": sentences["text"] + "\nSecret café",
            "size": (rows % 2 * 9 + rows / 70).astype(np.float32),
            "count": pd.array(rows % 2 * 50 + rows, "Int64"),
            "shop": ["North", "South"] * 12,
            "seen": pd.Timestamp("2024-01-12 10:00:01")
            + pd.to_timedelta(rows % 2 * 700 + rows, "h"),
        }
    )
    table.loc[0, "count"] = None
    roles = {"note": "text", "seen": "date", "count": "number", "shop": "category"}
    # Only later rows show that the day comes first.
    written = table.assign(seen=table["seen"].dt.strftime("%d/%m/%Y %H:%M:%S"))
    labels, file = with_two_rows_moved(tmp_path, written, roles=roles, text_encoder="tfidf")
    retyped = table.assign(note=table["note"].str.replace("\n", "\r\n").str.normalize("NFD"))
    retyped.to_csv(tmp_path / "rows.csv", index=False, sep=";", decimal=",")
    table.to_excel(tmp_path / "rows.xlsx", index=False)
    reordered = table.iloc[:, ::-1].rename(columns=str.upper).assign(more=1)

    another_device()
    model = load_model(file)
    for data in (table, reordered, tmp_path / "rows.csv", tmp_path / "rows.xlsx"):
        assert model.predict(data).tolist() == labels
    changed = table[:2].assign(size=table["size"][:2] + 0.001)
    assert model.predict(changed).tolist() == labels[2:4] != labels[:2]
    assert not [name for name in model._network if "embedding" in name or "rows" in name]


def test_exceptions_among_vectors_are_known_in_a_sparse_matrix_or_a_table(tmp_path, another_device):
    rng = np.random.default_rng(0)
    rows = rng.random((40, 6)) + np.tile(5 * np.eye(2, 6), (20, 1))
    rows[::3, 5] = 0
    labels, file = with_two_rows_moved(tmp_path, rows)
    pd.DataFrame(rows).add_prefix("v").to_csv(tmp_path / "rows.csv", index=False)
    another_device()
    for data in (rows.astype(np.float32), sparse.csr_array(rows), tmp_path / "rows.csv"):
        assert load_model(file).predict(data).tolist() == labels


def test_exceptions_among_images_are_known_in_their_files(tmp_path, another_device):
    greys = np.random.default_rng(0).integers(0, 40, (24, 8, 8)).astype(np.uint8)
    greys[::2, :4], greys[1::2, :, :4] = 255, 255
    labels, file = with_two_rows_moved(tmp_path, greys / 255)
    (tmp_path / "files").mkdir()
    for number, image in enumerate(greys):
        Image.fromarray(image).save(tmp_path / "files" / f"{number:02}.png")
    another_device()
    assert load_model(file).predict(tmp_path / "files").tolist() == labels


def test_a_photograph_has_one_content_as_an_array_and_as_a_file(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (2, 90, 80, 3)).astype(np.uint8)
    for number, image in enumerate(pixels):
        Image.fromarray(image).save(tmp_path / f"{number}.png")
    step = Pretrained("photo", "image", "any encoder", (0, 255))
    sources = read_source(pixels, {}), read_source(tmp_path, {})
    names = sources[0].matrix.name, sources[1].pictures.names[0]
    of_array, of_files = (
        [*row_contents(source, [step], {"photo": name})]
        for source, name in zip(sources, names, strict=True)
    )
    assert of_array == of_files and len({*of_files}) == 2


def test_an_estimator_keeps_a_bound_row_on_any_device(blobs, another_device):
    rows = blobs[[*"abcd"]].to_numpy()
    rows = np.r_[rows, rows[:1] + 1e-3]
    fitted = GuidedClustering(3, random_state=0).fit(rows, cannot_link=[(0, 120)])
    another_device()
    assert fitted.labels_[0] != fitted.labels_[120]
    assert fitted.predict(rows).tolist() == fitted.labels_.tolist()


def test_a_saved_model_of_words_labels_rows_without_importing_pytorch(tmp_path, sentences):
    project = Project.create(tmp_path / "p", sentences[["text"]], text_encoder="tfidf")
    project.assign([0, 1], ["Cooking", "Banking"])
    project.refine()
    project.save_model(tmp_path / "model")
    script = """
import linkwise, sys
table = linkwise.load_model(sys.argv[1]).predict_table(sys.argv[2:])
print(*table["cluster_name"], *{"torch", "numba"} & {*sys.modules})
"""
    command = [sys.executable, "-c", script, tmp_path / "model", sentences["text"][0]]
    assert subprocess.check_output(command, text=True).split() == ["Cooking"]
