"""Which version the next one goes on from, or is a copy of."""

from contextlib import suppress
from dataclasses import replace

from ..errors import DamagedError
from ..evidence.work import Continuation, Work
from ..grouping.cluster_ids import are_kept
from ..records import Clustering, Settings
from .data_files import DataFiles
from .standing import Standing
from .store import Store
from .versions import RECENT_KEPT, Entry, Version


def is_up_to_date(store: Store, entry: Entry, standing: Standing) -> bool:
    """Whether the version was made for the work, the settings and the features that stand."""
    return (
        entry.features_id == store.data(standing).features_id
        and not store.log.differs_from(entry.made_after)
        and replace(entry.settings, device="") == replace(store.settings(standing), device="")
    )


def is_shown_as_it_is(store: Store, entry: Entry) -> bool:
    """Whether it is the current version, and was scored against the present true labels."""
    return entry.version == store.versions.current() and entry.manifest == store.data().name


def up_to_date_version(store: Store, standing: Standing) -> Entry | None:
    """The newest of the recent ones that is, if any. After an undo or a redo it is an old one."""
    versions = store.versions
    recent = versions.latest(RECENT_KEPT, store.data(standing).features_id)
    for entry in (versions.entry(each.number) for each in recent):
        if is_up_to_date(store, entry, standing) and can_come_back(store, entry, entry.made_after):
            return entry
    return None


def can_come_back(store: Store, entry: Entry, since: int) -> bool:
    """Whether it is whole, and has the groups that anyone has named or used since that event."""
    if (current := store.versions.current()) is None or current == entry.version:
        return current is not None
    chosen = store.log.read(
        lambda replay: [*map(replay.choices.in_force, ("name", "parent"), (since, since))]
    )
    groups = {int(id) for ids in chosen for id in ids} | store.log.standing().work.used_groups(
        since
    )
    return _has_groups(store, entry.version, current, groups)


def publish_copy(
    store: Store, entry: Entry, standing: Standing, last: Version | None = None
) -> Version:
    """With its map. The caller holds the refinement lock."""
    versions, old = store.versions, entry.version
    made_after = (
        entry.made_after if store.log.differs_from(entry.made_after) else standing.last_event
    )
    last_event = made_after if old.last_event == entry.made_after else old.last_event
    clustering, drawn = versions.clustering(old), versions.maps.get(old.number)
    data, settings = store.data(standing), entry.settings
    return versions.publish(
        data, clustering, settings, last_event, drawn, old.number, last, made_after
    )


def pending_changes(store: Store) -> int:
    """How many changes the current version was not made for. Settings and data count as one."""
    if (version := store.versions.current()) is None:
        return _count_after(store, 0)
    entry = store.versions.entry(version.number)
    if is_up_to_date(store, entry, store.log.standing()) and is_shown_as_it_is(store, entry):
        return 0
    return max(_count_after(store, entry.made_after), 1)


def settle_jobs(store: Store) -> None:
    """After a version was put in place by hand, a refinement is due only if it is behind."""
    store.jobs.settle()
    if pending_changes(store):
        store.jobs.note_change()


def base_clustering(store: Store, standing: Standing) -> tuple[Clustering | None, Continuation]:
    """The current version or, where work or settings were taken back, the one from before them.

    So an undo brings back the very labels, ids and names that there were.
    """
    data, versions = store.data(standing), store.versions
    fresh = Continuation(unused_id=store.ids.unused(), blank=data.blank)
    while current := _last_on_present_rows(store, data):
        version, taken_in = _base_version(store, standing, current)
        entry = versions.entry(version.number)
        with suppress(DamagedError):  # that version is passed over from now on
            clustering = versions.clustering(entry.version)
            then, now = _shifted(entry.settings, taken_in, standing), store.settings(standing)
            is_redraw = (then.method, then.clusters) != (now.method, now.clusters)
            return clustering, replace(
                fresh,
                taken_in=taken_in,
                is_redraw=is_redraw or entry.features_id not in store.state_of(data).grown_from(),
                has_network=entry.features_id == data.features_id,
                is_same_training=(replace(then, wording=now.wording), entry.features_id)
                == (now, data.features_id),
                is_reworded=then.wording != now.wording,
            )
    # The first version draws its clusters afresh, but keeps the draft's ids and the user's groups.
    if draft := versions.draft([each.features_id for each in store.state_of(data).lineage]):
        return versions.clustering(draft), replace(fresh, has_network=False)
    return None, fresh


def _count_after(store: Store, event: int) -> int:
    return store.log.read(lambda replay: replay.effects.changes_since(event))


def _last_on_present_rows(store: Store, data: DataFiles) -> Version | None:
    """The current version, unless it has a batch that was taken out since."""
    versions = store.versions
    if (current := versions.current()) is None:
        return None
    states = {each.manifest: each for each in store.data_states()}
    then = states.get(versions.entry(current.number).manifest or "")
    if then is None or then.rows_shared_with(states[data.name]) == then.rows:
        return current
    shared = reversed(states[data.name].lineage)
    return next(filter(None, (versions.current(stage.features_id) for stage in shared)), None)


def _base_version(store: Store, standing: Standing, current: Version) -> tuple[Version, Work]:
    """With what it has taken in."""
    log, versions, settings = store.log, store.versions, store.settings(standing)
    entry, taken_in = versions.entry(current.number), log.work_after(current.last_event)
    gone = taken_in.beyond(standing.work)
    if not len(gone.ids) and _shifted(entry.settings, taken_in, standing) == settings:
        return current, taken_in
    # What the user has named or used since must be the same group in the earlier version.
    wanted = standing.groups.named | standing.work.beyond(taken_in).used_groups()
    wanted -= gone.used_groups()
    # An earlier version must have taken in just what lasts of the current one's work.
    changed = log.changed_since(current.last_event) ^ {*gone.ids.tolist()}
    earlier = [
        (each, log.work_after(each.last_event))
        for each in versions.latest(RECENT_KEPT, entry.features_id)
        if log.changed_since(each.last_event) == changed
        if _has_groups(store, each, current, wanted)
    ]

    def has_other_settings(found: tuple[Version, Work]) -> bool:
        return _shifted(versions.entry(found[0].number).settings, found[1], standing) != settings

    return min(earlier, key=has_other_settings, default=(current, taken_in))


def _shifted(settings: Settings, taken_in: Work, standing: Standing) -> Settings:
    """With the number of clusters that the fixes since then have left."""
    if settings.clusters is None:
        return settings
    shift = sum(each.change for each in standing.fixes)
    shift -= sum(each.change for each in taken_in.fixes)
    return replace(settings, clusters=settings.clusters + shift)


def _has_groups(store: Store, version: Version, current: Version, groups: set[int]) -> bool:
    then, now = (store.versions.labels(each.number) for each in (version, current))
    if then is None or now is None or not store.versions.is_whole(version.number):
        return False
    return are_kept(now, then, groups)
