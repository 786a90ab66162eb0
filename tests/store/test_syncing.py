"""On macOS only a full sync empties the drive's cache. Any POSIX system can show the asking."""

import errno
import os
import sqlite3
import stat

import pytest

from linkwise import Project
from linkwise.core.files import replacing

fcntl = pytest.importorskip("fcntl")


@pytest.mark.parametrize("is_supported", [True, False])
def test_a_file_and_its_folder_get_a_full_sync_or_else_a_plain_one(
    tmp_path, monkeypatch, is_supported
):
    synced = []

    def note(how, descriptor):
        synced.append((how, stat.S_ISDIR(os.fstat(descriptor).st_mode)))

    def control(descriptor, command):
        if not is_supported:
            raise OSError(errno.ENOTSUP, "as on a network drive")
        note(command, descriptor)

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", "full", raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda descriptor: note("plain", descriptor))
    with replacing(tmp_path / "file"):
        pass
    how = "full" if is_supported else "plain"
    assert synced == [(how, False), (how, True)]


def test_the_database_and_its_backup_ask_for_full_syncs(new_folder, monkeypatch):
    asked, connect = [], sqlite3.connect

    class Watched(sqlite3.Connection):
        def close(self):
            asked.append(self.execute("PRAGMA fullfsync").fetchone()[0])
            super().close()

    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=Watched))
    (new_folder / "backup.db").unlink(missing_ok=True)
    Project.open(new_folder).answer(0, 1, "must")
    assert (new_folder / "backup.db").exists()
    assert set(asked) == {1}
