"""The map as one HTML file, which needs no server and asks nothing of the network."""

import json
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from pathlib import Path

import numpy as np

from ...files import replacing
from ...records import Floats, Progress
from .. import display
from ..sharing import Shared
from ..values import as_text
from .outline import Branch, centre_of, groups_in, markers_for_tree

_TEMPLATE = Path(__file__).with_name("map_page.html")
_MOST_COLUMNS = 6
_LONGEST_CELL = 300
_MOST_DESCRIBED_ROWS = 200_000
_MOST_PICTURES = 20_000
_PICTURE_SIDE = 96


def write_map_page(
    path: Path,
    title: str,
    shared: Shared,
    places: Floats,
    branches: Sequence[Branch],
    labelled_by: Sequence[str],
    progress: Progress,
) -> list[str]:
    """Hovering shows a row's picture, who labelled it, the picked columns and a few others."""
    source, learned = shared.source, shared.learned
    rows, notices = len(source), []
    texts_first = sorted(learned, key=lambda name: learned[name] != "text")
    columns = [*shared.picked, *texts_first[:_MOST_COLUMNS]]
    if columns and rows > _MOST_DESCRIBED_ROWS:
        columns = []
        notices.append(f"With over {_MOST_DESCRIBED_ROWS:,} rows, the page shows no cells.")
    pictures = []
    if source.is_pictured and rows > _MOST_PICTURES:
        notices.append(f"With over {_MOST_PICTURES:,} rows, the page shows no pictures.")
    elif source.is_pictured:
        levels = display.levels(source)
        for row in range(rows):
            progress("Adding the pictures", row / rows)
            image = display.picture(source, row, levels)
            pictures.append(image and display.thumbnail(image, _PICTURE_SIDE))
    labels = np.empty(rows, int)
    for place, group in enumerate(groups_in(branches)):
        labels[group.rows] = place
    sources, source_of = np.unique(labelled_by, return_inverse=True)
    data = {
        "places": b64encode(np.asarray(places, "<f4").tobytes()).decode(),
        "labels": labels.tolist(),
        "tree": _tree(branches, places),
        "sources": sources.tolist(),
        "sourceOf": source_of.tolist(),
        "pictures": pictures,
        "cells": [
            [name, as_text(source.cells.column(name)).str.slice(0, _LONGEST_CELL).tolist()]
            for name in columns
        ],
    }
    before, after = _TEMPLATE.read_text("utf-8").split("$DATA")
    # Without a "<", no cell can end the script element that holds it.
    content = json.dumps(data).replace("<", "\\u003c")
    with replacing(path) as file:
        file.write(
            (before.replace("$TITLE", escape(title)) + content + after).encode(errors="replace")
        )
    return notices


def _tree(branches: Sequence[Branch], places: Floats) -> list[object]:
    markers = markers_for_tree(branches)

    def described(branch: Branch) -> object:
        return {
            "name": branch.name,
            "isSuggested": branch.is_suggested,
            "picture": branch.picture,
            "size": len(branch.rows),
            "centre": centre_of(places[branch.rows]).tolist(),
            "marker": markers[branch],
            "children": [*map(described, branch.children)],
        }

    return [*map(described, branches)]
