"""Copies of a project, as a folder or as one zip file. A zip that comes in is not trusted."""

import os
import re
import shutil
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..data.features.pretrained import Pretrained
from ..data.file_sets import ZIP_ERRORS, Archive
from ..data.limits import MAX_UNPACKED_BYTES
from ..errors import DamagedError, LinkwiseError
from ..files import building, check_vacant, explained_os_errors, replacing
from ..privacy import PRIVATE_FILE
from ..records import KINDS
from .connections import is_damaged
from .data_files import DataFiles
from .database import Database
from .schema import FILE_NAME
from .store import Store

# Nothing else is unpacked, so no entry can leave the folder, or pass for a program or an encoder.
_ENTRY = re.compile(
    rf"{re.escape(FILE_NAME)}"
    r"|(data|starts|versions|labels|maps|proposals)/[a-z0-9-]{1,60}\.safetensors"
    r"|data/[a-z0-9-]{1,60}\.(npy|npz|parquet|h5ad)"
    r"|data/(manifest-[0-9a-f]{8}|schema|classes)\.json"
)
_PARTS = ("data", "starts", "versions", "labels", "maps", "proposals")


def pack(store: Store, path: Path) -> None:
    with (
        replacing(path, PRIVATE_FILE) as file,
        zipfile.ZipFile(file, "w", strict_timestamps=False) as archive,
        TemporaryDirectory(prefix="linkwise-") as scratch,
    ):
        Database(store.folder).copy_to(Path(scratch))
        archive.write(Path(scratch, FILE_NAME), FILE_NAME)
        for each in lasting_files(store):
            if _ENTRY.fullmatch(name := each.relative_to(store.folder).as_posix()):
                with suppress(FileNotFoundError):  # an old version, removed meanwhile
                    archive.write(each, name)


def is_archive(path: Path) -> bool:
    with suppress(LinkwiseError, OSError):
        return path.suffix.lower() == ".zip" and FILE_NAME in Archive(path).names()
    return False


def unpack(path: Path, folder: Path, allowed_encoder: Callable[[str], str | None] = str) -> Store:
    """`allowed_encoder` gives back the name of an encoder that the project may use."""
    check_vacant(folder)
    with explained_os_errors(f'read "{path}"'):
        archive = Archive(path)
    if FILE_NAME not in archive.names():
        raise LinkwiseError(f'"{path.name}" is not the archive of a Linkwise project.')
    with building(folder) as draft:
        try:
            for name in filter(_ENTRY.fullmatch, archive.names()):
                with (
                    archive.open(name, MAX_UNPACKED_BYTES) as entry,
                    replacing(draft / name) as file,
                ):
                    shutil.copyfileobj(entry, file)
        except (*ZIP_ERRORS, ValueError):
            raise DamagedError(path) from None
        try:
            _try_out(draft, allowed_encoder)
        except Exception as error:  # each file can be wrong in its own way
            if isinstance(error, LinkwiseError) and not isinstance(error, DamagedError):
                raise LinkwiseError(str(error).replace(str(draft), path.name)) from None
            raise DamagedError(path) from error
    return Store.open(folder)


def _check_encoders(data: DataFiles, allowed: Callable[[str], str | None]) -> None:
    used = [step.encoder for step in data.recipe.steps if isinstance(step, Pretrained)]
    plan = data.survey.plan
    for name in filter(None, [*used, plan.text_encoder, plan.image_encoder]):
        if allowed(name) != name:
            raise LinkwiseError(f'The archive needs the encoder "{name}", which is not on offer.')


def _try_out(folder: Path, allowed_encoder: Callable[[str], str | None]) -> None:
    """The present data, and all that a return could bring back.

    No array stays mapped afterwards, or Windows could not rename the folder.
    """
    if is_damaged(folder / FILE_NAME) or not Database(folder).holds_only_tables():
        raise DamagedError(folder)
    store = Store(folder)
    kept = {
        s: store.kept_data(s.manifest) for s in store.data_states() if store.has_data(s.manifest)
    }
    is_sound = store.log.is_sound() and np.isin(store.log.standing().arrays.kinds, KINDS).all()
    if not is_sound or not all(_fits(store, data, s.rows) for s, data in kept.items()):
        raise DamagedError(folder)
    if store.settings().device != "cpu":
        store.set_device("auto")  # this machine may lack the GPU that was named
    for data in (store.data(), *kept.values()):
        _check_encoders(data, allowed_encoder)


def _fits(store: Store, data: DataFiles, rows: int) -> bool:
    sizes = {rows, data.rows, len(data.source), len(data.features())}
    if version := store.versions.sound(data.features_id):
        sizes.add(len(store.versions.clustering(version).labels))
    return len(sizes) == 1 and data.features().shape[1:] == data.recipe.scaling.mean.shape


def lasting_files(store: Store) -> list[Path]:
    """Copy the database first, so that every file that it names is among these."""
    return [file for part in _PARTS for file in sorted(store.folder.glob(f"{part}/[!.]*"))]


def copy_project(store: Store, target: Path) -> Store:
    with store.keeping_data(), building(target) as draft:
        Database(store.folder).copy_to(draft)
        for file in lasting_files(store):
            (draft / file.parent.name).mkdir(exist_ok=True)
            _share(file, draft / file.parent.name / file.name)
    return Store(target)


def _share(source: Path, target: Path) -> None:
    """These files never change, so a hard link serves where the file system has them."""
    with suppress(FileNotFoundError):  # an old version, removed meanwhile
        try:
            os.link(source, target)
        except OSError:
            shutil.copyfile(source, target)
