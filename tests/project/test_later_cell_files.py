"""A later AnnData file in other units, or with embeddings of its own."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import PCA

from linkwise import LinkwiseError, Project, load_model
from linkwise.core.data.genes import read_single_cells
from linkwise.core.data.writers.h5ad import save_h5ad, write_annotated
from linkwise.core.store.store import Store

from ..in_memory import build, features, new_features

RNG = np.random.default_rng(0)
KINDS = np.arange(240) % 4
DEPTHS = RNG.uniform(0.4, 2, (240, 1))
COUNTS = RNG.poisson(RNG.gamma(0.7, 4, (4, 60))[KINDS] * DEPTHS).astype(np.float32)
SHARES = COUNTS / COUNTS.sum(1, keepdims=True)
LOGGED = np.log1p(1e4 * SHARES)
UNITS = {
    "counts": COUNTS,
    "small fractions": COUNTS / 7,
    "per million": 1e6 * SHARES,
    "logged": LOGGED,
    "logged at another total": np.log1p(300 * SHARES),
    "logged to base 2": np.log2(1 + 1e6 * SHARES),
    "logged counts": np.log1p(COUNTS),
}
SCALED = (LOGGED - LOGGED.mean(0)) / LOGGED.std(0).clip(0.1)
JOINT = PCA(6, random_state=0).fit_transform(LOGGED)
FIRST, LATER = slice(140), slice(140, None)


@pytest.fixture
def cells(tmp_path):
    def save(values, rows=slice(None), raw=None, layers=None, **obsm):
        obs = pd.DataFrame(index=[f"cell-{n}" for n in np.arange(240)[rows]])
        genes = [f"gene {n}" for n in range(values.shape[1])]
        var = pd.DataFrame({"feature_name": genes, "variable": True}, genes)
        data = anndata.AnnData(values[rows], obs, var, obsm=obsm, layers=layers)
        if raw is not None:
            data.raw = anndata.AnnData(sparse.csr_matrix(raw[rows]), var=var.copy())
        save_h5ad(data, path := tmp_path / f"{len([*tmp_path.iterdir()])}.h5ad")
        return path

    return save


@pytest.mark.parametrize("later", UNITS)
@pytest.mark.parametrize("first", ["counts", "logged", "logged to base 2"])
def test_new_cells_get_the_same_features_in_any_units(cells, first, later):
    dataset = build(cells(UNITS[first]))
    found = new_features(dataset, cells(sparse.csr_matrix(UNITS[later]), LATER))
    np.testing.assert_allclose(found, dataset.features.values[LATER], atol=1e-3)


@pytest.mark.parametrize(("first", "later"), [("counts", "logged"), ("logged", "counts")])
def test_an_append_in_other_units_gives_the_features_and_genes_of_one_file(
    tmp_path, cells, first, later
):
    project = Project.create(tmp_path / "p", cells(UNITS[first], FIRST))
    project.append(cells(UNITS[later], LATER))
    data = Store(tmp_path / "p").data()
    np.testing.assert_allclose(data.features(), features(cells(COUNTS)), atol=1e-3)
    genes = read_single_cells(data.source).genes
    np.testing.assert_allclose(genes.of_cells(np.arange(240)).toarray(), LOGGED, atol=1e-3)
    assert "were converted to match" in str(project.notes)


def test_fractional_counts_are_normalised_also_when_a_few_cells_look_like_logs(cells):
    fractions = COUNTS * np.random.default_rng(1).uniform(0.8, 1.2, COUNTS.shape)
    dataset = build(cells(fractions))
    expected = features(cells(np.log1p(1e4 * fractions / fractions.sum(1, keepdims=True))))
    np.testing.assert_allclose(dataset.features.values, expected, atol=1e-3)
    shallow = np.argsort(fractions.max(1))[:3]
    found = new_features(dataset, cells(fractions, shallow))
    np.testing.assert_allclose(found, expected[shallow], atol=1e-3)


def test_scaled_values_are_refused_beside_others_and_a_layer_is_the_way_out(tmp_path, cells):
    project = Project.create(tmp_path / "p", cells(COUNTS, FIRST))
    later = cells(SCALED, LATER, layers={"counts": COUNTS[LATER]})
    with pytest.raises(LinkwiseError, match="counts, and a later file's holds scaled values"):
        project.append(later)
    project.append(later, matrix="counts")
    assert len(project) == 240
    with pytest.raises(LinkwiseError, match="scaled values, and a later file's holds counts"):
        new_features(build(cells(SCALED)), cells(COUNTS))


def test_only_an_embedding_on_the_first_files_axes_is_taken(tmp_path, cells):
    first, shared = (cells(COUNTS, rows, X_pca=JOINT[rows]) for rows in (FIRST, LATER))
    project = Project.create(tmp_path / "p", first, matrix="X_pca", clusters=4)
    project.refine()
    project.save_model(tmp_path / "model")
    model = load_model(tmp_path / "model")
    own = PCA(6, random_state=0).fit_transform(LOGGED[LATER])
    without_genes = cells(COUNTS[:, :0], LATER, X_pca=own)
    not_centred = cells(LOGGED, LATER, X_pca=1 - JOINT[LATER])
    refused = {without_genes: "too few of the first one's genes", not_centred: "computed apart"}
    for file, cause in (refused | {cells(COUNTS, LATER): "has no X_pca"}).items():
        for use in (project.append, model.predict):
            with pytest.raises(LinkwiseError, match=cause):
                use(file)
    expected = project.labels()[KINDS]
    assert model.predict(cells(COUNTS, X_pca=JOINT)).tolist() == expected.tolist()
    assert model.predict(shared).tolist() == expected[LATER].tolist()
    assert model.predict(JOINT[LATER]).tolist() == expected[LATER].tolist()  # the way round it
    project.append(shared)


def test_one_mirrored_minor_axis_is_refused_and_ingested_cells_are_taken(cells):
    dataset = build(cells(COUNTS, FIRST, X_pca=JOINT[FIRST]), matrix="X_pca")
    with pytest.raises(LinkwiseError, match="computed apart"):
        new_features(dataset, cells(COUNTS, LATER, X_pca=JOINT[LATER] * [1, 1, 1, -1, 1, 1]))
    ingested = JOINT[LATER] - JOINT[LATER].mean(0)  # as scanpy.tl.ingest centres them
    assert len(new_features(dataset, cells(COUNTS, LATER, X_pca=ingested))) == 100
    one_kind = JOINT[KINDS == 3] - JOINT[KINDS == 3].mean(0)
    with pytest.raises(LinkwiseError, match="computed apart"):
        new_features(dataset, cells(COUNTS, KINDS == 3, X_pca=one_kind))


def test_a_new_kind_of_cell_on_the_same_axes_is_taken(cells):
    known, new = (cells(COUNTS, rows, X_pca=JOINT[rows]) for rows in (KINDS < 3, KINDS == 3))
    assert len(new_features(build(known, matrix="X_pca"), new)) == 60


def test_an_export_keeps_raw_and_keeps_a_later_umap_apart(tmp_path, cells):
    first = cells(LOGGED, FIRST, COUNTS, X_pca=JOINT[FIRST], X_umap=JOINT[FIRST, :2])
    wider = np.c_[COUNTS, COUNTS[:, 0]]
    later = cells(wider, LATER, X_pca=JOINT[LATER], X_umap=-JOINT[LATER, :2])
    results = pd.DataFrame({"cluster": KINDS})
    notices = write_annotated(tmp_path / "out.h5ad", [first, later], results)
    out = anndata.read_h5ad(tmp_path / "out.h5ad")
    genes = [f"gene {n}" for n in range(60)]
    np.testing.assert_array_equal(out.raw[:, genes].X.toarray(), COUNTS)
    assert out.raw.var["feature_name"].tolist() == out.raw.var_names.tolist()
    np.testing.assert_array_equal(out.obsm["X_pca"], JOINT)
    assert np.isnan(out.obsm["X_umap"][LATER]).all()
    np.testing.assert_array_equal(out.obsm["X_umap_2"][LATER], -JOINT[LATER, :2])
    assert all(each in str(notices) for each in ("X_umap_2", "logged values and counts", "no raw"))
