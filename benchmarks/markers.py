"""Linkwise's markers beside Scanpy's, for each cluster against the rest and against each other.

python -m benchmarks.markers FILE.h5ad

It needs Scanpy, which Linkwise itself does not.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import scanpy

from linkwise import Project

_TOP = 20
_SCANPYS_NAMES = {
    "score": "scores",
    "log2_fold_change": "logfoldchanges",
    "p_adjusted": "pvals_adj",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    cells, lines = scanpy.read_h5ad(file := parser.parse_args().file), []
    with TemporaryDirectory() as folder:
        project = Project.create(Path(folder, "cells"), file)
        project.refine()
        cells.obs["linkwise"] = pd.Categorical(project.labels().astype(str))
        for other in [None, *project.names()]:
            reference = "rest" if other is None else str(other)
            scanpy.tl.rank_genes_groups(cells, "linkwise", method="wilcoxon", reference=reference)
            for cluster in project.names().keys() - {other}:
                theirs = scanpy.get.rank_genes_groups_df(cells, str(cluster)).set_index("names")
                ours = project.markers(cluster, other).set_index("gene")
                gaps = {a: (ours[a] - theirs[b]).abs().max() for a, b in _SCANPYS_NAMES.items()}
                shared = len({*ours.index[:_TOP]} & {*theirs.index[:_TOP]})
                lines.append(
                    {
                        "shared": shared,
                        "against": "another" if other is not None else "the rest",
                        **gaps,
                    }
                )
    for against, table in pd.DataFrame(lines).groupby("against"):
        shared = f"{table['shared'].sum()} of {_TOP * len(table)}"
        print(f"Against {against}: {len(table)} comparisons, {shared} top markers shared.")
        print("The largest differences:", table[[*_SCANPYS_NAMES]].max().to_string(), sep="\n")


if __name__ == "__main__":
    main()
