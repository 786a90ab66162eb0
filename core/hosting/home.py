"""The app's home folder: one folder for each project, and a trash for deleted ones."""

import re
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from sklearn.datasets import load_digits

from ..errors import LinkwiseError
from ..experiments.manager import is_running_in
from ..files import explained_os_errors, move
from ..privacy import PRIVATE_FOLDER, make_private
from ..project.project import Project
from ..records import Method, Progress, no_progress
from ..store.store import Store, is_project, project_folders, release
from .options import DEFAULT_HOME

_LONGEST_NAME = 200  # in bytes; file systems stop at 255
# What Windows refuses or alters. It is refused everywhere, since projects move between machines.
_NOT_ON_WINDOWS = re.compile(r'[<>"|?*]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(CON|CONIN\$|CONOUT\$|PRN|AUX|NUL|(COM|LPT)[0-9¹²³]) *(\..*)?", re.I)
KEPT_DAYS = 30
SAMPLE_COMMENTS = Path(__file__).parent / "samples" / "railway-comments.csv"
SAMPLE_CODEBOOK = SAMPLE_COMMENTS.with_name("railway-codebook.csv")
_FOLDERS_OF_PROJECTS = (".deleted", ".public-demo")
_BOOKKEEPING = (".signed-in", ".signed-out", ".DS_Store")


def prepare_home(home: Path) -> None:
    """Create it, and keep other accounts out of all that the app has there.

    A folder that the user chose keeps its mode if it also holds other things.
    """
    with explained_os_errors(f'use "{home}" as the home folder'):
        home.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        entries = [each for each in home.iterdir() if each.name not in _BOOKKEEPING]
    own = [each for each in entries if _holds_projects(each)]
    for folder in own:
        make_private(folder)
    if own == entries or home == DEFAULT_HOME.expanduser().resolve():
        make_private(home)


def _holds_projects(entry: Path) -> bool:
    if entry.name in _FOLDERS_OF_PROJECTS:
        return True
    with suppress(LinkwiseError, OSError):  # it is another account's
        # Another program's folder may have a database of the same name, but not these too.
        return is_project(entry) and any(entry.glob("data/features*.npy"))
    return False


def list_projects(home: Path) -> list[str]:
    """The projects' names, the last changed first."""
    return [folder.name for folder in project_folders(home)]


def summary(folder: Path) -> tuple[int, int, Method]:
    """A project's rows, its standing answers of any kind, and its method."""
    store = Store.open(folder)
    standing = store.log.standing()
    verdicts = sum(each.is_verdict for each in standing.fixes)
    answers = len(standing.records) + len(standing.assignments) + verdicts
    return store.data().rows, answers, store.settings(standing).method


def project_folder(home: Path, name: str) -> Path:
    """Where the project of this name is or would be, which is always directly inside `home`."""
    if not name.strip():
        raise LinkwiseError("Give the project a name.")
    if name.startswith(".") or re.search(r"[/\\:\x00-\x1f\ud800-\udfff]", name):
        raise LinkwiseError("A project's name cannot start with a dot, or hold a slash or a colon.")
    if len(name.encode()) > _LONGEST_NAME:
        raise LinkwiseError("That name is too long for a folder. Choose a shorter one.")
    # A folder that is there, such as one that a script has made, still opens.
    if (fault := _fault_on_windows(name)) and name not in list_projects(home):
        raise LinkwiseError(fault)
    return home / name


def _fault_on_windows(name: str) -> str | None:
    if _NOT_ON_WINDOWS.search(name):
        return """A project's name cannot hold any of < > " | ? *, or end in a dot or a space."""
    if _WINDOWS_DEVICE.fullmatch(name):
        return f'Windows keeps the name "{name}" for a device. Choose another.'
    return None


def free_name(home: Path, wanted: str) -> str:
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(name for name in names if not (home / name).exists())


def create_digits_sample(home: Path) -> str:
    """Make a new project of scikit-learn's handwritten digits, and return its name."""
    name, digits = free_name(home, "digits"), load_digits()
    Project.create(home / name, digits.images.astype("uint8"), clusters=10, label=digits.target)
    return name


def create_comments_sample(folder: Path, progress: Progress = no_progress) -> None:
    """Make a project of made-up comments on a railway, with their codebook."""
    answers = ["N/A", "n/a", "None"]  # these would otherwise be read as empty cells
    Project.create(
        folder,
        SAMPLE_COMMENTS,
        groups=SAMPLE_CODEBOOK,
        closed=True,
        not_gaps=answers,
        progress=progress,
    )


@dataclass(frozen=True)
class Deleted:
    name: str
    at: float
    folder: Path


class Trash:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._folder = home / ".deleted"

    def contents(self) -> list[Deleted]:
        """The last deleted first."""
        matches = (re.fullmatch(r"(\d+)-(.+)", each.name) for each in self._folder.glob("*"))
        found = (Deleted(m[2], int(m[1]) / 1e9, self._folder / m[0]) for m in matches if m)
        return sorted(found, key=lambda each: -each.at)

    def delete(self, name: str) -> None:
        if not is_project(folder := project_folder(self._home, name)):
            raise LinkwiseError(f'There is no project named "{name}".')
        if is_running_in(folder):
            raise LinkwiseError(f'An experiment is running in "{name}". Cancel it first.')
        release(folder)
        with explained_os_errors(f'delete "{name}"'):
            self._folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
            try:
                move(folder, self._folder / f"{time.time_ns()}-{name}")
            except PermissionError as error:
                raise LinkwiseError(
                    f'Could not delete "{name}": {error.strerror}. If another tab or program has '
                    "it open, close that and try again."
                ) from error

    def restore(self, deleted: Deleted) -> str:
        """Returns its name, which has a number if another project has taken the old one."""
        name = free_name(self._home, deleted.name)
        with explained_os_errors(f'restore "{deleted.name}"'):
            move(deleted.folder, self._home / name)
        return name

    def remove_expired(self) -> None:
        for each in self.contents():
            if time.time() - each.at > KEPT_DAYS * 24 * 3600:
                shutil.rmtree(each.folder, ignore_errors=True)
