"""Completes the public calls' docstrings, so that a parameter of many calls is explained once.

Their modules keep annotations as text (`from __future__`), or `help()` would spell out `ArrayLike`.
"""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from typing import Any, TypeVar

_Class = TypeVar("_Class", bound=type)

_ARGS = "\n\nArgs:\n"
_ENTRY = re.compile(r"^    (?:\*\*)?(\w+): .*(?:\n {8}.*)*", re.MULTILINE)


def explained_by(glossary: str) -> Callable[[_Class], _Class]:
    """Decorates a class. Its public methods, and a dataclass's fields, get a full "Args:" section.

    That section comes last in a docstring, and `glossary` has entries in the same form. They
    explain the parameters that the docstring leaves out, and the record that a call returns.
    """
    shared = _entries(glossary)

    def decorate(kind: _Class) -> _Class:
        if is_dataclass(kind):
            _complete(kind, shared)
        for name, member in vars(kind).items():
            function = member.__func__ if isinstance(member, classmethod) else member
            if inspect.isfunction(function) and not name.startswith("_"):
                _complete(function, shared)
        return kind

    return decorate


def _complete(call: Any, shared: Mapping[str, str]) -> None:
    text, _, own = inspect.cleandoc(call.__doc__ or "").partition(_ARGS)
    entries, signature = {**shared, **_entries(own)}, inspect.signature(call)
    lines = [entries[name] for name in signature.parameters if name in entries]
    if lines:
        text += _ARGS + "\n".join(lines)
    if signature.return_annotation in shared:
        text += "\n\nReturns:\n" + shared[signature.return_annotation]
    call.__doc__ = text


def _entries(section: str) -> dict[str, str]:
    return {match[1]: match[0] for match in _ENTRY.finditer(section)}
