"""What a return to an earlier version would do to the data, so that the app can say so first."""

from dataclasses import dataclass

from ..store.store import Store


@dataclass(frozen=True)
class DataChange:
    dropped: int  # present rows that the version never had
    regained: int  # rows of the version that the project no longer has
    revised: bool  # the roles, the known labels or an encoder differ
    is_kept: bool  # a version has the present data, so that returning to it brings that back


def data_changes(store: Store) -> dict[int, DataChange]:
    """By version, for those that were trained on other data than the present, which is kept."""
    now, entries = store.data(), store.versions.history()
    states = {each.manifest: each for each in store.data_states()}
    is_kept = store.versions.current(now.features_id) is not None
    changes = {}
    for manifest in {each.manifest for each in entries if each.manifest} - {now.name}:
        if store.has_data(manifest):
            then = store.kept_data(manifest)
            plans = now.survey.plan, then.survey.plan
            if now.features_id != then.features_id or plans[0].known != plans[1].known:
                shared = states[now.name].rows_shared_with(states[manifest])
                revised = plans[0] != plans[1]
                changes[manifest] = DataChange(
                    now.rows - shared, then.rows - shared, revised, is_kept
                )
    return {e.version.number: changes[e.manifest] for e in entries if e.manifest in changes}
