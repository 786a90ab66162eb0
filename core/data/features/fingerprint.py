"""What tells one pretrained encoder from another that has taken its name or its folder."""

from dataclasses import dataclass

import numpy as np

from ...errors import LinkwiseError
from ...records import Bools, Floats

# Between unit vectors. bfloat16 moves those of the offered encoders by 0.01 to 0.03, and two
# MiniLMs that were tuned on other texts lie 0.7 or more apart.
_TOLERANCE = 0.1


@dataclass(frozen=True, eq=False)
class Fingerprint:
    revision: str | None  # the commit on the model hub. A folder has none.
    trial: Floats  # its unit vectors for some fixed texts or images


class EncoderChangedError(LinkwiseError):
    """It takes the encoder's name."""

    def __str__(self) -> str:
        return (
            f'The encoder "{self.args[0]}" is no longer the one that was used, so new rows cannot '
            "be compared with the earlier ones. Put the earlier encoder back. Or switch the "
            "project to another encoder, and if you like back to this one, which encodes all its "
            "rows again and keeps every answer."
        )


def are_alike(one: Floats, other: Floats) -> Bools:
    """For each pair of unit vectors, whether they differ by no more than a device's rounding."""
    if one.shape != other.shape:
        return np.zeros(len(one), bool)
    return np.asarray(np.linalg.norm(one - other, axis=1) <= _TOLERANCE)
