"""Where compiled code is kept. tests/jobs/test_worker.py tries it on a whole install."""

import sys
from pathlib import Path

import numba
import pytest

from linkwise.core.grouping.compiling import compiled

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache folder")


def doubled(value):
    return 2 * value


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_it_is_kept_in_the_users_cache_where_nobody_else_can_change_it(cache):
    assert Path(compiled(doubled).stats.cache_path).parent == cache / "linkwise"
    assert (cache / "linkwise").stat().st_mode & 0o777 == 0o700
    assert numba.config.CACHE_DIR == ""


def test_a_folder_that_others_can_write_in_is_not_used(cache):
    (cache / "linkwise").mkdir(parents=True)
    (cache / "linkwise").chmod(0o777)
    assert compiled(doubled).stats.cache_path is None


def test_without_a_folder_to_write_in_it_is_not_kept_and_still_runs(cache):
    cache.touch()
    function = compiled(doubled)
    assert (function(2), function.stats.cache_path) == (4, None)
