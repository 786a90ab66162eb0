"""Which encoder agrees best with the answers. It sees no true label, and changes nothing.

A row that was said to share a group with another should lie closer to it than to other rows. The
score is the share of the other rows that lie farther away, so 0.5 is chance.

How well distances tell "same" from "different" answers would be unfair: those pairs were asked
about because the present encoder leaves them in doubt.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.stats import rankdata

from ..data.features.fitting import fit_step
from ..data.features.images import Pixels
from ..data.features.pretrained import Pretrained
from ..data.features.step import Encoders
from ..data.source import Role, Source
from ..data.subsets import subset
from ..errors import LinkwiseError
from ..evidence.other import with_other_set_aside
from ..evidence.placements import Placements
from ..jobs.dask.encoders import DistributedEncoders
from ..records import Bools, Floats, Ints, Progress
from ..store.data_files import DataFiles
from ..store.readers import Readers
from ..store.standing import Standing
from . import plans

LEAST_ROWS = 10
# So that a new encoder takes about a minute on photographs.
_MOST_PAIRS, _MOST_ASSIGNED, _OTHER_ROWS = 75, 150, 60


@dataclass(frozen=True)
class AnsweredRows:
    """Rows that share a group with another, and some more to compare their distances with."""

    rows: Ints  # in ascending order
    together: Bools  # (rows, rows): said to share a group

    @classmethod
    def of(cls, data: DataFiles, standing: Standing) -> Self:
        """Lassoed rows do not count: they were chosen on the present encoder's map."""
        work, rng = with_other_set_aside(standing.work, data.rows), np.random.default_rng(0)
        placements = Placements(work, data.rows, data.blank)
        same, different = placements.usable(work.answers).same_and_different()
        same = same[-_MOST_PAIRS:]
        assigned = np.flatnonzero(placements.assigned)
        assigned = rng.choice(assigned, min(len(assigned), _MOST_ASSIGNED), replace=False)
        any_rows = rng.choice(data.rows, min(data.rows, _OTHER_ROWS), replace=False)
        others = np.r_[different[::-1].ravel(), any_rows[~placements.aside[any_rows]]][:_OTHER_ROWS]
        rows = np.unique(np.r_[same.ravel(), assigned, others])
        group = placements.pinned.group[rows]
        together = (group[:, None] == group) & np.outer(*[placements.assigned[rows]] * 2)
        a, b = np.searchsorted(rows, same.T)
        together[a, b] = together[b, a] = True
        np.fill_diagonal(together, False)
        return cls(rows, together)

    @property
    def scored(self) -> Bools:
        """The rows with a partner, and with some row that is not known to be in their group."""
        return np.asarray(self.together.any(1) & self._strangers().any(1))

    def scores(self, vectors: Floats) -> Floats:
        """For each scored row, the chance that a stranger is less similar to it than a partner."""
        similarity, strangers, scores = vectors @ vectors.T, self._strangers(), []
        for row in np.flatnonzero(self.scored):
            near, far = similarity[row, self.together[row]], similarity[row, strangers[row]]
            beaten = rankdata(np.r_[near, far])[: len(near)] - rankdata(near)
            scores.append(beaten.mean() / len(far))
        return np.array(scores)

    def _strangers(self) -> Bools:
        groups = connected_components(self.together, directed=False)[1]
        return np.asarray(groups[:, None] != groups)


@dataclass(frozen=True)
class Comparison:
    scores: Mapping[str, Floats]  # by encoder, the best first, with an entry for each scored row
    problems: Sequence[str]  # why an encoder is left out

    def is_clearly_better(self, one: str, other: str) -> bool:
        """By two standard errors. The two rows of a pair say much the same, so they count once."""
        lead = self.scores[one] - self.scores[other]
        return bool(lead.mean() > 2 * lead.std(ddof=1) / np.sqrt(len(lead) / 2))


def compare_encoders(
    data: DataFiles,
    answered: AnsweredRows,
    role: Role,
    names: Sequence[str],
    device: str,
    progress: Progress,
) -> Comparison:
    """On the columns of that role alone. Only the answered rows are encoded."""
    scores, problems = {}, []
    with Readers(data.folder.parent).keeping(data.name):
        source, encoders = subset(data.source, answered.rows), DistributedEncoders(device, progress)
        for name in names:
            try:
                vectors = _vectors(data, source, answered.rows, role, name, encoders)
                scores[name] = answered.scores(vectors)
            except LinkwiseError as error:
                problems.append(str(error))
    return Comparison(dict(sorted(scores.items(), key=lambda each: -each[1].mean())), problems)


def _vectors(
    data: DataFiles, source: Source, rows: Ints, role: Role, encoder: str, encoders: Encoders
) -> Floats:
    """Of those `rows`, which `source` holds: each column centred, and then of unit length."""
    plan = plans.change_of_plan(None, **{f"{role}_encoder": encoder})(data.survey.plan)
    data.check_encoded()
    learned, kept, parts = data.survey.learned, data.encoded(), []
    for column in (name for name, own in learned.items() if own == role):
        # TF-IDF learns its words from every row.
        step = fit_step(data.source if role == "text" else source, column, role, plan, kept)
        if isinstance(step, Pretrained) and len(kept.get(step.key, ())) > rows[-1]:
            values = kept[step.key][rows]
        else:
            values = step.encode(source, column, encoders).astype(np.float32)
        if isinstance(step, Pixels) and len(learned) == 1:
            values = _by_edges(np.nan_to_num(values).reshape(-1, *step.shape))
        values = np.nan_to_num(values - np.ma.masked_invalid(values).mean(0).filled(0))
        parts.append(values / np.linalg.norm(values, axis=1, keepdims=True).clip(1e-12))
    return np.hstack(parts)


def _by_edges(images: Floats) -> Floats:
    """As the model sees pixels, where it learns from nothing else."""
    from ..model.devices import resolve_device  # imports torch
    from ..model.inputs import fit_description

    return fit_description(images, resolve_device("cpu"))[1]
