"""The progress bar on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from ..records import Progress


@contextmanager
def progress_bar(delay: float) -> Iterator[Progress]:
    layout = "{l_bar}{bar}| {elapsed}"
    with tqdm(
        desc="Starting", total=1.0, bar_format=layout, leave=False, delay=delay, miniters=0
    ) as bar:

        def show(stage: str, fraction: float) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.update(fraction - bar.n)

        yield show
