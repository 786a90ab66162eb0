"""Opens an SQLite file, and tells whether it is whole."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path, PurePath
from urllib.parse import quote

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def address_of(path: PurePath, mode: str) -> str:
    """Escaped whole: `as_uri` makes a network drive an authority, which SQLite refuses."""
    return f"file:{quote(os.fsencode(path), safe='')}?mode={mode}"


def connected(path: Path, mode: str = "rw") -> closing[sqlite3.Connection]:
    address = address_of(path, mode)
    connection = sqlite3.connect(address, uri=True, timeout=30, isolation_level=None)
    connection.execute("PRAGMA fullfsync = ON")  # or macOS leaves a commit in the drive's cache
    return closing(connection)


def is_damaged(path: Path) -> bool:
    """It reads the whole file. One that is only busy or out of reach does not count."""
    if not path.exists():
        return True
    try:
        with connected(path) as connection:
            (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
            (saved_format,) = connection.execute("PRAGMA user_version").fetchone()
            return bool(verdict != "ok" or saved_format < 1)
    except UnicodeDecodeError:  # SQLite's message quotes the damage
        return True
    except sqlite3.DatabaseError as error:
        return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGE
