"""The projects that are open in the app."""

import threading

from ..errors import LinkwiseError
from ..experiments.manager import ExperimentManager
from .home import Trash, project_folder
from .options import Hosting
from .public_demo import PublicDemo
from .tasks import Task
from .visitor import Visitor
from .workspace import Workspace

# Joins a project's name and a demo's number, to name that demo's copy. No name holds a slash.
DEMO_COPY = "/demo/"


class Workspaces:
    """One workspace a project, shared by every tab and request, so its data is read once."""

    def __init__(self, hosting: Hosting) -> None:
        demo = PublicDemo(hosting.home, hosting.samples) if hosting.public_demo else None
        self.public_demo = demo
        self.home = demo.folder if demo else hosting.home
        # Creating a project, by its name, until someone has seen it end.
        self.creations: dict[str, Task] = {}
        self._lock = threading.Lock()
        self._by_name: dict[str, Workspace] = {}
        self._demo_copies: dict[str, tuple[float, Workspace]] = {}

    def for_page(self, visitor: Visitor, name: str) -> Workspace:
        if self.public_demo:
            return self.public_demo.open(visitor.guest or "", name)
        return self._project(name)

    def for_request(self, visitor: Visitor, name: str) -> Workspace:
        if self.public_demo:
            return self.public_demo.get(visitor.guest or "", name)
        project, _, number = name.partition(DEMO_COPY)
        if number.isdecimal() and len(number) < 10:
            return self._demo_copy(project, int(number))
        return self._project(name)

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
        Trash(self.home).delete(name)
        self.forget(name)

    def forget(self, name: str) -> None:
        """Drop what is known of an earlier project of this name."""
        with self._lock:
            self._by_name.pop(name, None)
            self._demo_copies.pop(name, None)

    def _project(self, name: str) -> Workspace:
        folder = project_folder(self.home, name)
        if not folder.is_dir():
            self.forget(name)
            raise LinkwiseError(f'There is no project named "{name}".')
        with self._lock:
            if name not in self._by_name:
                self._by_name[name] = Workspace(folder)
            return self._by_name[name]

    def _demo_copy(self, project: str, number: int) -> Workspace:
        demo = ExperimentManager(project_folder(self.home, project)).get(number)
        known = self._demo_copies.get(project)
        if known is None or known[0] != demo.began:
            known = self._demo_copies[project] = demo.began, Workspace(demo.copy_folder)
        return known[1]
