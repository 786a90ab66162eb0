"""Up to format 5 the reader worked out what each event withdrew. Now the event says so itself.

Up to format 4 the rules were different, too: an undo or a redo overrode everyone, each spelling of
a name was a person, and an action that changed nothing could not be undone.
"""

import json
import sqlite3
from collections.abc import Mapping, Sequence

from .. import data_states, events
from ..events import STEPS, Event
from ..replay import Replay

_FORMAT_WITH_CLAIMS = 5


def replayed(connection: sqlite3.Connection, up_to: float = float("inf")) -> Replay:
    replay = Replay(data_states.first(connection))
    for event in events.after(connection, 0):
        if event.id <= up_to:
            replay.take(event)
    return replay


def write_claims(
    connection: sqlite3.Connection, companions: Mapping[int, Sequence[int]] = {}
) -> Replay:
    """`companions` has what some retractions took along, by their own ids."""
    query = "SELECT id, author FROM events WHERE format < ?"
    old_authors = dict(connection.execute(query, (_FORMAT_WITH_CLAIMS,)).fetchall())
    connection.execute("UPDATE events SET claims = NULL")
    replay = Replay(data_states.first(connection))
    for event in events.after(connection, 0):
        is_old = event.id in old_authors
        if event.action in STEPS:
            replay.take(event)
            if is_old and (overriding := _overriding(event, replay)):
                _store(connection, event._replace(claims=overriding))
                replay = replayed(connection, event.id)
            continue
        claims = _claims(event, replay, companions)
        if is_old and event.action == "retract-all":
            claims = {id: False for id in replay.given if old_authors[id] == event.whose}
        if is_old:
            claims = {id: wanted for id, wanted in claims.items() if wanted != replay.is_wanted(id)}
        event = event._replace(claims=claims)
        if is_old and not (claims or event.given):
            event = event._replace(action="retract", target=None)  # undo passes over it
        _store(connection, event)
        replay.take(event)
    return replay


def _claims(
    event: Event, replay: Replay, companions: Mapping[int, Sequence[int]]
) -> dict[int, bool]:
    if event.action == "return":
        return replay.claims_to_return(event.target or 0)
    if event.action == "retract-all":
        return dict.fromkeys(replay.given_by(event.whose), False)
    if event.action not in ("answer", "retract") or event.target is None:
        return {}
    along = replay.standing.intersection(companions.get(event.id, ()))
    return dict.fromkeys([event.target, *along], False)


def _overriding(step: Event, replay: Replay) -> dict[int, bool]:
    """What the step did in its time, where today's rules would leave a colleague's word."""
    if step.target is None:
        return {}
    action, is_redo = replay.actions[step.target], step.action == "redo"
    outcome = dict.fromkeys(action.added, is_redo) | dict.fromkeys(action.removed, not is_redo)
    return {id: wanted for id, wanted in outcome.items() if wanted != replay.is_wanted(id)}


def _store(connection: sqlite3.Connection, event: Event) -> None:
    claims = json.dumps(event.claims) if event.claims else None
    query = "UPDATE events SET action = ?, target = ?, claims = ? WHERE id = ?"
    connection.execute(query, (event.action, event.target, claims, event.id))
