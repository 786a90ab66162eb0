"""Makes the processes that tests start as quick as the tests' own. Python runs it at their start.

conftest.py puts this folder on their PYTHONPATH. Nothing is imported early: a module is changed
only once the process itself has imported it.
"""

import gc
import os
import sys
import time
from functools import partial
from importlib.machinery import PathFinder

WITHOUT_WORKER = "LINKWISE_TESTS_WITHOUT_WORKER"
WITHOUT_ACCOUNTS = "LINKWISE_TESTS_WITHOUT_ACCOUNTS"
OUTSIDE_CALLS = "LINKWISE_TESTS_OUTSIDE_CALLS"
HOLD_MARK = "held by a test"
# With Python's own threshold, the collector takes much of the time of importing PyTorch.
ALLOCATIONS_A_COLLECTION = 100_000


def narrow_networks(pretraining, setattr=setattr):
    """Enough for made-up groups, and several times as quick."""
    narrow = partial(pretraining.PretrainingPlan, widths=(128, 128, 256, 10))
    setattr(pretraining, "PretrainingPlan", narrow)
    setattr(pretraining, "_NEIGHBOUR_WIDTHS", (64, 64, 16))
    setattr(pretraining, "MOST_STEPS", 500)


def few_chains(posterior, setattr=setattr):
    """One for each balance. The sampler is most of a refinement on narrow networks."""
    setattr(posterior, "CHAINS", len(posterior.BALANCES))


def leave_out_worker(processes):
    """For a server that refines nothing. The worker's start costs more than the server's."""
    if WITHOUT_WORKER in os.environ:
        processes.Supervisor.start = lambda self: None


def hold_jobs(refining):
    """A job stays at the start of its training while its project's folder has the `HOLD_MARK`."""
    refine = refining._refine

    def refine_when_let(store, progress, *others, **options):
        def report_and_wait(stage, fraction):
            progress(stage, fraction)
            while stage == "Training" and (store.folder / HOLD_MARK).exists():
                time.sleep(0.02)
                progress(stage, fraction)  # which notices a cancellation

        return refine(store, report_and_wait, *others, **options)

    refining._refine = refine_when_let


def tell_no_accounts(peers):
    """As on macOS and Windows."""
    if WITHOUT_ACCOUNTS in os.environ:
        peers.peer_account = lambda client, server: None


def note_outside_calls(net_util):
    """Streamlit's two ways to find this machine's address. Each only makes the named folder."""
    if folder := os.environ.get(OUTSIDE_CALLS):
        for name in ("get_internal_ip", "get_external_ip"):
            setattr(net_util, name, partial(os.makedirs, folder, exist_ok=True))


class ChangeAfterImport:
    def __init__(self, name, change):
        self.name, self.change = name, change

    def find_spec(self, name, path, target=None):
        if name != self.name:
            return None
        spec = PathFinder.find_spec(name, path)
        run = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (run(module), self.change(module))
        return spec


if __name__ == "sitecustomize":
    gc.set_threshold(ALLOCATIONS_A_COLLECTION)
    sys.meta_path[:0] = [
        ChangeAfterImport("linkwise.core.model.pretraining", narrow_networks),
        ChangeAfterImport("linkwise.core.grouping.posterior", few_chains),
        ChangeAfterImport("linkwise.core.jobs.processes", leave_out_worker),
        ChangeAfterImport("linkwise.core.hosting.peers", tell_no_accounts),
        ChangeAfterImport("streamlit.net_util", note_outside_calls),
        ChangeAfterImport("linkwise.core.jobs.refining", hold_jobs),
    ]
