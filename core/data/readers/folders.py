"""Reads a folder or an archive of images or of texts: one row a file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from unicodedata import normalize

import pyarrow as pa

from ...errors import LinkwiseError
from ...records import Progress, no_progress
from .. import pictures
from ..cells import Cells
from ..column import Part
from ..file_sets import FileSet, Unreadable, opened
from ..limits import MAX_LINE_LENGTH
from ..mails import is_mail, mail_text
from ..names import listing
from ..options import ReadOptions, encoding_advice, text_encoding
from ..source import Role, Source, list_unread

FILE, FOLDER, TEXT = "file", "folder", "text"
_MAIL = ".eml"
TEXT_SUFFIXES = (".txt", ".text", ".md", ".rst", _MAIL, "")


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
    copies, contents, roles = None, dict[str, str](), dict[str, Role]()
    if are_images:
        copies = pictures.copy_pictures({FILE: (files, wanted)}, progress)
        readable = (group.drop_null() for group in copies.cells.groups())
        copies = replace(copies, cells=Cells.spool(copies.cells.schema, readable))
        unread = dict(copies.unread)
        roles[FILE] = "image"
    else:
        contents, unread = _read_texts(files, wanted, options, progress)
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
    if copies:
        source = Source(Cells.of(columns), [Part(len(rows))], usual_roles=roles, notes=notes)
        return source.with_copies(copies)
    read = [*contents]

    def cells_with(texts: Mapping[str, str]) -> Cells:
        column = pa.array([texts.get(name, "") for name in read], pa.large_string())
        return Cells.of({**columns, TEXT: column})

    def reread(verbatim: bool) -> Cells:
        return cells_with(_read_texts(files, read, {**options, "verbatim": verbatim})[0])

    cells = cells_with(contents)
    return Source(cells, [Part(len(rows))], usual_roles=roles, notes=notes, reread=reread)


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _read_texts(
    files: FileSet, names: Sequence[str], options: ReadOptions, progress: Progress = no_progress
) -> tuple[dict[str, str], dict[str, str]]:
    """By the files' names, their texts, and the reasons for those that have none."""
    texts, unread = {}, {}
    for place, name in enumerate(names):
        progress("Reading the texts", place / len(names))
        try:
            with opened(files, name, MAX_LINE_LENGTH) as file:
                content = file.read()
            texts[name] = _text_of(name, content, options)
        except UnicodeError:
            unread[name] = encoding_advice(options)
        except ValueError as error:
            unread[name] = f"a faulty mail ({error})"
        except Unreadable as reason:
            unread[name] = str(reason)
    return texts, unread


def _text_of(name: str, content: bytes, options: ReadOptions) -> str:
    # A mail program's own folder has mails with no extension.
    holds_mail = suffix_of(name) == _MAIL or is_mail(content.decode("latin-1"))
    if holds_mail and not options.get("verbatim"):
        return _printable(mail_text(content, text_encoding(options)))
    return content.decode(text_encoding(options))


def _printable(name: str) -> str:
    """A file's name or a mail's subject may be bytes that spell no text."""
    return normalize("NFC", name.encode(errors="replace").decode())
