"""Image files to upright RGB copies, small enough to keep in a project and large enough to encode.

Features always come from the copy, so a file gives the same ones whenever it is read. Images of
over 8 bits are drawn on one scale, which the project's first such images set.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import IO, cast

import numpy as np
import pyarrow as pa
from PIL import Image, ImageOps, UnidentifiedImageError

from ..records import Progress
from .cells import Cells
from .column import Column
from .file_sets import FileSet, Unreadable, opened
from .limits import MAX_IMAGE_BYTES, MAX_PIXELS
from .names import counted, listing
from .transparency import on_white
from .values import is_binary, is_stored_file

SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".gif",
    ".bmp",
    ".tif",
    ".tiff",
    ".webp",
    ".avif",
    ".pgm",
    ".ppm",
    ".heic",
    ".heif",
    ".hif",
)
SMALL_SIDE = 64
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "PPM")
_SHORT_SIDE, _LONG_SIDE = 256, 768
_GROUP_ROWS = 32
_HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftyphevc", b"ftypmif1", b"ftypmsf1")
_DEEP_STARTS = (b"II", b"MM")  # a TIFF's, which only the copies of deep images are
_SAMPLE_CELLS = 20


@dataclass(frozen=True)
class Copies:
    """Images as they were read. Those of over 8 bits still have their own values."""

    cells: Cells
    unread: dict[str, str]  # why each file that failed did so
    paged: list[str]  # the files that have further pages or frames
    extremes: tuple[float, float] | None  # of the deep images, if there are any

    @property
    def levels(self) -> tuple[float, float] | None:
        """Black and white for these images alone. A 12-bit camera's white is 4,095."""
        if self.extremes is None:
            return None
        low, high = self.extremes
        is_counted = high > 1 and high.is_integer()
        return min(0, low), float(2 ** int(high).bit_length() - 1) if is_counted else high

    def drawn(self, levels: Sequence[float] | None) -> Cells:
        if self.extremes is None or levels is None:
            return self.cells

        def draw(content: bytes | None) -> bytes | None:
            if content is None or not content.startswith(_DEEP_STARTS):
                return content
            pixels = np.asarray(Image.open(BytesIO(content)))
            return _saved(picture_of_pixels(pixels, *levels).convert("RGB"))

        schema = self.cells.schema
        groups = (
            pa.table([[*map(draw, each.to_pylist())] for each in group.columns], schema=schema)
            for group in self.cells.groups()
        )
        return Cells.spool(schema, groups)

    def notes(self, levels: Sequence[float] | None) -> list[str]:
        notes = []
        if self.paged:
            notes.append(
                f"Only the first page or frame is used of {counted(len(self.paged), 'file')}: "
                f"{listing(self.paged, 5)}. To use the others, save each as a file of its own."
            )
        if self.extremes and levels and self.extremes[1] > levels[1]:
            notes.append(
                f"These images reach {self.extremes[1]:g}. Values over {levels[1]:g} count as "
                "white, as the project's first images set that scale."
            )
        return notes


def copy_pictures(
    columns: Mapping[str, tuple[FileSet, Sequence[str]]], progress: Progress
) -> Copies:
    """A column of copies for each column of files. A file's name is "" in an empty cell."""
    unread: dict[str, str] = {}
    paged: dict[str, None] = {}
    extremes: list[float] = []
    schema = pa.schema(dict.fromkeys(columns, pa.binary()))
    rows = len(next(iter(columns.values()))[1])

    def copy(files: FileSet, name: str) -> bytes | None:
        try:
            with opened(files, name, MAX_IMAGE_BYTES) as file:
                image, has_pages = _read(file)
        except Unreadable as reason:
            unread[name] = str(reason)
            return None
        if has_pages:
            paged[name] = None
        if image.mode == "F":
            extremes.extend(cast(tuple[float, float], image.getextrema()))
        return _saved(_shrunk(image))

    def groups() -> Iterator[pa.Table]:
        for start in range(0, rows, _GROUP_ROWS):
            progress("Reading the images", start / rows)
            copies = [
                [copy(files, n) if n else None for n in names[start : start + _GROUP_ROWS]]
                for files, names in columns.values()
            ]
            yield pa.table(copies, schema=schema)

    cells = Cells.spool(schema, groups())
    return Copies(cells, unread, [*paged], (min(extremes), max(extremes)) if extremes else None)


def holds_images(column: Column) -> bool:
    """Whether the cells are the bytes of image files, alone or beside a path."""
    if not (is_binary(kind := column.cells.type) or is_stored_file(kind)):
        return False
    found = []
    for place in np.flatnonzero(~column.gaps)[:_SAMPLE_CELLS].tolist():
        cell = column.cells[place].as_py()
        if content := cell["bytes"] if isinstance(cell, dict) else cell:
            found.append(_is_image(content))
    return 2 * sum(found) > len(found)


def each_picture(pictures: Cells, column: str) -> Iterator[Image.Image | None]:
    for group in pictures.groups():
        for content in group.column(column).to_pylist():
            yield None if content is None else Image.open(BytesIO(content))


def as_copied(image: Image.Image) -> Image.Image:
    """As `each_picture` would give it, had it come in a file."""
    return Image.open(BytesIO(_saved(_shrunk(image))))


def picture_of_pixels(pixels: np.ndarray, black: float, white: float) -> Image.Image:
    levels = (np.nan_to_num(pixels.astype(float), nan=black) - black) / ((white - black) or 1)
    image = Image.fromarray(np.rint(255 * levels.clip(0, 1)).astype(np.uint8))
    if image.mode != "RGBA":
        return image
    # A fourth channel that is nowhere zero may be no opacity, but another band of light.
    return on_white(image) if levels[..., 3].min() <= 0 else image.convert("RGB")


def pixel_range(images: np.ndarray) -> tuple[float, float]:
    """The values to draw as black and as white, judged from an even sample of the images."""
    sample = np.nan_to_num(images[:: max(1, len(images) // 1000)].astype(np.float32))
    return float(sample.min()), float(sample.max())


def _is_image(content: bytes) -> bool:
    try:
        Image.open(BytesIO(content), formats=_FORMATS).close()
    except (OSError, ValueError):
        return content[4:12] in _HEIC_BRANDS
    except Image.DecompressionBombError:
        pass
    return True


def _formats_for(file: IO[bytes]) -> tuple[str, ...]:
    start = file.read(12)
    file.seek(0)
    if start[4:] not in _HEIC_BRANDS:
        return _FORMATS
    try:
        from pillow_heif import register_heif_opener
    except ImportError:
        raise Unreadable("HEIC needs one more package: pip install pillow-heif") from None
    register_heif_opener()
    return (*_FORMATS, "HEIF")


def _read(file: IO[bytes]) -> tuple[Image.Image, bool]:
    """The first page, upright, in RGB or as floats, and whether there are others."""
    too_large = Unreadable(f"over the limit of {MAX_PIXELS // 10**6} million pixels")
    try:
        with Image.open(file, formats=_formats_for(file)) as given:
            if given.width * given.height > MAX_PIXELS:
                raise too_large
            # A phone's JPEG has a preview or a depth map as its second frame.
            has_pages = given.format != "MPO" and getattr(given, "is_animated", False)
            given.draft(None, (_SHORT_SIDE, _SHORT_SIDE))  # a JPEG then decodes much faster
            return _plain(ImageOps.exif_transpose(given)), has_pages
    except UnidentifiedImageError:
        raise Unreadable("not an image") from None
    except Image.DecompressionBombError:
        raise too_large from None
    except SyntaxError:  # Pillow's word for some broken files
        raise Unreadable("damaged") from None


def _shrunk(image: Image.Image) -> Image.Image:
    """In place."""
    side = min(_LONG_SIDE, _SHORT_SIDE * max(image.size) / min(image.size))
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    return image


def _saved(image: Image.Image) -> bytes:
    kind = "TIFF" if image.mode == "F" else "PNG" if max(image.size) <= SMALL_SIDE else "JPEG"
    image.save(saved := BytesIO(), kind, **({"quality": 92} if kind == "JPEG" else {}))
    return saved.getvalue()


def _plain(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # converting to RGB would clip these to white
        pixels = np.asarray(image, np.float32)
        return Image.fromarray(np.where(np.isfinite(pixels), pixels, np.float32(0)))
    return on_white(image)
