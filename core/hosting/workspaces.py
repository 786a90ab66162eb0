"""The projects that are open in the app."""

import threading
from collections.abc import Mapping
from typing import Any

from ..data.source import Source
from ..errors import LinkwiseError
from ..experiments.manager import ExperimentManager
from ..files import check_vacant
from ..records import Progress
from .assistants import Assistants
from .encoding_rest import EarlyProject
from .home import Trash, list_projects, project_folder
from .identity import identity_of
from .options import Hosting
from .public_demo import PublicDemo
from .tasks import Task
from .visitor import Visitor
from .workspace import Workspace

# Joins a project's name and a demo's number, to name that demo's copy. No name holds a slash.
DEMO_COPY = "/demo/"


class Workspaces:
    """One workspace a project, shared by every tab and request, so its data is read once.

    Whoever gives an identity gets that project, whatever its name is now, and never another.
    """

    def __init__(self, hosting: Hosting) -> None:
        demo = PublicDemo(hosting.home, hosting.samples) if hosting.public_demo else None
        self.public_demo = demo
        self.home = demo.folder if demo else hosting.home
        self.assistants = Assistants(hosting)
        # Creating a project, by its name, until someone has seen it end.
        self.creations: dict[str, Task] = {}
        self._lock = threading.Lock()
        self._by_name: dict[str, Workspace] = {}
        self._demo_copies: dict[str, tuple[float, Workspace]] = {}

    def for_page(self, visitor: Visitor, name: str, identity: str | None = None) -> Workspace:
        if self.public_demo:
            return self.public_demo.open(visitor.guest or "", name)
        return self._project(name, identity)

    def for_request(self, visitor: Visitor, name: str, identity: str | None = None) -> Workspace:
        if self.public_demo:
            copy = self.public_demo.get(visitor.guest or "", name)
            if identity and identity != copy.identity:
                raise LinkwiseError("This tab's copy of the sample has expired. Reload the page.")
            return copy
        project, _, number = name.partition(DEMO_COPY)
        if number.isdecimal() and len(number) < 10:
            return self._demo_copy(project, int(number))
        return self._project(name, identity)

    def create(self, name: str, source: Source, choices: Mapping[str, Any]) -> None:
        """In the background. It is opened at once, so its work goes on if the tab is closed."""
        folder = project_folder(self.home, name)
        check_vacant(folder)
        if self.is_changing(name):
            raise LinkwiseError(f'"{name}" is already being created. Choose another name.')

        def create_and_open(progress: Progress) -> None:
            EarlyProject.create(folder, source, progress=progress, **choices)
            self._project(name, None)

        self.creations[name] = Task.start(create_and_open)

    def admit(self, visitor: Visitor, name: str, actions: int) -> int:
        """How many of these actions may be done. Only the public demo has a limit."""
        demo = self.public_demo
        return demo.admit(visitor.guest or "", name, actions) if demo else actions

    def is_changing(self, name: str) -> bool:
        """Whether that project is being created, or its data changed."""
        tasks = self.creations.get(name), (known := self._by_name.get(name)) and known.task
        return any(task and not task.finished for task in tasks)

    def delete(self, name: str) -> None:
        if self.is_changing(name):
            raise LinkwiseError(f'The data of "{name}" is being changed. Wait for that to end.')
        if (known := self._by_name.get(name)) and self.assistants.is_at_work(known):
            raise LinkwiseError(f'The assistant is at work on "{name}". Stop it on Team first.')
        Trash(self.home).delete(name)
        self._forget(name)

    def _forget(self, name: str) -> None:
        with self._lock:
            self._by_name.pop(name, None)
            self._demo_copies.pop(name, None)

    def _project(self, name: str, identity: str | None) -> Workspace:
        folder = project_folder(self.home, name)
        present = identity_of(folder)
        known = self._by_name.get(name)
        if known and known.identity != present:
            self._forget(name)
        if identity and identity != present:
            return self._renamed(name, identity)
        if not folder.is_dir():
            raise LinkwiseError(f'There is no project named "{name}".')
        with self._lock:
            if name not in self._by_name:
                self._by_name[name] = Workspace(folder)
            return self._by_name[name]

    def _renamed(self, former_name: str, identity: str) -> Workspace:
        for name in list_projects(self.home):
            if identity_of(self.home / name) == identity:
                return self._project(name, identity)
        raise LinkwiseError(f'The project "{former_name}" that this tab had open has been deleted.')

    def _demo_copy(self, project: str, number: int) -> Workspace:
        demo = ExperimentManager(project_folder(self.home, project)).get(number)
        known = self._demo_copies.get(project)
        if known is None or known[0] != demo.began:
            known = self._demo_copies[project] = demo.began, Workspace(demo.copy_folder)
        return known[1]
