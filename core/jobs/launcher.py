"""Runs a module of Linkwise in a child process: `python launcher.py core.jobs.worker ARGUMENTS`.

The child must know the code by the same names as its parent, installed or not, because numba's
cache and Dask's pickles name their modules.
"""

import gc
import runpy
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

# Outside the guard below, so that a process which the child spawns does it too.
_spec = spec_from_file_location("linkwise", Path(__file__).parents[2] / "__init__.py")
assert _spec is not None and _spec.loader is not None
_spec.loader.exec_module(sys.modules.setdefault("linkwise", module_from_spec(_spec)))

if __name__ == "__main__":
    gc.set_threshold(100_000)  # with Python's own, collecting takes much of the imports' time
    runpy.run_module(f"linkwise.{sys.argv.pop(1)}", run_name="__main__")
