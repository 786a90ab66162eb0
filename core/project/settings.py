"""Changes a project's settings, in one action."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..records import Settings
from ..store.choices import SETTINGS
from ..store.log_writer import Author
from ..store.store import Store
from . import arguments


def change(store: Store, author: Author, changes: Mapping[str, Any]) -> None:
    """Of `method`, `clusters`, `overrides`, `device` and `auto_refine`, those not given stay."""
    if "device" in changes:
        arguments.device(changes["device"])
    given = {name: value for name, value in changes.items() if name in SETTINGS}
    checked = arguments.settings(replace(store.settings(), **given), store.data().rows)
    store.log.choose(author, {**changes, **{name: getattr(checked, name) for name in given}})


def as_choices(settings: Settings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in SETTINGS}
