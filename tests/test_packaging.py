import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import linkwise

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
def test_the_wheel_holds_all_the_source_under_one_name(tmp_path):
    source = tmp_path / "source"  # a copy, because building leaves files behind
    source.mkdir()
    for name in ("core", "pages", ".streamlit"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("__init__.py", "__main__.py", "app.py", "py.typed"):
        shutil.copy(ROOT / name, source)
    files = {
        f"linkwise/{f.relative_to(source).as_posix()}" for f in source.rglob("*") if f.is_file()
    }
    for name in ("pyproject.toml", "requirements.txt", "README.md"):
        shutil.copy(ROOT / name, source)

    # This builds the source archive, and the wheel from that.
    subprocess.run([sys.executable, "-m", "build", "--no-isolation"], cwd=source, check=True)
    built = source / "dist" / f"linkwise-{linkwise.__version__}-py3-none-any.whl"
    with zipfile.ZipFile(built) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == files
