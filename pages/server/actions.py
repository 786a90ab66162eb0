"""Carries out what the user did in the browser. Any action is safe to send twice."""

from ...core.errors import LinkwiseError, StorageError
from ...core.hosting.editor import Editor
from ...core.hosting.public_demo import MOST_ACTIONS
from ...core.hosting.workspace import Workspace
from ...core.project.fixes import Signature
from ...core.project.project import Project
from ...core.store.people import is_same_person
from ..widgets.component import Json

_LONGEST_KEY = 200
_UNKNOWN = "That is not an action that this version knows. Reload the page."


def checked(actions: object) -> list[Json]:
    if not isinstance(actions, list) or not all(map(_is_action, actions)):
        raise LinkwiseError("The actions must be a list of objects, each with a key.")
    return actions


def carry_out(workspace: Workspace, person: str | None, actions: list[Json], admitted: int) -> Json:
    """Do the first `admitted` of the actions, in order, and refuse the rest.

    A refused one is acknowledged too, or it would block the rest. If the disk fails, none is, and
    the browser sends them all again. One that somebody else did in this tab is held for them.
    """
    held = [each["key"] for each in actions if not is_same_person(each.get("by") or person, person)]
    own = [each for each in actions if each["key"] not in held]
    refusals = []
    for place, action in enumerate(own):
        try:
            if place >= admitted:
                raise LinkwiseError(f"The demo ends after {MOST_ACTIONS:,} actions.")
            _do(workspace, workspace.editor(person, action["key"]), action)
        except StorageError:
            raise
        except LinkwiseError as error:
            refusals.append(f"Not saved: {error}")
    return {"acknowledged": [each["key"] for each in own], "refusals": refusals, "held": held}


def _is_action(action: object) -> bool:
    if not isinstance(action, dict) or not isinstance(action.get("by"), str | None):
        return False
    key = action.get("key")
    return isinstance(key, str) and key.isprintable() and len(key) <= _LONGEST_KEY


def _do(workspace: Workspace, editor: Editor, action: Json) -> None:
    match action.get("type"):
        case "refine":
            workspace.jobs.request()
        case "cancel":
            workspace.jobs.cancel()
        case "dismiss":
            workspace.notices.dismiss()
        case _:
            editor.once(lambda: _edit(workspace, editor, action))


def _edit(workspace: Workspace, editor: Editor, action: Json) -> None:
    project, sign = editor.project, Signature(by=editor.author.by, key=editor.author.key)
    match action:
        case {"type": "answer", "a": a, "b": b, "kind": kind}:
            editor.answer(a, b, kind, insist=action.get("insist") is not False)
        case {"type": "assign", "rows": rows, "group": group}:
            chosen = workspace.chosen_group(group, action.get("members", ()))
            editor.assign(rows, chosen, action.get("replacing"), action.get("name", ""))
        case {"type": "unsure", "rows": [row]}:
            editor.pass_over(row)
        case {"type": "list-groups", "names": [*names]}:
            project.list_groups(names)
        case {"type": "change", "id": answer, "kind": kind}:
            editor.change(answer, kind)
        case {"type": "confirm", "id": answer}:
            editor.confirm(answer, action.get("row"))
        case {"type": "settle", "id": answer}:
            editor.settle(answer, action.get("rows"))
        case {"type": "mend", "id": answer}:
            editor.mend(answer)
        case {"type": "retract", "id": event}:
            editor.retract(event)
        case {"type": "retract-all", "whose": whose}:
            project.retract_all(whose, **sign)
        case {"type": "fix"}:
            _fix(project, action, sign)
        case {"type": "judge", "version": version, "groups": [*groups], "said": said}:
            workspace.whole_groups.judge(version, groups, said, editor.author)
        case {"type": "divide", "clusters": [*groups], "parts": [*parts], "since": since}:
            workspace.own_maps.divide(groups, parts, since, editor.author)
        case {"type": "undo" | "redo" as step}:
            editor.step(step)
        case {"type": "back"}:
            editor.undo_last_answer()
        case {"type": "rename", "cluster": int(cluster), "name": name}:
            editor.rename({cluster: name})
        case {"type": "rename", "names": dict(by_id)} if all(map(_is_id, by_id)):
            editor.rename({int(cluster): name for cluster, name in by_id.items()})
        case {"type": "place", "links": [*links]} if all(map(_is_link, links)):
            editor.place(links)
        case {"type": "rename-parent", "parent": parent, "name": name}:
            editor.rename_parent(parent, name)
        case {"type": "accept", "proposal": proposal, "group": group}:
            editor.accept(proposal, group)
        case {"type": "dismiss-proposal", "proposal": proposal}:
            editor.dismiss(proposal)
        case {"type": "take-out-batch", "rows": rows}:
            editor.take_out_batch(rows)
        case {"type": "audit", "a": a, "b": b, "same": same}:
            project.audit(a, b, same)
        case {"type": "pin", "version": version, "pinned": pinned}:
            project.pin(version, pinned)
        case {"type": "return", "version": version}:
            editor.return_to(version)
        case {"type": "file-map", "wanted": bool(wanted)}:
            editor.use_file_map(wanted)
        case {"type": "overlap", "share": share}:
            project.overlap = share
        case _:
            raise LinkwiseError(_UNKNOWN)


def _is_id(text: str) -> bool:
    return text.isdecimal() and len(text) < 10


def _is_link(link: object) -> bool:
    return isinstance(link, list) and len(link) == 2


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
