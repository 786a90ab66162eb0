"""Markers go by number: its last digit is the colour, and each further ten has another shape.

`pages/web/map/palette.js` draws the same markers in the app.
"""

from collections import Counter
from collections.abc import Collection

# They stay apart under the common kinds of colour blindness.
COLOURS = "#0573e4 #f8b70d #870704 #2bb881 #9644a2 #89cfe5 #f16b00 #c582d1 #193781 #546e4c".split()  # noqa: SIM905


def colour_of(number: int) -> int:
    return number % len(COLOURS)


def first_free(colour: int, used: Collection[int]) -> int:
    """The lowest marker of that colour that is not `used`."""
    number = colour
    while number in used:
        number += len(COLOURS)
    return number


def spare_marker(used: Collection[int]) -> int:
    """One of the colour that is used least."""
    users = Counter(map(colour_of, used))
    return first_free(min(range(len(COLOURS)), key=users.__getitem__), used)
