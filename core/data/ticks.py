"""Tells a survey's ticked boxes, such as "1,4", from numbers with a decimal comma."""

import re

import pyarrow.compute as pc

from .column import Column

_BOX = "[1-9][0-9]?"
_TICKS = rf"(?:0|{_BOX})(?: ?[,;|] ?{_BOX})*"
_ONE_COMMA = "[0-9]+(?:,[0-9]+)?"
_TWO = r"^\s*[0-9]{1,2} ?[,;|] ?[0-9]"


def holds_ticks(column: Column) -> bool:
    if not column.holds_text or not pc.any(pc.match_substring_regex(column.cells, _TWO)).as_py():
        return False
    cells = column.text[~column.gap_like].drop_duplicates()
    if not cells.str.fullmatch(_TICKS).all():
        return False
    rows = [[*map(int, re.findall("[0-9]+", cell))] for cell in cells]
    several = [boxes for boxes in rows if len(boxes) > 1]
    if not several or any(len({*boxes}) < len(boxes) for boxes in several):
        return False
    has_points = all(part.decimal != "," for part in column.parts)  # in the file's other columns
    if has_points or not cells.str.fullmatch(_ONE_COMMA).all():
        return True
    # Boxes come in order, and one that follows another is also ticked first or alone. Neither is
    # true of the digits after a comma.
    firsts, seconds = {boxes[0] for boxes in rows}, {boxes[1] for boxes in several}
    in_order = all(boxes == sorted(boxes) for boxes in several)
    return in_order and len(seconds & firsts) > max(1, len(seconds - firsts))
