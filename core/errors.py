"""The errors that Linkwise raises on purpose."""

import logging


class LinkwiseError(Exception):
    """Something that the caller can put right. The message names the cause."""


class StorageError(LinkwiseError):
    """A project's database could not be used. Nothing was stored, and it may work later."""


class DivergedError(LinkwiseError):
    """The weights or the loss are no longer finite."""


class DamagedError(LinkwiseError):
    """A file is not as it was written. It takes the file's path."""

    def __str__(self) -> str:
        return f'"{self.args[0]}" is damaged. Restore it from a copy.'


def report(notes: list[str]) -> list[str]:
    """Log what was skipped or assumed. Unless logging is set up, it goes to standard error."""
    for note in notes:
        logging.getLogger("linkwise").warning("%s", note)
    return notes
