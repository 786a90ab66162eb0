import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.lib.format import write_array_header_1_0
from sklearn.datasets import load_digits, load_wine

from linkwise import LinkwiseError
from linkwise.core.data.dataset import build_dataset, features_of_new_rows

NOISE = np.random.default_rng(0).random((12, 5, 6, 3))


def build(data, label=None, ignored=()):
    return build_dataset(data, label, list(ignored))


def test_table_columns_are_standardised_with_gaps_and_constants_harmless():
    table = pd.DataFrame(
        {"a": [1e12, None, 1e12 + 2], "same": 0.1, "empty": np.nan, "id": [*"xyz"]}
    )
    features = build(table, ignored=["id"]).features
    assert features.dtype == np.float32
    np.testing.assert_allclose(features, [[-1, 0, 0], [0, 0, 0], [1, 0, 0]])


def test_true_labels_never_reach_the_features(blobs):
    labelled = build(blobs.assign(kind=np.arange(120) % 3), "kind")
    np.testing.assert_array_equal(labelled.features, build(blobs[[*"abcd"]]).features)


def test_rows_without_a_label_get_none_and_numbers_sort_as_numbers():
    truth = build(NOISE[:4], label=[10.0, np.nan, 2.0, 10.0]).truth
    assert (truth.codes.tolist(), truth.names) == ([1, -1, 0, 1], ["2", "10"])


@pytest.mark.parametrize(
    "vectors", [load_digits().data, NOISE.reshape(12, -1) * np.linspace(1, 3, 90)]
)
def test_pixels_and_embeddings_keep_their_relative_scales(vectors):
    spread, given = build(vectors).features.std(axis=0), vectors.std(axis=0)
    np.testing.assert_allclose(spread / spread.max(), given / given.max(), atol=1e-4)


def test_one_huge_column_of_an_array_does_not_drown_the_rest():
    np.testing.assert_allclose(build(load_wine().data).features.std(axis=0), 1, atol=1e-4)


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
    assert (plain.schema.kind, plain.schema.shape, plain.truth) == (kind, shape, None)
    assert labelled.truth.codes.tolist() == [1, 0] * 6
    np.testing.assert_array_equal(plain.features, labelled.features)


@pytest.mark.parametrize(
    ("data", "label", "message"),
    [
        (np.arange(9), None, "has shape"),
        (np.zeros((9, 0)), None, "no values"),
        ([[1, 2], [3]], None, "cannot be read as an array"),
        ({"a": 1}, None, "not dict"),
        (np.array([["a"], ["b"], ["c"]]), None, "real numbers"),
        (np.array([[1], [np.inf], [2]]), None, "infinite or too large in row 1"),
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

    def features(data):
        return features_of_new_rows(data, dataset.schema, dataset.scaling)

    shuffled = blobs[[*"dcba"]].assign(note="new")
    np.testing.assert_array_equal(features(shuffled[5:7]), dataset.features[5:7])
    with pytest.raises(LinkwiseError, match='no column "b"'):
        features(blobs.drop(columns="b"))
    with pytest.raises(LinkwiseError, match=r"shape \(3,\), but this project's have \(4,\)"):
        features(np.ones((2, 3)))
