"""Printed vectors, Arrow's types, tables in parts or on their side, JSON arrays and AnnData."""

import json
import shutil

import anndata
import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.data.vectors import read_vectors
from linkwise.core.data.writers.h5ad import save_h5ad, write_annotated

from ..in_memory import build, look, new_features

VECTORS = (np.random.default_rng(0).integers(-99, 99, (4, 30)) / 8).astype(np.float32)


@pytest.mark.parametrize(
    "printed",
    [
        str,
        repr,
        lambda v: str(list(v)),
        lambda v: str(tuple(v)),
        lambda v: str(tuple(v.tolist())),
        lambda v: repr(v[None]),
        lambda v: f"tensor({v.tolist()}, device='cuda:0', grad_fn=<SelectBackward0>)",
        lambda v: f"<tf.Tensor: shape=(30,), dtype=float32, numpy=\n{v!r}>",
        lambda v: f"array('f', {v.tolist()})",
        lambda v: "{" + ",".join(map(str, v)) + "}",
        lambda v: " ".join(map(str, v)),
    ],
)
def test_a_vector_is_read_however_it_was_printed(printed):
    source, found = look(pd.DataFrame({"v": [*map(printed, VECTORS), "[]"]}))
    assert (found.learned, found.problems) == ({"v": "vector"}, [])
    np.testing.assert_array_equal(read_vectors(source.column("v")), [*VECTORS, [np.nan] * 30])


@pytest.mark.parametrize(
    "printed",
    [
        lambda v: str(np.tile(v, 50)),
        lambda v: repr(np.tile(v, 50)),
        lambda v: str(v.tolist())[:47] + "...",
        lambda v: str(v.tolist())[:60],
    ],
)
def test_a_print_that_lost_values_is_refused(printed):
    with pytest.raises(LinkwiseError, match=r'"v", row 0 .* lost values when it was printed'):
        build(pd.DataFrame({"v": [*map(printed, VECTORS)]}))


def test_arrows_views_and_extension_types_are_read_as_what_they_hold(tmp_path):
    lists = VECTORS.tolist()
    columns = {
        "view": (pa.array([*"abab"], pa.string_view()), "category"),
        "bytes": (pa.array([b"\xff"] * 4, pa.binary_view()), "ignored"),
        "lists": (pa.array(lists, pa.list_view(pa.float32())), "vector"),
        "large": (pa.array(lists, pa.large_list_view(pa.float32())), "vector"),
        "tags": (pa.array([["a"]] * 4, pa.list_(pa.string_view())), "ignored"),
        "half": (pa.array([*VECTORS.astype(np.float16)]), "vector"),
        "tensor": (pa.FixedShapeTensorArray.from_numpy_ndarray(VECTORS), "vector"),
        "flag": (pa.array([1, 0, 1, 0], pa.int8()).cast(pa.bool8()), "category"),
        "json": (pa.array(['"a"', '"b"'] * 2, pa.json_()), "category"),
        "key": (pa.array([bytes([n] * 16) for n in range(4)], pa.uuid()), "id"),
        "range": (pa.array(pd.arrays.IntervalArray.from_tuples([(0, 1), (1, 2)] * 2)), "category"),
    }
    table = pa.table({name: cells for name, (cells, _) in columns.items()})
    pq.write_table(table, tmp_path / "t.parquet")
    for data in (tmp_path / "t.parquet", table.to_pandas(types_mapper=pd.ArrowDtype)):
        dataset = build(data)
        assert [each.role for each in dataset.survey.columns] == [r for _, r in columns.values()]
        for name in ("lists", "large", "half", "tensor"):
            np.testing.assert_array_equal(read_vectors(dataset.source.column(name)), VECTORS)


def test_a_folder_or_zip_of_parquet_parts_is_one_table(tmp_path, blobs):
    blobs.to_parquet(folder := tmp_path / "t.parquet", partition_cols=["kind"])
    (folder / "_SUCCESS").touch()
    (folder / "README.md").write_text("About the data")
    expected = blobs.sort_values("kind", kind="stable", ignore_index=True)
    for data in (folder, shutil.make_archive(tmp_path / "t", "zip", folder)):
        source, _ = look(data)
        pd.testing.assert_frame_equal(source.cells.between(0, 999).to_pandas(), expected)
        assert source.notes[0].endswith("Left out: README.md.")
    blobs[["a"]].to_parquet(folder / "other.parquet")
    with pytest.raises(LinkwiseError, match=r'"other\.parquet" differ in the columns b, c, d'):
        look(folder)


def test_the_files_that_are_left_out_are_named(tmp_path, save):
    save("x,y\n1,2\n3,5\n", "in/a.csv")
    save("{}", "in/b.json")
    assert look(tmp_path / "in")[0].notes == ['The rows are those of "a.csv". Left out: b.json.']
    save("x,y\n1,2\n3,5\n", "in/c.csv")
    with pytest.raises(LinkwiseError, match=r"several tables: a\.csv, c\.csv"):
        look(tmp_path / "in")


def test_a_json_array_reads_like_json_lines(save):
    rows = [{"x": n / 2, "m": {"kind": "ab"[n % 2]}} for n in range(4)]
    expected = look(save("\n".join(map(json.dumps, rows)), "t.json"))[0].cells.between(0, 9)
    for value in (rows, {"count": 4, "results": rows}):
        for indent in (None, 2):
            source, _ = look(save(json.dumps(value, indent=indent), "t.json"))
            assert source.cells.between(0, 9) == expected
    with pytest.raises(LinkwiseError, match=r'"t\.json" cannot be read as JSON: .*line 2'):
        look(save('[{"a": 1},\n{"a" 2}]', "t.json"))


def test_genes_as_rows_get_a_note_and_can_be_turned_for_good(tmp_path, save):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(2, (60, 9)))
    counts = counts.add_prefix("ENSG0000", axis=0).add_prefix("well ").rename_axis("gene_id")
    path = save(counts.assign(symbol="ABC").to_csv())
    assert '"transpose" option' in look(save(counts.to_csv(), "plain.csv"))[0].notes[0]
    assert look(save(counts.T.to_csv(), "cells.csv"))[0].notes == []

    dataset = build(path, transpose=True)
    np.testing.assert_array_equal(dataset.source.matrix.values, counts.T)
    assert dataset.source.column("id").text.tolist() == [*counts]
    assert 'no numbers: the columns "symbol"' in dataset.notes[0] and "counts" in dataset.notes[1]
    for new in (counts[::-1].reset_index(), counts.T):
        np.testing.assert_allclose(new_features(dataset, new), dataset.features.values, atol=1e-5)
    project = Project.create(tmp_path / "p", path, transpose=True)
    project.append(path)
    assert len(project) == 18


def test_a_small_table_and_an_array_can_be_turned_too(save):
    _, found = look(save("who,Al,Bo,Cy,Di\nsize,1.5,2,9,4\nkind,a,b,a,b\n"), transpose=True)
    assert (found.rows, found.learned) == (4, {"size": "number", "kind": "category"})
    dataset = build(VECTORS, transpose=True)
    np.testing.assert_array_equal(
        new_features(dataset, VECTORS[:, :3]), dataset.features.values[:3]
    )


@pytest.mark.parametrize("genes", [None, np.zeros((4, 0))])
def test_anndata_without_genes_gives_its_widest_embedding(tmp_path, genes):
    embeddings = {"X_a_umap": VECTORS[:, :2], "X_scVI": VECTORS}
    save_h5ad(anndata.AnnData(genes, obsm=embeddings), tmp_path / "t.h5ad")
    assert look(tmp_path / "t.h5ad")[1].learned == {"X_scVI": "vector"}


def test_anndata_with_nullable_strings_is_written_again(tmp_path):
    save_h5ad(
        anndata.AnnData(VECTORS, obs={"s": [*"abcd"]}, uns={"n": np.array([*"wxyz"])}),
        path := tmp_path / "t.h5ad",
    )
    with h5py.File(path, "r+") as file:  # as anndata 0.13 writes text
        for name in ("obs/s", "obs/_index", "uns/n"):
            file.move(name, "values")
            group = file.create_group(name)
            file.move("values", f"{name}/values")
            group["mask"] = [name == "obs/s", False, False, False]
            group["mask"].attrs.update({"encoding-type": "array", "encoding-version": "0.2.0"})
            group.attrs.update(
                {"encoding-type": "nullable-string-array", "encoding-version": "0.1.0"}
            )
    write_annotated(tmp_path / "out.h5ad", [path], pd.DataFrame({"cluster": [0, 1, 0, 1]}))
    written = anndata.read_h5ad(tmp_path / "out.h5ad")
    assert written.obs["s"].isna().tolist() == [True, False, False, False]
    assert ([*written.obs["s"][1:]], [*written.uns["n"]]) == ([*"bcd"], [*"wxyz"])
