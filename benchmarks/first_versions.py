"""The first versions that runs start from. Each is made once, and so is its pretraining."""

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from linkwise import Project
from linkwise.core.store.choices import write_settings
from linkwise.core.store.store import Store

from .datasets import SAME_ROWS, Rows


def first_version(
    out: Path, name: str, seed: int, rows: Rows, clusters: int | None, variant: str = ""
) -> Path:
    """The folder of a project that has been refined once, and never sees the true labels."""
    name = SAME_ROWS.get(name, name)
    stem = f"{name}-{seed}{variant}"

    def seed_a_copy(folder: Path) -> None:
        """So that texts are encoded once for all seeds."""
        made = _kept(out / "made" / name, lambda new: Project.create(new, rows))
        with Store.open(shutil.copytree(made, folder))._database.writing() as connection:
            write_settings(connection, {"seed": seed})

    def refine_a_copy(folder: Path) -> None:
        # A pretraining fits only the project that it was made for, and that project's copies.
        blank = _kept(out / "pretrained" / stem, seed_a_copy)
        project = Project.open(shutil.copytree(blank, folder))
        project.configure(clusters=clusters)
        project.refine()
        keep_pretraining(folder, blank)

    return _kept(out / "first" / f"{stem}-{clusters or 'no-count'}", refine_a_copy)


def keep_pretraining(copy: Path, original: Path) -> None:
    """Give a project each pretraining that only its copy has."""
    (original / "starts").mkdir(exist_ok=True)
    for file in (copy / "starts").glob("*.safetensors"):
        if not (kept := original / "starts" / file.name).exists():
            file.replace(kept)  # in one step, since another process may be reading the folder
            shutil.copy(kept, file)


def forget_first_versions(out: Path, name: str, seed: int) -> None:
    """Their pretraining stays."""
    for folder in out.glob(f"first/{SAME_ROWS.get(name, name)}-{seed}-*"):
        shutil.rmtree(folder)


def _kept(folder: Path, make: Callable[[Path], object]) -> Path:
    """A run that is stopped midway leaves nothing under that name."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as scratch:
            make(Path(scratch, "project"))
            if not folder.exists():  # another process may have been quicker
                Path(scratch, "project").rename(folder)
    return folder
