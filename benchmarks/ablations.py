"""Parts of `guided` that the benchmark can switch off, to show what each adds."""

from contextlib import AbstractContextManager, nullcontext
from unittest.mock import patch

# A part's name, the constant in `linkwise.core` that sets it, and the value that removes it.
ABLATIONS = {
    "doubt": ("guidance.evidence.yes_rates", lambda error_rate, clusters: _certain(error_rate)),
    "balance": ("guidance.posterior.BALANCE", 0.0),
    "spreading": ("guidance.spreading.ROUNDS", 0),
    "neighbour loss": ("model.guided.NEIGHBOUR_WEIGHT", 0.0),
}


def _certain(error_rate: float) -> tuple[float, float]:
    """Takes every answer as all but certain, whatever the error rate."""
    return error_rate * 0 + 0.9999, error_rate * 0 + 0.0001


def without(part: str) -> AbstractContextManager[object]:
    if not part:
        return nullcontext()
    constant, value = ABLATIONS[part]
    return patch(f"linkwise.core.{constant}", value)
