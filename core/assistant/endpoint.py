"""Where a language model is reached. No project holds this, so no archive can bring one along."""

import os
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from ..errors import LinkwiseError
from ..privacy import is_loopback

USUAL_ROWS = 300  # that one run reads

_EXAMPLE = "http://localhost:11434/v1"
_LONGEST_NAME = 200  # it is also the assistant's name in the team


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str | None = field(default=None, repr=False)

    @classmethod
    def checked(cls, url: object, model: object, key: object = None) -> Self:
        """No message repeats what was given, since a key may have been pasted in any field."""
        name = model.strip() if isinstance(model, str) else ""
        if not name or not name.isprintable() or len(name) > _LONGEST_NAME:
            raise LinkwiseError("Give the name of the assistant's model, as its server lists it.")
        return cls(_checked_url(url), name, _checked_key(key))

    @classmethod
    def of(cls, url: str | None, model: str | None) -> Self | None:
        """The environment gives the key, and what is not given here. None without an address.

        Where it also has an address, its key is for that one alone.
        """
        usual_url = os.environ.get("LINKWISE_ASSISTANT_URL", "").strip()
        url = url or usual_url
        if not url:
            return None
        is_usual = not usual_url or _checked_url(url) == _checked_url(usual_url)
        key = os.environ.get("LINKWISE_ASSISTANT_KEY") if is_usual else None
        return cls.checked(url, model or os.environ.get("LINKWISE_ASSISTANT_MODEL"), key)

    @property
    def is_on_this_machine(self) -> bool:
        return is_loopback(urlsplit(self.url).hostname)

    @property
    def whereabouts(self) -> str:
        """What someone should know of the address before they send rows there."""
        if self.is_on_this_machine:
            return "That address is on the machine that runs Linkwise."
        if urlsplit(self.url).scheme == "http":
            return "That address is on another machine, and the connection is not encrypted."
        return "That address is on another machine."


def _checked_url(given: object) -> str:
    url = given.strip() if isinstance(given, str) else ""
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or not url.isprintable() or " " in url:
        raise LinkwiseError(f"The assistant's address must be a web address such as {_EXAMPLE}.")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise LinkwiseError(
            "The assistant's address is shown to users, so it cannot hold a password or a query. "
            "Give the key separately."
        )
    return url.rstrip("/").removesuffix("/chat/completions")


def _checked_key(given: object) -> str | None:
    if given is None:
        return None
    if not isinstance(given, str) or not given.isascii() or not given.strip().isprintable():
        raise LinkwiseError("The assistant's key must be one line of plain characters.")
    return given.strip() or None
