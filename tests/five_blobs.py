"""Five clear groups of 80 rows, in projects that have too few or too many clusters."""

import shutil

import numpy as np

from linkwise import Project

TRUTH = np.arange(400) % 5
CENTRES = np.array([[0, 0], [12, 0], [0, 40], [40, 40], [60, 0]])
POINTS = np.pad(CENTRES, ((0, 0), (0, 1)))[TRUTH] + np.random.default_rng(0).normal(size=(400, 3))


def first_version(folder, clusters):
    project = Project.create(folder, POINTS, clusters=clusters)
    project.configure(overrides={"steps": 20})
    project.refine()
    return folder


def copy_of(first, tmp_path):
    return shutil.copytree(first, tmp_path / "copy")


def rows_of(*groups):
    return np.flatnonzero(np.isin(TRUTH, groups))
