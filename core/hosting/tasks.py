"""Work in a thread of its own, such as creating a project, which goes on if the tab is closed."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from ..errors import LinkwiseError
from ..records import Progress


@dataclass
class Task:
    stage: str = "Starting"
    fraction: float = 0.0
    problem: str | None = None
    cancelled: bool = False
    on_failure: Callable[[str], None] | None = None
    ended: threading.Event = field(default_factory=threading.Event)

    @property
    def finished(self) -> bool:
        return self.ended.is_set()

    @classmethod
    def start(
        cls, work: Callable[[Progress], object], on_failure: Callable[[str], None] | None = None
    ) -> "Task":
        """`on_failure` gets the problem before the task ends, whether or not anyone is watching."""
        task = cls(on_failure=on_failure)
        threading.Thread(target=task._run, args=[work], daemon=True).start()
        return task

    def _run(self, work: Callable[[Progress], object]) -> None:
        try:
            work(self._report)
        except LinkwiseError as error:
            self.problem = str(error)
        except Exception as error:
            self.problem = f"Something went wrong, and nothing was changed: {error!r}"
            raise
        finally:
            if self.problem and self.on_failure:
                self.on_failure(self.problem)
            self.ended.set()

    def _report(self, stage: str, fraction: float) -> None:
        if self.cancelled:
            raise LinkwiseError("Stopped. Nothing was changed.")
        self.stage, self.fraction = stage, float(fraction)
