"""The routes for single cells: genes to choose from, and the markers of groups and of pairs."""

import numpy as np
import pandas as pd

from ...core.data.genes import Genes
from ...core.data.markers import MOST_CELLS, marker_table
from ...core.errors import LinkwiseError
from ...core.hosting.workspace import Workspace
from ...core.project.project import Project
from ...core.records import ASIDE
from .component import Json, records, row_numbers, whole_number

_MOST_OFFERED = 30
_MOST_MARKERS = 50
_MARKERS_A_CELL = 4
_AROUND = 30  # cells


def _genes(workspace: Workspace, given: Json) -> list[str]:
    return _genes_of(workspace).search(given.get("text", ""))[:_MOST_OFFERED]


def _markers(workspace: Workspace, given: Json) -> Json:
    project, cluster = workspace.project, whole_number(given, "id")
    other = whole_number(given, "other") if "other" in given else None
    table, labels = project.markers(cluster, other), project.labels()
    outside = (labels != ASIDE) & (labels != cluster) if other is None else labels == other
    is_sampled = max(np.sum(labels == cluster), outside.sum()) > MOST_CELLS
    # JSON from pandas has ten decimals, which a p may not reach.
    table["p_adjusted"] = table["p_adjusted"].map("{:.2g}".format)
    raised, lowered = (records(each[:_MOST_MARKERS]) for each in _raised_and_lowered(table))
    return {"raised": raised, "lowered": lowered, "sampled": MOST_CELLS if is_sampled else None}


def _pair_markers(workspace: Workspace, given: Json) -> list[Json]:
    """For each cell, the genes most raised on its side, with the values of both cells."""
    genes, labels, rows = _genes_of(workspace), workspace.project.labels(), row_numbers(given)
    if len(rows) > 2 or not all(0 <= row < len(labels) for row in rows):
        raise LinkwiseError("Give the numbers of one or two rows.")
    values = genes.of_cells(np.array(rows)).toarray().astype(float)
    sides, table = _telling_genes(workspace.project, genes, rows)
    return [
        side | {"genes": [[name, values[:, genes.places[name]].tolist()] for name in names]}
        for side, ranked in zip(sides, _raised_and_lowered(table), strict=False)
        for names in [ranked["gene"][:_MARKERS_A_CELL]]
    ]


def _telling_genes(
    project: Project, genes: Genes, rows: list[int]
) -> tuple[list[Json], pd.DataFrame]:
    """Two cells' clusters are compared or, where they share one, the cells around each."""
    first, last = project.labels()[[rows[0], rows[-1]]].tolist()
    if first != last and ASIDE not in (first, last):
        return [{"cluster": first}, {"cluster": last}], project.markers(first, last)
    one, other = (np.r_[row, project.neighbours(row, _AROUND)] for row in (rows[0], rows[-1]))
    one, other = np.setdiff1d(one, other), np.setdiff1d(other, one)
    if len(one) >= _AROUND // 3:
        return [{"around": row} for row in rows], marker_table(genes, one, other)
    if first == last == ASIDE:
        raise LinkwiseError("Cells that are set aside have no markers.")
    return [{"cluster": max(first, last)}], project.markers(max(first, last))


def _raised_and_lowered(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    return table[table["score"] > 0], table[table["score"] < 0][::-1]


def _genes_of(workspace: Workspace) -> Genes:
    if (genes := workspace.facets().single_cells.genes) is None:
        raise LinkwiseError("This project has no genes.")
    return genes


ROUTES = (
    ("GET", "genes", _genes),
    ("GET", "markers", _markers),
    ("GET", "pair-markers", _pair_markers),
)
