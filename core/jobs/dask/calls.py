"""What is sent to a worker, and what a worker says of itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Shared:
    """A large value that travels once, however many calls need it. They must not change it."""

    value: object
    # With a name it outlasts this process, so the name must always mean the same value.
    name: str | None = None


@dataclass(frozen=True)
class Call(Generic[T]):
    """`work` is pickled. It gets `progress` and the values of `shared` as keywords."""

    work: Callable[..., T]
    shared: Mapping[str, Shared] = field(default_factory=dict)


@dataclass(frozen=True)
class Machine:
    address: str
    threads: int
    device: str  # the kind that "auto" means there: cuda, mps or cpu
    description: str


def able(workers: list[Machine], device: str) -> list[Machine]:
    """Those that can honour a project's choice of device."""
    kind = device.partition(":")[0]
    return [each for each in workers if kind in ("auto", "cpu", each.device)]


def fastest(workers: list[Machine], device: str) -> list[Machine]:
    """Those with a GPU, if any has one that may be used."""
    workers = able(workers, device)
    return [each for each in workers if device != "cpu" and each.device != "cpu"] or workers
