"""The single answers that teach nothing until another bears them out.

Early on, one mistake, or one odd row, would hand a whole cluster to another group. A doubted
answer's own row still goes where the user said.
"""

import numpy as np

from ..records import Bools, Floats, Ints
from .examples import Examples
from .regions import Regions

# The chance of an answer, by the others, below which it is doubted: anywhere, and where it is the
# only answer in a clear cluster that it would hand over.
_DOUBTED, _DOUBTED_IF_SOLE = 0.04, 0.5
_MOST_DOUBTED = 3  # where more would be, the fault is the model's
_FEW_EXAMPLES = 50  # among more, a wrong answer misleads fewer rows than a right one would mend


def are_doubted(examples: Examples, foreseen: Floats, parts: Ints, regions: Regions) -> Bools:
    own = foreseen[np.arange(len(examples)), examples.places]
    is_judged = (examples.worth > 0) & ~examples.is_alone & ~examples.is_bulk
    homes = parts[examples.rows]
    _, home, fellows = np.unique(homes, return_inverse=True, return_counts=True)
    is_sole = (fellows[home] == 1) & (homes != examples.groups) & ~regions.is_blurred
    is_doubted = is_judged & (own < np.where(is_sole, _DOUBTED_IF_SOLE, _DOUBTED))
    is_doubted &= is_doubted.sum() <= _MOST_DOUBTED and len(examples) <= _FEW_EXAMPLES
    return np.asarray(is_doubted & np.isin(examples.groups, examples.groups[~is_doubted]))
