"""What stands at one point of the log."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..records import Answer, Answers, Fix, NewAnswer, Work


@dataclass(frozen=True)
class Standing:
    """What stands after the event `last_event`, oldest first."""

    last_event: int
    records: list[Answer]  # about pairs
    arrays: Answers  # the same
    actions: list[Fix]  # the fixes and the assignments
    manifest: str = ""  # of the data whose rows they name

    @cached_property
    def fixes(self) -> list[Fix]:
        return [each for each in self.actions if not each.is_assignment]

    @cached_property
    def assignments(self) -> list[Fix]:
        """With the rows that someone was unsure of."""
        return [each for each in self.actions if each.is_assignment]

    @property
    def work(self) -> Work:
        return Work(self.arrays, self.actions, self.last_event)

    def about(self, pair: Answer | NewAnswer) -> list[Answer]:
        """The answers about the same two rows, in either order."""
        a, b = self.arrays.a, self.arrays.b
        is_about = ((a == pair.a) & (b == pair.b)) | ((a == pair.b) & (b == pair.a))
        return [self.records[place] for place in np.flatnonzero(is_about)]
