"""Carries out what the user did in the browser. Any action is safe to send twice."""

from ...core.data.codebooks import pasted_codebook
from ...core.errors import LinkwiseError, StorageError
from ...core.hosting.editor import Editor
from ...core.hosting.public_demo import MOST_ACTIONS
from ...core.hosting.workspace import Workspace
from ...core.store.people import is_same_person
from ..widgets.codebook_routes import entry_of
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
            workspace.request_job()
        case "cancel":
            workspace.cancel_job()
        case "dismiss":
            workspace.notices.dismiss()
        case _:
            editor.once(lambda: _edit(workspace, editor, action))


def _edit(workspace: Workspace, editor: Editor, action: Json) -> None:
    match action:
        case {"type": "answer", "a": a, "b": b, "kind": kind}:
            editor.answer(a, b, kind, insist=action.get("insist") is not False)
        case {"type": "assign", "rows": rows, "group": group}:
            chosen = workspace.chosen_group(group, action.get("members", ()))
            editor.choose_group(rows, chosen, action.get("replacing"), action.get("name", ""))
        case {"type": "unsure", "rows": [row]}:
            editor.pass_over(row)
        case {"type": "check", "rows": [*rows], "groups": [*groups]}:
            members = action.get("members", ())
            editor.assign(rows, [workspace.chosen_group(each, members) for each in groups])
        case {"type": "list-groups", "text": str(text)}:
            editor.list_groups(pasted_codebook(text), closed=bool(action.get("closed")))
        case {"type": "list-groups", "entries": [*entries]}:
            editor.list_groups([*map(entry_of, entries)], closed=bool(action.get("closed")))
        case {"type": "edit-group", "cluster": cluster}:
            editor.reword(cluster, entry_of(action))
        case {"type": "change", "id": answer, "kind": kind}:
            editor.change_as_shown(answer, kind)
        case {"type": "confirm", "id": answer}:
            editor.confirm(answer, action.get("row"))
        case {"type": "settle", "id": answer}:
            editor.settle(answer, action.get("rows"))
        case {"type": "mend", "id": answer}:
            editor.mend(answer)
        case {"type": "retract", "id": event}:
            editor.retract(event)
        case {"type": "retract-all", "whose": whose}:
            editor.retract_all(whose)
        case {"type": "fix"}:
            _fix(editor, action)
        case {"type": "divide", "clusters": [*groups], "parts": [*parts], "since": since}:
            workspace.own_maps.divide(groups, parts, since, editor.author)
        case {"type": "undo"}:
            editor.undo()
        case {"type": "redo"}:
            editor.redo()
        case {"type": "rename", "cluster": int(cluster), "name": name}:
            editor.rename_all({cluster: name})
        case {"type": "rename", "names": dict(by_id)} if all(map(_is_id, by_id)):
            editor.rename_all({int(cluster): name for cluster, name in by_id.items()})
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
            editor.audit(a, b, same)
        case {"type": "spot-check", "row": row, "group": group}:
            editor.spot_check(row, group)
        case {"type": "target", "share": share}:
            editor.target = share
        case {"type": "pin", "version": version, "pinned": pinned}:
            editor.pin(version, pinned)
        case {"type": "return", "version": version}:
            editor.return_to(version)
        case {"type": "file-map", "wanted": bool(wanted)}:
            editor.use_file_map(wanted)
        case {"type": "overlap", "share": share}:
            editor.overlap = share
        case _:
            raise LinkwiseError(_UNKNOWN)


def _is_id(text: str) -> bool:
    return text.isdecimal() and len(text) < 10


def _is_link(link: object) -> bool:
    return isinstance(link, list) and len(link) == 2


def _fix(editor: Editor, action: Json) -> None:
    exact = bool(action.get("exact"))
    match action:
        case {"kind": "group", "rows": rows}:
            editor.group(rows, exact=exact)
        case {"kind": "move", "rows": rows, "cluster": cluster}:
            editor.move(rows, cluster, exact=exact)
        case {"kind": "new", "rows": rows}:
            editor.new_cluster(rows, exact=exact)
        case {"kind": "aside", "rows": rows}:
            editor.set_aside(rows, exact=exact)
        case {"kind": "back", "rows": rows}:
            editor.bring_back(rows)
        case {"kind": "merge", "cluster": cluster, "other": other}:
            editor.merge(cluster, other)
        case {"kind": "split", "cluster": cluster, "rows": rows}:
            editor.split(cluster, rows)
        case {"kind": "whole", "cluster": cluster}:
            editor.keep_whole(cluster)
        case {"kind": "apart", "cluster": cluster, "other": other}:
            editor.keep_apart(cluster, other)
        case {"kind": "lock", "cluster": cluster}:
            editor.lock(cluster)
        case {"kind": "unlock", "cluster": cluster}:
            editor.unlock(cluster)
        case _:
            raise LinkwiseError(_UNKNOWN)
