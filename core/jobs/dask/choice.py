"""Whether this process does its heavy work itself, or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ...errors import LinkwiseError

if TYPE_CHECKING:
    from .connection import Connection

# For the whole process, not for a thread: the app starts its work from many.
_chosen: list["Connection"] = []


@contextmanager
def on_dask(address: str) -> Iterator[None]:
    """Within this block, refinements, encoders and the labelling of new rows run on Dask.

    Use it in a `with` statement. It holds for every thread.

    Args:
        address: The scheduler's address, such as "tcp://10.0.0.5:8786".
    """
    with choosing(address) as dask:
        dask.workers()  # so that a wrong address or version shows now
        yield


@contextmanager
def choosing(address: str) -> Iterator["Connection"]:
    """As `on_dask`, but it connects only once there is work."""
    if not isinstance(address, str) or not address.strip():
        raise LinkwiseError(
            f'A scheduler\'s address is like "tcp://10.0.0.5:8786", not {address!r}.'
        )
    if find_spec("distributed") is None:
        raise LinkwiseError(
            'A scheduler needs one more package. Install it with: pip install "dask[distributed]"'
        )
    from .connection import Connection

    with closing(Connection(address.strip())) as dask:
        _chosen.append(dask)
        try:
            yield dask
        finally:
            _chosen.remove(dask)


def chosen_dask() -> "Connection | None":
    return next(reversed(_chosen), None)
