"""Loading from the model hub, which may refuse, or never answer."""

import re
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ..errors import LinkwiseError
from ..records import Progress

_LOADING = "Loading the encoder, which is downloaded on first use"
_REPORT_SECONDS = 0.25
_SILENT = "The model hub does not answer."
_MOST_UNANSWERED = 2
_COMMIT = re.compile("[0-9a-f]{40}")

_Model = TypeVar("_Model")
# The requests since the hub's last reply. None outside a load: the client's session is shared.
_unanswered: ContextVar[int | None] = ContextVar("unanswered", default=None)


def load_with_progress(load: Callable[[], _Model], progress: Progress) -> _Model:
    """`progress` is called all the while, so that it can raise to stop the wait.

    The hub's client cannot be interrupted. So it runs in a daemon thread, which is left behind
    then. An executor's thread would hold up the exit.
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


def from_hub(
    load: Callable[..., _Model], name: str, plain_choice: str, revision: str | None = None
) -> _Model:
    """At that commit if it can still be had, and otherwise the newest."""
    if revision and _COMMIT.fullmatch(revision):
        with suppress(LinkwiseError):
            return _loaded(partial(load, revision=revision), name, plain_choice)
    return _loaded(load, name, plain_choice)


def downloaded_revision(name: str, revision: str | None) -> str | None:
    """The commit that was loaded when `revision`, or the newest, was asked for."""
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_dir():
        return None
    # Sentence Transformers completes a name that has no owner.
    for repository in [name] if "/" in name else [f"sentence-transformers/{name}", name]:
        for file in ("config.json", "modules.json"):
            path = try_to_load_from_cache(repository, file, revision=revision)
            if isinstance(path, str):
                return Path(path).parent.name
    return None


def _loaded(load: Callable[..., _Model], name: str, plain_choice: str) -> _Model:
    """Takes an earlier download if the hub is of no help, and explains a failure."""
    trouble, attempt = None, partial(load, name, trust_remote_code=False)
    try:
        from transformers.utils import logging

        logging.disable_progress_bar()
        if not Path(name).is_dir() and not (trouble := _trouble_with_hub(name)):
            if (model := _unless_silent(attempt)) is not None:
                return model
            trouble = _SILENT
        return attempt(local_files_only=True)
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
        return _SILENT
    return None


def _unless_silent(load: Callable[[], _Model]) -> _Model | None:
    """None if the hub stops answering on the way."""
    from huggingface_hub import get_session

    hooks = get_session().event_hooks
    for event, hook in (("request", _limit_request), ("response", _note_reply)):
        hooks[event] = [*dict.fromkeys([*hooks[event], hook])]
    token = _unanswered.set(0)
    try:
        model = load()
        return None if _unanswered.get() else model  # it may have gone on without a file
    except Exception:
        if _unanswered.get():
            return None
        raise
    finally:
        _unanswered.reset(token)


def _limit_request(request: Any) -> None:
    """The client gives some requests no time limit, and repeats others for minutes."""
    from huggingface_hub.constants import HF_HUB_ETAG_TIMEOUT
    from huggingface_hub.errors import OfflineModeIsEnabled

    if (count := _unanswered.get()) is None:
        return
    if count >= _MOST_UNANSWERED:
        raise OfflineModeIsEnabled(_SILENT)  # the one error that the client does not retry
    _unanswered.set(count + 1)
    limits = request.extensions["timeout"].items()
    request.extensions["timeout"] = {step: limit or HF_HUB_ETAG_TIMEOUT for step, limit in limits}


def _note_reply(_response: Any) -> None:
    if _unanswered.get() is not None:
        _unanswered.set(0)
