"""Which version the next one goes on from."""

from contextlib import suppress
from dataclasses import replace

from ..errors import DamagedError
from ..records import Clustering, FixesToLearn
from .answer_log import Standing
from .store import Store
from .versions import RECENT_KEPT, Version


def base_clustering(
    store: Store, standing: Standing, features_id: str
) -> tuple[Clustering | None, FixesToLearn]:
    """The last one. After an undone fix, the last without it, so that ids and names come back."""
    while True:
        version, fixes = _base_version(store, standing, features_id)
        with suppress(DamagedError):  # that version is passed over from now on
            return store.versions.clustering(version) if version else None, fixes


def _base_version(
    store: Store, standing: Standing, features_id: str
) -> tuple[Version | None, FixesToLearn]:
    alike = store.versions.latest(RECENT_KEPT, features_id)
    fix_ids = {fix.id for fix in standing.fixes}
    for version in alike:
        answers, taken = store.log.ids_after(version.last_event)
        if taken <= fix_ids:
            new = [fix for fix in standing.fixes if fix.id not in taken]
            then = store.versions.entry(version.number).settings
            if then.clusters is not None:
                then = replace(then, clusters=then.clusters + sum(fix.change for fix in new))
            if then != store.settings(standing):
                return version, FixesToLearn(standing.fixes, new)
            now = {*standing.arrays.ids.tolist()}
            are_all_news = (bool(fix_ids) or version != alike[0]) and answers == now
            return version, FixesToLearn(standing.fixes, new, are_all_news, len(answers & now))
    last = store.versions.current()
    new = [fix for fix in standing.fixes if last is None or fix.id > last.last_event]
    return last, FixesToLearn(standing.fixes, new)
