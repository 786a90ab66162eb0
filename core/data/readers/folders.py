"""Reads a folder or an archive of images or of texts: one row a file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from unicodedata import normalize

import pyarrow as pa

from ...errors import LinkwiseError
from ...records import Progress
from .. import pictures
from ..cells import Cells
from ..column import Part
from ..file_sets import FileSet, Unreadable, opened
from ..limits import MAX_LINE_LENGTH
from ..names import listing
from ..options import ReadOptions, encoding_advice, text_encoding
from ..source import Role, Source, list_unread

FILE, FOLDER, TEXT = "file", "folder", "text"
TEXT_SUFFIXES = (".txt", ".text", ".md", ".rst", ".eml", "")


def read_collection(title: str, files: FileSet, options: ReadOptions, progress: Progress) -> Source:
    names = files.names()
    images = [name for name in names if suffix_of(name) in pictures.SUFFIXES]
    texts = [name for name in names if suffix_of(name) in TEXT_SUFFIXES]
    # Images often come with a text file each, of captions or boxes.
    are_images = 2 * len(images) > len(texts)
    wanted, kind = (images, "an image") if are_images else (texts, "a text file")
    if not wanted:
        raise LinkwiseError(
            f'"{title}" holds no images and no text files{": " * bool(names)}{listing(names)}. '
            "Give tables and arrays one at a time."
        )
    copies, contents, roles = None, {}, dict[str, Role]()
    if are_images:
        copies = pictures.copy_pictures({FILE: (files, wanted)}, progress)
        readable = (group.drop_null() for group in copies.cells.groups())
        copies = replace(copies, cells=Cells.spool(copies.cells.schema, readable))
        unread = dict(copies.unread)
        roles[FILE] = "image"
    else:
        read, unread = _read_texts(files, wanted, options, progress)
        contents[TEXT] = pa.array(read, pa.large_string())
        roles |= {FILE: "id", TEXT: "text"}
    rows = [PurePosixPath(_printable(name)) for name in wanted if name not in unread]
    unread |= dict.fromkeys(set(names) - set(wanted), f"not {kind}")
    notes = [_printable(list_unread(unread, "They are left out"))] if unread else []
    if not rows:
        raise LinkwiseError(f'Nothing in "{title}" can be read. {notes[0][:2000]}')
    columns = {FILE: pa.array(map(str, rows))}
    if any(row.parent.name for row in rows):
        columns[FOLDER] = pa.array(row.parent.name for row in rows)
        roles[FOLDER] = "ignored"
    cells = Cells.of(columns | contents)
    source = Source(cells, [Part(len(rows))], usual_roles=roles, notes=notes)
    return source.with_copies(copies) if copies else source


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _read_texts(
    files: FileSet, names: Sequence[str], options: ReadOptions, progress: Progress
) -> tuple[list[str], dict[str, str]]:
    texts, unread = [], {}
    for place, name in enumerate(names):
        progress("Reading the texts", place / len(names))
        try:
            with opened(files, name, MAX_LINE_LENGTH) as file:
                content = file.read()
            texts.append(content.decode(text_encoding(options)))
        except UnicodeError:
            unread[name] = encoding_advice(options)
        except Unreadable as reason:
            unread[name] = str(reason)
    return texts, unread


def _printable(name: str) -> str:
    """A file's name may be bytes that spell no text."""
    return normalize("NFC", name.encode(errors="replace").decode())
