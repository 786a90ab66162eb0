import sys
import zipfile

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.lib.format import write_array_header_1_0
from scipy import sparse
from sklearn.datasets import load_digits, load_wine

from linkwise import LinkwiseError
from linkwise.core.data.survey import truth_of
from linkwise.core.data.writers.h5ad import save_h5ad

from ..in_memory import build, features, look, new_features

NOISE = np.random.default_rng(0).random((12, 5, 6, 3))


def test_table_columns_are_standardised_with_gaps_and_constants_harmless():
    table = pd.DataFrame(
        {"a": [1e12, None, 1e12 + 2], "same": 0.1, "empty": np.nan, "id": [*"xyz"]}
    )
    assert features(table).dtype == np.float32
    np.testing.assert_allclose(features(table), [[-1], [0], [1]])


def test_true_labels_never_reach_the_features(blobs):
    labelled = features(blobs.assign(kind=np.arange(120) % 3), "kind")
    np.testing.assert_array_equal(labelled, features(blobs[[*"abcd"]]))


def test_rows_without_a_label_get_none_and_numbers_sort_as_numbers():
    truth = truth_of(look(NOISE[:4], label=[10.0, np.nan, 2.0, 10.0])[0], None)
    assert (truth.codes.tolist(), truth.names) == ([1, -1, 0, 1], ["2", "10"])


@pytest.mark.parametrize(
    "vectors", [load_digits().data, NOISE.reshape(12, -1) * np.linspace(1, 3, 90)]
)
def test_pixels_and_embeddings_keep_their_relative_scales(vectors):
    spread, given = features(vectors).std(axis=0), vectors.std(axis=0)
    np.testing.assert_allclose(spread / spread.max(), given / given.max(), atol=1e-4)


def test_one_huge_column_of_an_array_does_not_drown_the_rest():
    np.testing.assert_allclose(features(load_wine().data).std(axis=0), 1, atol=1e-4)


@pytest.mark.parametrize(
    ("items", "kind", "shape"),
    [
        (NOISE[:, 0, :, 0], "vector", (6,)),
        (NOISE[..., 0] > 0.5, "image", (5, 6)),
        (NOISE[..., :1].astype(np.float16), "image", (5, 6)),
        (NOISE, "image", (5, 6, 3)),
        (np.moveaxis(NOISE, 3, 1), "image", (5, 6, 3)),
    ],
)
def test_array_files_give_vectors_or_images_with_their_labels(tmp_path, items, kind, shape):
    np.save(tmp_path / "x.npy", items)
    np.savez_compressed(tmp_path / "xy.npz", x=items, y=np.array(["b", "a"] * 6))
    plain, labelled = build(tmp_path / "x.npy"), build(tmp_path / "xy.npz")
    assert (plain.survey.learned, plain.features.recipe.shape) == ({"x": kind}, shape)
    assert truth_of(plain.source, None) is None
    assert truth_of(labelled.source, None).codes.tolist() == [1, 0] * 6
    np.testing.assert_array_equal(plain.features.values, labelled.features.values)


@pytest.mark.parametrize(
    ("data", "label", "message"),
    [
        (np.arange(9), None, "has shape"),
        (np.zeros((9, 0)), None, "no values"),
        ([[1, 2], [3]], None, "cannot be read as an array"),
        ({"a": 1}, None, "not dict"),
        (np.array([["a"], ["b"], ["c"]]), None, "real numbers"),
        (np.array([[1], [np.inf], [2]]), None, "infinite or too large in row 1"),
        (np.ones((5, 2)), None, "Every row is the same"),
        (NOISE, [1, 2], "one label for each row"),
        (NOISE, "kind", 'no column "kind"'),
        (pd.DataFrame({"a": [1, 2, 3]}), "b", 'no column "b". The columns are: a'),
        (pd.DataFrame({"a": [1, 2, 3]}), "a", "No column is left"),
        ("absent.csv", None, "There is no file"),
        (__file__, None, r"Save it as \.csv"),
    ],
)
def test_bad_data_is_refused_with_its_cause(data, label, message):
    with pytest.raises(LinkwiseError, match=message):
        build(data, label)


def test_bad_array_files_are_refused_with_their_cause(tmp_path):
    np.savez(tmp_path / "unnamed.npz", images=NOISE)
    np.save(tmp_path / "pickled.npy", np.array([{}, {}, {}]))
    np.save(tmp_path / "whole.npy", NOISE)
    (tmp_path / "cut.npy").write_bytes((tmp_path / "whole.npy").read_bytes()[:500])
    with zipfile.ZipFile(tmp_path / "huge.npz", "w") as archive, archive.open("x.npy", "w") as file:
        write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (10**9, 9)})
    for name, message in {
        "unnamed.npz": 'no array named "x" .it has: images',
        "pickled.npy": "pickled",
        "cut.npy": "damaged",
        "huge.npz": "the limit is",
    }.items():
        with pytest.raises(LinkwiseError, match=message):
            build(tmp_path / name)


def test_new_rows_are_matched_by_column_name_and_scaled_like_the_first(blobs):
    dataset = build(blobs, "kind")
    shuffled = blobs[[*"dcba"]].assign(note="new").rename(columns={"a": " A"})
    for data in (shuffled[5:7], blobs[[*"abcd"]].to_numpy()[5:7]):
        np.testing.assert_array_equal(new_features(dataset, data), dataset.features.values[5:7])
    with pytest.raises(LinkwiseError, match='no column "b", "d"'):
        new_features(dataset, blobs.drop(columns=["b", "d"]))
    with pytest.raises(LinkwiseError, match=r"shape \(3,\), but this project's have \(4,\)"):
        new_features(dataset, np.ones((2, 3)))


def test_a_table_of_numbers_serves_as_new_rows_for_an_array():
    dataset = build(vectors := NOISE[:, 0, :, 0])
    np.testing.assert_allclose(
        new_features(dataset, pd.DataFrame(vectors)), dataset.features.values
    )


def test_a_new_file_that_leaves_its_habits_open_takes_the_projects(save):
    dataset = build(save("x;day\n1,5;31/01/2024\n1.200;01/02/2024\n7;02/02/2024\n"))
    new = new_features(dataset, save("x;day\n1.200;01/02/2024\n"))
    np.testing.assert_array_equal(new, dataset.features.values[1:2])


def test_a_few_huge_values_leave_the_others_apart():
    groups = np.repeat([10.0, 20.0], 100) + np.random.default_rng(0).normal(size=200)
    column = features(pd.DataFrame({"x": np.r_[groups, 1e9]}))[:, 0]
    assert column[100:200].mean() - column[:100].mean() > 0.4  # standardised alone: 1e-7
    assert column.argmax() == 200


def test_categories_match_in_any_case_and_a_new_one_is_like_none():
    dataset = build(pd.DataFrame({"colour": ["red", "Red ", "blue", "BLUE"]}))
    red, also_red, blue, _ = dataset.features.values
    (green,) = new_features(dataset, pd.DataFrame({"colour": ["green"]}))
    np.testing.assert_array_equal(red, also_red)
    assert np.linalg.norm(green - red) == pytest.approx(np.linalg.norm(green - blue))


def test_a_category_that_goes_with_nothing_else_weighs_less(blobs):
    table = blobs.assign(coin=np.random.default_rng(0).choice(["heads", "tails"], 120))
    steps = np.ptp(features(table)[:, 4:], axis=0)
    np.testing.assert_allclose(steps[:3], 1, rtol=1e-5)
    assert 0.3 < steps[3] < 0.6


def test_a_long_vector_weighs_as_much_as_the_plain_columns_together(blobs):
    vectors = list(1000 * np.random.default_rng(0).normal(size=(120, 300)))
    variances = features(blobs.assign(vector=vectors), "kind").var(0)
    assert variances[4:].sum() == pytest.approx(variances[:4].sum(), rel=1e-3)


def test_a_sparse_matrix_is_dense_if_narrow_and_reduced_if_wide(tmp_path):
    narrow = sparse.random_array((30, 40), density=0.3, rng=0).tocsc()
    sparse.save_npz(tmp_path / "m.npz", narrow)
    np.testing.assert_allclose(features(tmp_path / "m.npz"), features(narrow.toarray()), atol=1e-5)
    wide = sparse.block_diag([sparse.random_array((100, 300), density=0.2, rng=n) for n in (0, 1)])
    wide.resize(200, 10**6)
    dataset = build(wide)
    reduced = dataset.features.values
    assert reduced.shape == (200, 128)
    assert np.all(np.sign(reduced @ (reduced[:100].mean(0))) == np.repeat([1, -1], 100))
    np.testing.assert_allclose(new_features(dataset, wide.tocsr()[:3]), reduced[:3], atol=1e-4)


def test_details_are_shown_beside_an_array_and_not_learned_from(blobs):
    vectors = blobs[[*"abcd"]].to_numpy()
    dataset = build(vectors, "kind", details=blobs[["kind", "a"]])
    np.testing.assert_array_equal(dataset.features.values, features(vectors))
    assert truth_of(dataset.source, "kind").names == ["ant", "bee", "cat"]
    with pytest.raises(LinkwiseError, match="array's 120, and they have 119"):
        build(vectors, details=blobs[1:])


def test_anndata_gives_x_or_an_obsm_entry_and_matches_genes_by_name(tmp_path, cells_file):
    dataset = build(cells_file, "kind")
    assert dataset.survey.learned == {"X": "vector"}
    assert "raw counts" in dataset.notes[-1]
    reduced = build(cells_file, matrix="X_pca")
    assert reduced.features.values.shape == (120, 4)
    np.testing.assert_array_equal(new_features(reduced, cells_file), reduced.features.values)
    with pytest.raises(LinkwiseError, match="It has: X, X_pca"):
        build(cells_file, matrix="X_umap")
    cells = anndata.read_h5ad(cells_file)
    deeper = cells[:9, ::-1].copy()
    deeper.X = deeper.X * 3
    save_h5ad(deeper, tmp_path / "reversed.h5ad")
    save_h5ad(cells[:, 1:].copy(), tmp_path / "fewer.h5ad")
    new = new_features(dataset, tmp_path / "reversed.h5ad")
    np.testing.assert_allclose(new, dataset.features.values[:9], atol=1e-4)
    with pytest.raises(LinkwiseError, match='no column "gene 0"'):
        new_features(dataset, tmp_path / "fewer.h5ad")


def test_without_anndata_the_message_gives_the_install_command(cells_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "anndata", None)
    with pytest.raises(LinkwiseError, match="pip install anndata"):
        build(cells_file)
