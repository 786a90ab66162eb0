"""Telling this machine from others, and keeping its other accounts out of a folder.

Windows has no modes. There, Python gives a folder that is made with `PRIVATE_FOLDER` an access
list to the same effect.
"""

import stat
import sys
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

PRIVATE_FOLDER = 0o700
PRIVATE_FILE = 0o600
_GROUP_AND_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def is_loopback(address: str | None) -> bool:
    try:
        return address == "localhost" or ip_address(address or "").is_loopback
    except ValueError:
        return False


if sys.platform == "win32":

    def is_private(folder: Path) -> bool:
        return folder.is_dir()

    def make_private(folder: Path) -> None:
        pass

else:
    from os import geteuid

    def is_private(folder: Path) -> bool:
        """Whether it exists, and only this account can have written in it."""
        with suppress(OSError):
            found = folder.lstat()
            return found.st_uid == geteuid() and not found.st_mode & _GROUP_AND_OTHERS
        return False

    def make_private(folder: Path) -> None:
        """If it is this account's, and open to everyone. One opened to a group alone stays so."""
        with suppress(OSError):  # a read-only disk, or one without modes
            found = folder.stat()
            if found.st_uid == geteuid() and found.st_mode & stat.S_IRWXO:
                folder.chmod(stat.S_IMODE(found.st_mode) & ~_GROUP_AND_OTHERS)
