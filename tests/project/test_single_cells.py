import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from linkwise import LinkwiseError, Project
from linkwise.core.data.genes import Genes
from linkwise.core.data.markers import marker_table
from linkwise.core.data.writers.h5ad import save_h5ad
from linkwise.core.hosting.workspace import Workspace

KINDS = np.arange(120) % 3
UMAP = np.c_[100 * KINDS, np.arange(120) / 120].astype(np.float32)


def save_cells(path, rows, umap, reverse=False):
    """As Scanpy leaves them: a few scaled genes in `X`, and the counts of all in `raw`."""
    rates = np.ones((3, 8)) * [0, 0, 0, 2, 2, 2, 2, 9] + 20 * np.eye(3, 8)
    counts = np.random.default_rng(0).poisson(rates[KINDS])[rows]
    symbols = ["CD3D", "CD79A", "LYZ", "CD3", "ACD3", "phase", "B2M", "ACTB"]
    var = pd.DataFrame({"feature_name": symbols}, [f"ENSG{n}" for n in range(8)])
    obs = pd.DataFrame({"phase": "G1"}, [f"cell-{n}" for n in np.arange(120)[rows]])
    cells = anndata.AnnData(counts[:, :4] / 7 - 1, obs, var[:4].copy(), obsm={"X_umap": umap})
    order = slice(None, None, -1 if reverse else 1)
    cells.raw = anndata.AnnData(sparse.csr_matrix(counts[:, order]), var=var[order].copy())
    save_h5ad(cells, path)
    return path


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    """Two files. The second has its genes in another order, and a UMAP of its own."""
    folder = tmp_path_factory.mktemp("cells")
    project = Project.create(
        folder / "p", save_cells(folder / "a.h5ad", slice(90), UMAP[:90]), clusters=3
    )
    project.append(save_cells(folder / "b.h5ad", slice(90, None), -UMAP[90:], reverse=True))
    project.refine()
    return Workspace(folder / "p")


@pytest.mark.parametrize("shift", [0, -1])
def test_the_scores_are_those_of_the_rank_sum_test(shift):
    values = np.random.default_rng(0).poisson(np.linspace(0, 3, 12), (50, 12)) + shift
    names = [*"abcdefghijkl"]
    table = marker_table(Genes(names, values), np.arange(20), np.arange(20, 50))
    assert table["score"].is_monotonic_decreasing
    table, expected = table.set_index("gene").loc[names], stats.ranksums(values[:20], values[20:])
    np.testing.assert_allclose(table["score"], expected.statistic, atol=1e-9)
    np.testing.assert_allclose(table["p_adjusted"], stats.false_discovery_control(expected.pvalue))
    shares = np.full(12, np.nan) if shift else (values[:20] > 0).mean(0)
    np.testing.assert_allclose(table["share_inside"], shares)


def test_a_group_has_its_raised_markers_first_and_is_named_for_them(cells):
    project = cells.project
    t_cells, b_cells, _ = project.labels()[:3]
    first = project.markers(b_cells).iloc[0]
    assert (first["gene"], first["share_inside"], first["share_outside"]) == ("CD79A", 1, 0)
    assert project.markers(b_cells, t_cells)["gene"].iloc[[0, -1]].tolist() == ["CD79A", "CD3D"]
    assert project.describe(b_cells).traits[0].summary == "high CD79A"
    assert project.suggested_names()[t_cells].startswith("CD3D+ ")
    for given, cause in [((9,), "no cluster 9"), ((b_cells, b_cells), "another cluster")]:
        with pytest.raises(LinkwiseError, match=cause):
            project.markers(*given)


def test_genes_are_searched_and_filtered_by_in_every_file(cells):
    assert cells.facets().single_cells.genes.search(" cd3") == ["CD3", "CD3D", "ACD3"]
    assert cells.project.filter("LYZ", low=1).tolist() == np.flatnonzero(KINDS == 2).tolist()
    found, levels = cells.project.search("cd79a"), cells.facets().of("CD79A").values
    assert sorted(found) == [*range(1, 120, 3)] and found[0] == levels.argmax()
    assert len(cells.project.filter("phase", "G1")) == 120
    assert 0 < len(cells.project.filter("phase_2", low=1)) < 120
    with pytest.raises(LinkwiseError, match="Try LYZ"):
        cells.project.filter("lyz", low=1)


def test_the_files_umap_is_the_map_until_that_is_undone(cells, tmp_path):
    own = cells.coordinates(cells.version())
    cells.editor("Ana").use_file_map(True)
    shown = cells.coordinates(cells.version())
    assert np.array_equal(shown[:90], UMAP[:90])
    np.testing.assert_allclose(shown[90:], UMAP[90:], atol=1)
    Project.open(cells.folder).export(tmp_path / "out.parquet")
    assert np.array_equal(pd.read_parquet(tmp_path / "out.parquet")[["map_x", "map_y"]], shown)
    cells.editor("Ana").undo()
    assert np.array_equal(cells.coordinates(cells.version()), own)


def test_data_without_genes_says_so(refined_folder):
    workspace = Workspace(refined_folder)
    with pytest.raises(LinkwiseError, match="no genes"):
        workspace.project.markers(0)
    with pytest.raises(LinkwiseError, match="no X_umap"):
        workspace.editor(None).use_file_map(True)
