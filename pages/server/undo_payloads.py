"""A person's last actions, as the browser needs them to name each and to foresee an Undo."""

from itertools import islice

from ...core.evidence.tree import path_of
from ...core.hosting.workspace import Workspace
from ...core.records import Answer, Assignment, Fix, Given
from ...core.store.replay import Replay
from ...core.store.undo_stacks import Action
from ..widgets.component import Json

_RECENT = 10
_SAMPLES = 12
_MOST_CHOICES = 4


def recent_actions(workspace: Workspace, person: str | None) -> Json:
    """`done` and `undone` each end with the action that is next to be undone, or redone."""

    def look(replay: Replay) -> Json:
        stacks, last = replay.stacks, replay.stacks.last_steps.get(person)
        done, undone = (
            [_action(replay, each) for each in islice(stack, _RECENT if can_step else 0)][::-1]
            for step, stack in [("undo", stacks.done(person)), ("redo", stacks.undone(person))]
            for can_step in [replay.next_step(step, person)]
        )
        step = last and {
            "step": last.kind,
            "action": _action(replay, last.action),
            "changedAnything": last.changed_anything,
        }
        return {"done": done, "undone": undone, "lastStep": step}

    recent = workspace.log.read(look)
    last = [recent["lastStep"]["action"]] if recent["lastStep"] else []
    for action in [*recent["done"], *recent["undone"], *last]:
        for choice in action["chosen"]:
            if choice["kind"] == "verdict":
                action["audited"] = dict(
                    zip("ab", workspace.audits.pair(choice["of"]), strict=True)
                )
    return recent


def fix_payload(fix: Fix) -> Json:
    return {
        "id": fix.id,
        "kind": fix.kind,
        "cluster": fix.cluster,
        "source": fix.source,
        "rows": len(fix.rows),
        "samples": samples(fix),
        "leftOut": len(fix.strays),
        "overruled": len(fix.overruled),
        "by": fix.by,
        "at": 1000 * fix.at,
    }


def samples(given: Assignment | Fix) -> list[int]:
    return [*given.rows[:: len(given.rows) // _SAMPLES + 1].tolist()]


def kind_of(assignment: Assignment) -> str:
    return "assign" if assignment.is_decided else "unsure"


def _action(replay: Replay, action: Action) -> Json:
    event, switch = action.event, action.switch
    own = event.given
    target = None if event.action == "return" else replay.given.get(event.target or 0)
    given = (replay.given[id] for id in action.given)
    assignments = [each for each in given if isinstance(each, Assignment)]
    return {
        "id": action.id,
        "type": event.action,
        "subject": _given(own or target),
        "replaced": own and _given(target or _first(replay, action.removed)),
        "added": len(action.added),
        "removed": len(action.removed),
        "whose": event.whose,
        "version": event.version,
        "addedRows": switch.new.rows - switch.old.rows if switch else 0,
        "assigned": sum(len(each.rows) for each in assignments),
        "source": assignments[0].source if assignments else None,
        "choices": len(action.chosen),
        "chosen": [_choice(*each) for each in _main_choices(action)],
    }


def _main_choices(action: Action) -> list[tuple[str, tuple[object, object]]]:
    """A codebook's list comes before all that it says of each group."""
    ordered = sorted(action.chosen.items(), key=lambda choice: choice[0] not in ("list", "closed"))
    return ordered[:_MOST_CHOICES]


def _first(replay: Replay, ids: list[int]) -> Given | None:
    return replay.given[ids[0]] if ids else None


def _given(given: Given | None) -> Json | None:
    if given is None:
        return None
    if isinstance(given, Answer):
        return given._asdict()
    if isinstance(given, Fix):
        return {"fix": fix_payload(given)}
    about = {"kind": kind_of(given), "size": len(given.rows), "rows": samples(given)}
    return about | {
        name: getattr(given, name) for name in ("id", "cluster", "name", "by", "source")
    }


def _choice(subject: str, values: tuple[object, object]) -> Json:
    kind, _, about = subject.partition("/")
    value = values[1]
    if isinstance(value, list):
        value = path_of(tuple(value)) if kind == "parent" else len(value)
    if kind in ("description", "keywords"):
        value = bool(value)
    described = {"kind": kind, "of": int(about) if about.isdecimal() else None, "value": value}
    return described | {"old": values[0]} if kind == "name" else described
