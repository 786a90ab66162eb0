"""A project's audits, which measure the clusters where there are no true labels."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..errors import LinkwiseError
from ..questions.audit import draw_pairs, estimate_quality
from ..questions.intervals import Interval
from ..records import AuditPair, Question
from ..store.log_writer import Author
from ..store.store import Store
from .state import ProjectState

ENOUGH_TO_REPLACE = 50  # verdicts, for a newer audit to take the place of a larger one


@dataclass(frozen=True)
class Quality:
    precision: Interval  # of two rows in one cluster, how often they belong together
    recall: Interval  # of two rows that belong together, how often they share a cluster
    pairs: int  # that were judged
    version: int  # that was sampled
    out_of_date: bool  # the current labels differ from that version's
    moved_since: int | None  # rows. None if that is not known.


def waiting_pairs(state: ProjectState, count: int) -> list[Question]:
    """Sampled pairs without a verdict. An audit goes on for as long as no row has moved."""
    current, audits = state.trained(), state.store.audits
    last = max(audits.judged(), default=None)
    number = last if last and _moved_since(state.store, last) == 0 else current.version.number
    geometry = state.geometry(current)

    def more(drawn: list[AuditPair]) -> list[AuditPair]:
        lacking = max(count - sum(pair.verdict is None for pair in drawn), 0)
        return [*islice(draw_pairs(geometry, drawn, np.random.default_rng()), lacking)]

    waiting = [pair for pair in audits.sample(number, more) if not pair.verdict]
    return [Question(pair.a, pair.b, 0, "An audit.") for pair in waiting[:count]]


def judge(store: Store, a: int, b: int, same: bool | None, author: Author) -> None:
    if (sampled := store.audits.last_sampled(a, b)) is None:
        raise LinkwiseError(
            f"Rows {a} and {b} were not sampled. Judge the pairs that the audit asks about."
        )
    verdict = "skipped" if same is None else "same" if same else "different"
    store.log.choose(author, {f"verdict/{sampled}": verdict})


def latest_quality(store: Store) -> Quality | None:
    """An audit that has only just begun does not hide an earlier one."""
    judged = store.audits.judged()
    if not any(judged.values()):
        return None
    number = max(judged, key=lambda each: (min(judged[each], ENOUGH_TO_REPLACE), each))
    pairs, moved = store.audits.pairs(number), _moved_since(store, number)
    return Quality(*estimate_quality(pairs), judged[number], number, moved != 0, moved)


def _moved_since(store: Store, number: int) -> int | None:
    versions, features_id = store.versions, store.data().features_id
    current, then = versions.current(features_id), versions.labels(number)
    if current is None or then is None or versions.entry(number).features_id != features_id:
        return None
    return int(np.sum(then != versions.clustering(current).labels))
