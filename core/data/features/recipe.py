"""The fitted way from a project's columns to its features."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...records import Arrays, Floats, prefixed, section
from ..column import Part, codes_for
from ..source import Role
from .filling import MOST_COLUMNS, Filling
from .images import Pixels
from .levels import Levels
from .measures import Measure
from .pretrained import Pretrained
from .scaling import Scaling
from .step import Step
from .terms import Terms
from .vectors import Vectors

# These names are part of the saved format.
_STEPS: dict[str, Any] = {
    "measure": Measure,
    "levels": Levels,
    "terms": Terms,
    "pretrained": Pretrained,
    "pixels": Pixels,
    "vectors": Vectors,
}
_NAME_OF = {kind: name for name, kind in _STEPS.items()}


@dataclass(frozen=True)
class Recipe:
    steps: Sequence[Step]
    scaling: Scaling  # of all the steps' values, side by side
    habits: Part  # of the first file. They settle what a new file leaves in doubt.
    filling: Filling | None = None  # without one, a gap counts as the mean

    @property
    def shape(self) -> Sequence[int]:
        """Of one row's features. Pixels alone keep their grid, so that the model sees edges."""
        first, *others = self.steps
        return first.shape if isinstance(first, Pixels) and not others else self.scaling.mean.shape

    @property
    def columns(self) -> list[str]:
        """Those that are learned from, and the names of a vector's values."""
        return [name for step in self.steps for name in getattr(step, "names", ()) or [step.column]]

    @property
    def text_columns(self) -> list[str]:
        return [step.column for step in self.steps if role_of(step) == "text"]

    def without_other_columns(self) -> Self:
        """A code such as "salary=-99" would tell of a column that is not learned from."""

        def used(entries: Sequence[str]) -> list[str]:
            return [each for each in entries if any(codes_for(name, [each]) for name in names)]

        names = [*(step.column for step in self.steps), *self.columns]
        gaps, not_gaps = used(self.habits.gaps), used(self.habits.not_gaps)
        return replace(self, habits=replace(self.habits, gaps=gaps, not_gaps=not_gaps))

    def places(self) -> Iterator[tuple[Step, slice]]:
        return places_of(self.steps)

    def arrays(self) -> Arrays:
        arrays: dict[str, Floats] = {"mean": self.scaling.mean, "weight": self.scaling.weight}
        steps = []
        for place, step in enumerate(self.steps):
            fields = vars(step)
            large = {name: v for name, v in fields.items() if isinstance(v, np.ndarray)}
            arrays |= {f"{place}.{name}": values for name, values in large.items()}
            small = {name: v for name, v in fields.items() if name not in large}
            steps.append({"kind": _NAME_OF[type(step)], "fields": small, "arrays": [*large]})
        if self.filling:
            arrays |= prefixed("filling", vars(self.filling))
        return {**arrays, "json": json_array({"steps": steps, "habits": vars(self.habits)})}

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        saved = json_value(arrays["json"])
        steps = [
            _STEPS[step["kind"]](
                **step["fields"], **{name: arrays[f"{place}.{name}"] for name in step["arrays"]}
            )
            for place, step in enumerate(saved["steps"])
        ]
        if not steps or (sum(step.width for step in steps),) != arrays["mean"].shape:
            raise ValueError("The steps do not fit the scaling.")
        filling = Filling(**found) if (found := section(arrays, "filling")) else None
        return cls(
            steps, Scaling(arrays["mean"], arrays["weight"]), Part(**saved["habits"]), filling
        )


def places_of(steps: Sequence[Step]) -> Iterator[tuple[Step, slice]]:
    start = 0
    for step in steps:
        yield step, slice(start, start + step.width)
        start += step.width


def holds_numbers(step: Step) -> bool:
    """Whether a row may have some of the step's values, or of its fellows', and lack others."""
    return isinstance(step, Measure) or (isinstance(step, Vectors) and step.width <= MOST_COLUMNS)


def role_of(step: Step) -> Role:
    if isinstance(step, Measure | Pretrained):
        return step.role
    roles: dict[type, Role] = {Levels: "category", Terms: "text", Pixels: "image"}
    return roles.get(type(step), "vector")


def json_array(value: object) -> Any:
    """JSON as bytes, so that it can lie among arrays."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def json_value(array: Any) -> Any:
    return json.loads(array.tobytes())
