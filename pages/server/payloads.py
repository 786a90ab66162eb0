"""A project as the browser takes it."""

from collections.abc import Mapping
from functools import partial

from ...core.hosting.workspace import VersionView, Workspace
from ...core.map import umap_layout
from ...core.metrics import LEARNED_FROM_LABELS
from ...core.project.group_pictures import cluster_pictures
from ...core.questions.next_step import Outlook
from ...core.records import ASIDE, METHODS_WITHOUT_ANSWERS, Answer, Assignment, Fix
from ...core.store.replay import Replay
from ...core.store.versions import DRAFT
from ..widgets.component import Json, floats, ints
from .undo_payloads import fix_payload, kind_of, recent_actions, samples

_MOST_CONFLICTS = 50


def state(workspace: Workspace, person: str | None, device: str | None) -> Json:
    # The job first: one that ends between the two reads is then not idle with an old version.
    job, version = workspace.job(), workspace.shown()
    method, recoloured = workspace.project.settings.method, workspace.recolouring(job, version)
    data = workspace.data()
    last_done, last_undone = workspace.log.read(
        lambda replay: [replay.next_step(step, person) for step in ("undo", "redo")]
    )
    return {
        "project": workspace.name,
        "identity": workspace.identity,
        "me": person,
        "present": len(workspace.dealer.greet(person)),
        "notices": workspace.notices.unread(),
        "job": vars(job),
        "device": device,
        "busy": job.state in ("waiting", "running"),
        "pending": workspace.pending(),
        "clustered": version is not None,
        "layout": _layout_id(version, _names(workspace)),
        "recolouring": recoloured and f"{recoloured.version}-{recoloured.last_event}",
        "data": f"{workspace.identity}/{data.completes or data.name}",
        "method": method,
        "usesAnswers": method not in METHODS_WITHOUT_ANSWERS,
        "accuracy": _accuracy(workspace.outlook()),
        "lastDone": last_done and last_done.id,
        "canRedo": last_undone is not None,
    }


def saved_answers(workspace: Workspace, person: str | None, known: object) -> Json | None:
    """What has changed in the log and the groups since the state that the browser knows, if any."""
    match known:
        case [int(since), *_, known_groups]:
            pass
        case _:
            since, known_groups = 0, None
    last_event = workspace.log.last_event()  # first, so that a later one is news at the next poll
    standing, added, gone = workspace.log.changes_since(since)
    clusters, listing = workspace.project.settings.clusters, workspace.choices.listing()
    outweighed, broken = workspace.unheeded(standing)
    searched, conflicts = workspace.conflicts.newest(
        standing, clusters, _MOST_CONFLICTS + 1, outweighed
    )
    rest = str(hash((last_event, person, *outweighed, *broken)))
    digest = [standing.last_event, clusters, searched, rest, listing.key]
    if digest == known:
        return None
    pairs = [each for each in added if isinstance(each, Answer)]
    groups = {name: each for name, each in listing._asdict().items() if name != "key"}
    return (groups if listing.key != known_groups else {}) | {
        "digest": digest,
        **recent_actions(workspace, person),
        "added": pairs,
        "firstIds": workspace.log.read(partial(_first_ids, pairs)),
        "assigned": [_assignment(each) for each in added if isinstance(each, Assignment)],
        "gone": gone,
        "outweighed": outweighed,
        "broken": broken,
        "fixed": [_fix(each) for each in added if isinstance(each, Fix)],
        "conflicts": conflicts[-_MOST_CONFLICTS:],
        "moreConflicts": len(conflicts) > _MOST_CONFLICTS,
    }


def layout(workspace: Workspace) -> Json:
    version, truth = workspace.shown(), workspace.data().truth
    names = _names(workspace)
    # First: should UMAP become ready in between, the page asks again.
    id, is_stand_in = _layout_id(version, names), version and workspace.has_stand_in_map(version)
    coordinates = workspace.coordinates(version) if version else workspace.preview()
    return {
        "id": id,
        "stage": _stage(version),
        "isStandIn": bool(is_stand_in),
        "x": floats(coordinates[:, 0]),
        "y": floats(coordinates[:, 1]),
        "truth": truth and {"names": truth.names, "codes": ints(truth.codes)},
        "version": version and _version(workspace, version) | {"names": names},
    }


def recolouring(workspace: Workspace) -> Json | None:
    if (found := workspace.recolouring(workspace.jobs.latest(), workspace.shown())) is None:
        return None
    return {"version": found.version, "rows": ints(found.rows), "labels": ints(found.labels)}


def item(workspace: Workspace, row: int) -> Json:
    return {
        "row": row,
        "picture": workspace.thumbnail(row),
        "fields": [
            {
                "name": name,
                "text": text,
                "z": None if value is None else round(value, 2),
                "role": role,
            }
            for name, text, value, role in workspace.item(row)
        ],
    }


def _accuracy(outlook: Outlook | None) -> Json | None:
    if outlook is None:
        return None
    estimate, low, high = outlook.accuracy
    return {
        "estimate": estimate,
        "low": low if outlook.checked else None,
        "high": high if outlook.checked else None,
        "checked": outlook.checked,
        "wanted": outlook.wanted,
        "due": outlook.due,
        "target": outlook.target,
        "isReached": outlook.is_reached,
        "checksLeft": outlook.checks_left,
    }


def _version(workspace: Workspace, version: VersionView) -> Json:
    return {
        "number": version.number,
        "method": version.method,
        "isPartial": version.data.is_partial,
        "labels": ints(version.clustering.labels),
        "markers": workspace.markers(version),
        "pictures": cluster_pictures(version.current),
        "confidence": floats(version.clustering.confidence),
        "moved": ints(version.moved_rows),
        "scores": version.scores,
        "previousScores": version.previous_scores,
        "caveat": LEARNED_FROM_LABELS if version.learned_from_labels else None,
        "errorRate": version.error_rate,
        "lastEvent": version.last_event,
    }


def _first_ids(answers: list[Answer], replay: Replay) -> dict[int, int]:
    """Of those that have been changed."""
    return {each.id: first for each in answers if (first := replay.first_id(each.id)) != each.id}


def _assignment(given: Assignment) -> list[object]:
    """A list, since there may be thousands. Of the rows it has only the number and a sample."""
    rows = len(given.rows), samples(given)
    return [
        given.id,
        kind_of(given),
        given.cluster,
        given.name,
        *rows,
        given.by,
        given.at,
        given.source,
    ]


def _fix(fix: Fix) -> Json:
    return fix_payload(fix) | {"overrules": fix.overruled.tolist()}


def _stage(version: VersionView | None) -> str:
    if version is None:
        return "preview"
    if version.file_map:
        return "file"
    return "draft" if version.number == DRAFT else "umap"


def _names(workspace: Workspace) -> dict[int, str]:
    """Also of groups that have ended, since fixes and versions still speak of them."""
    groups = workspace.log.standing().groups
    return groups.names | {ASIDE: groups[ASIDE].shown_name}


def _layout_id(version: VersionView | None, names: Mapping[int, str]) -> str:
    number = version.number if version else 0
    return f"{number}-{_stage(version)}-{umap_layout.is_compiled()}-{hash(str(names))}"
