"""Loading from the model hub, which may refuse, or never answer."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from ..errors import LinkwiseError
from ..records import Progress

_LOADING = "Loading the encoder, which is downloaded on first use"
_REPORT_SECONDS = 0.25

_Model = TypeVar("_Model")


def load_with_progress(load: Callable[[], _Model], progress: Progress) -> _Model:
    """`progress` is called all the while, so that it can raise to stop the wait.

    The hub's client sets no time limit on some requests, and cannot be interrupted. So it runs in
    a daemon thread, which is left behind then. An executor's thread would hold up the exit.
    """
    loaded: Future[_Model] = Future()

    def run() -> None:
        try:
            loaded.set_result(load())
        except BaseException as error:
            loaded.set_exception(error)

    progress(_LOADING, 0)
    threading.Thread(target=run, daemon=True).start()
    while not wait([loaded], _REPORT_SECONDS).done:
        progress(_LOADING, 0)
    return loaded.result()


@contextmanager
def loading(name: str, plain_choice: str) -> Iterator[dict[str, Any]]:
    """Gives the options to load with, and explains a failure."""
    trouble = None
    try:
        from transformers.utils import logging

        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        trouble = None if Path(name).is_dir() else _trouble_with_hub(name)
        yield {"trust_remote_code": False, "local_files_only": trouble is not None}
    except LinkwiseError:
        raise
    except Exception as error:  # a hub, a network and a file format can each fail in many ways
        reason = trouble or next(iter(str(error).strip().splitlines()), type(error).__name__)
        raise LinkwiseError(
            f'The encoder "{name}" could not be loaded: {reason[:300]}\nCheck its name and the '
            f'connection, give the path of its folder, or choose "{plain_choice}", which needs '
            "no download."
        ) from error


def _trouble_with_hub(name: str) -> str | None:
    """Asks once, with a time limit. The client would try each file for minutes, or for ever."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

    address = hf_hub_url(name, "config.json")
    try:
        get_hf_file_metadata(address, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    except HfHubHTTPError as error:
        status = error.response.status_code
        if status in (401, 404):  # about this name only, which the client completes or explains
            return None
        return f"The model hub refused the download (HTTP {status})."
    except OfflineModeIsEnabled:
        return "It has not been downloaded, and HF_HUB_OFFLINE forbids that."
    except Exception:  # their types are those of whichever HTTP library the client uses
        return "The model hub does not answer."
    return None
