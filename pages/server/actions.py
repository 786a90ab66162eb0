"""Carries out what the user did in the browser. Any action is safe to send twice."""

from ...core.errors import LinkwiseError, StorageError
from ...core.hosting.workspace import Workspace
from ...core.project.fixes import Signature
from ...core.project.project import Project
from ..widgets.component import Json

_LONGEST_KEY = 200
_UNKNOWN = "That is not an action that this version knows. Reload the page."


def checked(actions: object) -> list[Json]:
    if not isinstance(actions, list) or not all(map(_is_action, actions)):
        raise LinkwiseError("The actions must be a list of objects, each with a key.")
    return actions


def carry_out(workspace: Workspace, person: str | None, actions: list[Json]) -> Json:
    """Do the actions in order. A refused one is acknowledged too, or it would block the rest.

    If the disk fails, none is acknowledged, and the browser sends them all again.
    """
    refusals = []
    for action in actions:
        try:
            _do(workspace, action, {"by": person, "key": action["key"]})
        except StorageError:
            raise
        except LinkwiseError as error:
            refusals.append(f"Not saved: {error}")
    return {"acknowledged": [action["key"] for action in actions], "refusals": refusals}


def _is_action(action: object) -> bool:
    key = action.get("key") if isinstance(action, dict) else None
    return isinstance(key, str) and key.isprintable() and len(key) <= _LONGEST_KEY


def _do(workspace: Workspace, action: Json, sign: Signature) -> None:
    project, person, key = workspace.project, sign["by"], action["key"]
    match action:
        case {"type": "answer", "a": a, "b": b, "kind": kind}:
            project.answer(a, b, kind, insist=action.get("insist") is not False, **sign)
        case {"type": "assign", "rows": rows, "group": group}:
            project.assign(rows, workspace.chosen_group(group, action.get("members", ())), **sign)
        case {"type": "unsure", "rows": [row]}:
            workspace.pass_over(row, **sign)
        case {"type": "list-groups", "names": [*names]}:
            project.list_groups(names)
        case {"type": "change", "id": answer, "kind": kind}:
            project.change_answer(answer, kind, **sign)
        case {"type": "retract", "id": event}:
            project.retract(event, **sign)
        case {"type": "retract-all", "whose": whose}:
            project.retract_all(whose, **sign)
        case {"type": "fix"}:
            _fix(project, action, sign)
        case {"type": "undo"}:
            workspace.log.undo(person, key)
        case {"type": "redo"}:
            workspace.log.redo(person, key)
        case {"type": "back"}:
            workspace.log.undo_answer(person, key)
        case {"type": "rename", "cluster": cluster, "name": name}:
            project.rename(cluster, name)
        case {"type": "audit", "a": a, "b": b, "same": same}:
            project.audit(a, b, same, by=person)
        case {"type": "pin", "version": version, "pinned": pinned}:
            project.pin(version, pinned)
        case {"type": "return", "version": version}:
            workspace.return_to(version, person)
        case {"type": "overlap", "share": share}:
            project.overlap = share
        case {"type": "refine"}:
            workspace.jobs.request()
        case {"type": "cancel"}:
            workspace.jobs.cancel()
        case {"type": "dismiss"}:
            workspace.notices.dismiss()
        case _:
            raise LinkwiseError(_UNKNOWN)


def _fix(project: Project, action: Json, sign: Signature) -> None:
    exact = bool(action.get("exact"))
    match action:
        case {"kind": "group", "rows": rows}:
            project.group(rows, exact=exact, **sign)
        case {"kind": "move", "rows": rows, "cluster": cluster}:
            project.move(rows, cluster, exact=exact, **sign)
        case {"kind": "new", "rows": rows}:
            project.new_cluster(rows, exact=exact, **sign)
        case {"kind": "aside", "rows": rows}:
            project.set_aside(rows, exact=exact, **sign)
        case {"kind": "back", "rows": rows}:
            project.bring_back(rows, **sign)
        case {"kind": "merge", "cluster": cluster, "other": other}:
            project.merge(cluster, other, **sign)
        case {"kind": "split", "cluster": cluster, "rows": rows}:
            project.split(cluster, rows, **sign)
        case {"kind": "lock", "cluster": cluster}:
            project.lock(cluster, **sign)
        case {"kind": "unlock", "cluster": cluster}:
            project.unlock(cluster, **sign)
        case _:
            raise LinkwiseError(_UNKNOWN)
