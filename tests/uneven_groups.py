"""Made-up rows in 30 groups, of which the largest has about ten times the rows of the smallest."""

import numpy as np
import pandas as pd

from linkwise import Project

GROUPS, ROWS = 30, 800
APART, OVERLAPPING = 4.0, 1.5  # the spread of the groups' centres, where that of their rows is 1

_shares = 1 / np.arange(3, 3 + GROUPS)
_sizes = np.ceil(ROWS * _shares / _shares.sum()).astype(int)
_once = np.random.default_rng(0).permutation(np.repeat(np.arange(GROUPS), _sizes))[:ROWS]
TRUTH = np.r_[_once, _once[:200]]  # the rows after the first ROWS are there to be appended


def table(spread=APART):
    rng = np.random.default_rng(1)
    centres = spread * rng.normal(size=(GROUPS, 10))
    return pd.DataFrame(centres[TRUTH] + rng.normal(size=(len(TRUTH), 10))).add_prefix("x")


def refined_project(folder, spread=APART):
    project = Project.create(folder, table(spread)[:ROWS], clusters=GROUPS)
    project.configure(overrides={"steps": 30})
    project.refine()
    return project
