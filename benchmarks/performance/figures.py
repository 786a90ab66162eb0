"""How a figure is printed, and kept for the ratios."""

from collections.abc import Callable, Sequence
from statistics import median
from time import perf_counter

SECONDS: dict[str, float] = {}


def seconds_of(call: Callable[..., object], *arguments: object) -> float:
    began = perf_counter()
    call(*arguments)
    return perf_counter() - began


def report(what: str, figure: str) -> None:
    print(f"{what:<58}{figure}", flush=True)


def spread(values: Sequence[float], unit: str, digits: int) -> str:
    least, middle, most = (f"{v:.{digits}f}" for v in (min(values), median(values), max(values)))
    return f"median {middle} {unit}, {least} to {most}, of {len(values)}"


def record(what: str, *seconds: float) -> None:
    """Prints the waits, and keeps their median."""
    SECONDS[what] = median(seconds)
    report(what, spread(seconds, "s", 2) if seconds[1:] else f"{seconds[0]:.2f} s")


def report_ratio(what: str, to: str) -> None:
    """If both were timed."""
    if what in SECONDS and to in SECONDS:
        ratio = SECONDS[what] / SECONDS[to]
        print(f"{what} / {to}: " + (f"{ratio:.2f}" if ratio > 0.1 else f"1/{1 / ratio:.0f}"))
