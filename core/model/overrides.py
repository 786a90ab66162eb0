"""The settings that an expert may replace. Importing this loads no torch."""

import math
from collections.abc import Mapping
from numbers import Real

from ..errors import LinkwiseError

OVERRIDES: Mapping[str, str] = {
    "steps": "The most training steps in one refinement",
    "lambda": "Weight of SDEC's distance term (sdec, guided)",
    "gamma": "Weight of SC-DEC's membership term (scdec, guided)",
    "fuzzifier": "SC-DEC's exponent m (scdec, guided)",
}
_RANGES = {"steps": (1, 1e6), "lambda": (0, 1e6), "gamma": (0, 1e6), "fuzzifier": (1, 10)}


def check_overrides(overrides: Mapping[str, float]) -> None:
    for name, value in overrides.items():
        if name not in OVERRIDES:
            raise LinkwiseError(f'Unknown setting "{name}". Use {", ".join(OVERRIDES)}.')
        low, high = _RANGES[name]
        if not (isinstance(value, Real) and math.isfinite(value) and low <= value <= high):
            raise LinkwiseError(f"{name} must be a number from {low} to {high:,.0f}, not {value}.")
