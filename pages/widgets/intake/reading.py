"""Chooses data, by upload or by its path on the server, and reads it under the user's options."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ....core.data.options import checked_options
from ....core.data.readers.any_source import read_source
from ....core.data.source import Source
from ....core.errors import LinkwiseError
from ....core.files import explained_os_errors
from ..progress import progress_bar
from ..session import current_visitor, remembered
from ..text import show_problem

_CHOICES: Mapping[str, Mapping[str, str]] = {
    "encoding": {"cp1252": "Western Windows (cp1252)", "utf-16": "Unicode text (utf-16)"},
    "delimiter": {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Space", "none": "None"},
    "decimal": {".": "Point: 1,234.5", ",": "Comma: 1.234,5"},
    "dates": {"day-first": "Day first: 31/01", "month-first": "Month first: 01/31"},
}


@dataclass(frozen=True)
class Picked:
    path: Path
    stamp: object  # changes when the content may have
    scratch: TemporaryDirectory[str] | None = field(default=None, compare=False)


def is_picked(key: str) -> bool:
    return bool(st.session_state.get(f"{key}-files") or st.session_state.get(f"{key}-path"))


def pick(key: str, *, side_by_side: bool = False) -> Picked | None:
    left, right = st.columns([3, 2], vertical_alignment="center") if side_by_side else (st, st)
    files = left.file_uploader(
        "Files", accept_multiple_files=True, key=f"{key}-files", label_visibility="collapsed"
    )
    visitor, typed = current_visitor(), ""
    if visitor.reads_paths:
        typed = right.text_input(
            "Or the path of a file or folder on the server",
            key=f"{key}-path",
            placeholder=None if visitor.is_local else f"Under {visitor.data_folder}",
            disabled=bool(files),
            help="The server is the computer that Linkwise runs on. This suits large data best.",
        )
    if files:
        stamp = [file.file_id for file in files]
        return remembered(f"{key}-upload", stamp, lambda: _on_disk(files, stamp))
    if not (typed := typed.strip().strip("\"'")):  # "Copy as path" adds quotation marks
        return None
    with explained_os_errors(f'read "{typed}"'):
        path = visitor.path(typed)
        return Picked(path, path.exists() and path.stat().st_mtime_ns)


def _on_disk(files: list[UploadedFile], stamp: object) -> Picked:
    """Under their own names, which tell their format and appear in messages."""
    scratch = TemporaryDirectory(prefix="linkwise-")
    folder = Path(scratch.name, "files")
    with explained_os_errors("keep the upload"):
        folder.mkdir()
        for number, file in enumerate(files):
            path = folder / safe_name(file.name)
            path = path.with_stem(f"{path.stem} ({number})") if path.exists() else path
            path.write_bytes(file.getbuffer())
    return Picked(path if len(files) == 1 else folder, stamp, scratch)


def safe_name(uploaded: str) -> str:
    """One that any system takes, and that leads out of no folder."""
    name = re.sub(r'[/\\:*?"<>|\x00-\x1f]', "_", uploaded).lstrip(".") or "file"
    return name.encode(errors="replace")[-200:].decode(errors="ignore")


def read(name: str, picked: Picked) -> Source | None:
    """None once it has shown why the data cannot be read."""
    key = f"{name}-{hash(str(picked))}"  # other data starts from the usual options
    memory = f"{name}-source"
    messages, panel = st.container(), st.expander("Options for reading it", key=f"{key}-open")
    with panel:
        first_line = st.container()
        typed = _general_options(key)
    # A sheet or matrix is offered once the file has been read, and stays on offer if that fails.
    offered: dict[str, Sequence[str]] = st.session_state.setdefault(f"{key}-offered", {})
    chosen = {name: st.session_state.get(f"{key}-{name}") for name in ("sheet", "matrix")}
    details = None
    if picked.path.suffix.lower() in (".npy", ".npz"):
        with panel:
            st.write("A table of details to show beside the array, with a row for each of its own:")
            details = pick(f"{key}-details", side_by_side=True)
    given = {**typed, **chosen, "details": details and details.path}
    with messages:
        outcome = remembered(
            memory,
            (picked, given, details),
            lambda: _read(picked, given),
        )
        if isinstance(outcome, Source):
            offered |= outcome.choices
        else:
            show_problem(outcome)
    for option, choices in offered.items():
        if len(choices) > 1:
            title = option.capitalize()
            first_line.selectbox(
                title, choices, None, key=f"{key}-{option}", placeholder="Automatic"
            )
    return outcome if isinstance(outcome, Source) else None


def _general_options(key: str) -> dict[str, Any]:
    typed: dict[str, Any] = {}
    for cell, (name, choices) in zip(st.columns(len(_CHOICES)), _CHOICES.items(), strict=True):
        typed[name] = cell.selectbox(
            name.capitalize(),
            choices,
            None,
            lambda value, choices=choices: choices.get(value, value),
            key=f"{key}-{name}",
            placeholder="UTF-8, or type another" if name == "encoding" else "Automatic",
            accept_new_options=name == "encoding",
        )
    header, skipped, images = st.columns([1, 1, 2])
    typed["header"] = header.number_input(
        "Header line", 0, value=None, key=f"{key}-header", placeholder="Automatic; 0 for none"
    )
    typed["skip_lines"] = skipped.text_input(
        "Skip lines", key=f"{key}-skip", placeholder="Such as 2, 347"
    )
    folder = images.text_input("Image folder, where a column's paths lead", key=f"{key}-images")
    gaps, not_gaps, transpose = st.columns([1, 1, 2], vertical_alignment="bottom")
    codes = gaps.text_input(
        "Gaps",
        key=f"{key}-gaps",
        placeholder="Such as -99, age=999",
        help="Cells that mean that there is no value, in every column or in one.",
    )
    words = not_gaps.text_input(
        "Not gaps",
        key=f"{key}-not-gaps",
        placeholder="Such as NA",
        help="Cells that look like gaps, but are values.",
    )
    is_turned = transpose.checkbox(
        "Transpose: the columns are the items, as where genes are rows", key=f"{key}-transpose"
    )
    is_verbatim = st.checkbox(
        "Verbatim: learn from markup, mails' headers and repeated text, such as signatures",
        key=f"{key}-verbatim",
    )
    includes_hidden = st.checkbox(
        "Include hidden: read a sheet's hidden rows and columns as any others", key=f"{key}-hidden"
    )
    return typed | {
        "image_folder": folder.strip() or None,
        "gaps": codes.split(","),
        "not_gaps": words.split(","),
        "transpose": is_turned or None,
        "verbatim": is_verbatim or None,
        "include_hidden": includes_hidden or None,
    }


def _read(picked: Picked, given: Mapping[str, Any]) -> Source | str:
    lines = given["skip_lines"].replace(",", " ").split()
    if not all(line.isdecimal() for line in lines):
        return "The lines to skip must be numbers, such as 2, 347."
    try:
        images = given["image_folder"] and current_visitor().path(given["image_folder"])
        options = checked_options(
            {**given, "skip_lines": [int(line) for line in lines], "image_folder": images}
        )
        with progress_bar() as progress:
            return read_source(picked.path, options, progress)
    except LinkwiseError as error:
        return str(error)
