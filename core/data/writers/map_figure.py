"""The map as a still picture in SVG, with labels that do not cover each other."""

from collections.abc import Iterator, Mapping
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element

import numpy as np

from ...records import Floats
from .markup import el
from .outline import Branch, Marker, centre_of

_SIZE, _MARGIN = np.array([720, 620]), 24
_MOST_POINTS, _POINTS_A_GROUP = 8000, 20
_FEW_LABELS, _MOST_NAMES = 24, 64
_MOST_NUMBERS = 250  # more would find no room
_TOUCHING = 6  # a label further than this from its group gets a line to it
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_DIRECTIONS = np.c_[np.cos(_ANGLES), np.sin(_ANGLES)]
_PICTURE_SIDE = 30
_GAPS = (5, 10, 16, 24, 34, 48)


def map_figure(
    places: Floats, markers: Mapping[Branch, Marker], numbers: Mapping[Branch, int]
) -> tuple[Element, bool]:
    """The largest branches get their names, and the rest their `numbers`. Says whether any did."""
    low, span = places.min(0), np.ptp(places, axis=0)
    shares = np.where(span > 0, (places - low) / np.where(span > 0, span, 1), 0.5)
    pixels = _MARGIN + (shares * [1, -1] + [0, 1]) * (_SIZE - 2 * _MARGIN)
    branches = sorted(markers, key=lambda each: -len(each.rows))
    rng, kept = np.random.default_rng(0), min(1, _MOST_POINTS / len(places))
    drawn = [
        pixels[rng.permutation(each.rows)[: max(round(kept * len(each.rows)), _POINTS_A_GROUP)]]
        for each in branches
    ]
    scale = 0.55 if len(places) < 1000 else 0.42
    points = [_points(each, markers[b], scale) for b, each in zip(branches, drawn, strict=True)]
    labels = _Labels(np.concatenate(drawn), np.array([*map(centre_of, drawn)]))
    unnamed, longest = [], 48 if len(branches) <= _FEW_LABELS else 28
    for place, branch in enumerate(branches):
        name = branch.name
        name = name if len(name) <= longest else f"{name[: longest - 1].rstrip()}…"
        if place >= _MOST_NAMES:
            is_shown = False
        elif branch.picture:
            is_shown = labels.add_picture(place, branch.picture, markers[branch])
        else:
            is_shown = labels.add(place, name, markers[branch], branch.is_suggested)
        if not is_shown:
            unnamed.append(place)
    for place in unnamed[:_MOST_NUMBERS]:
        if (branch := branches[place]) in numbers:
            labels.add(place, str(numbers[branch]), markers[branch], False)
    parts = *points, *labels.lines, *labels.texts
    box = f"0 0 {_SIZE[0]} {_SIZE[1]}"
    return el("svg.map", *parts, viewBox=box, role="img", font_size=labels.size), bool(unnamed)


def swatch(marker: Marker) -> Element:
    return el("svg.swatch", _points(np.zeros((1, 2)), marker, 1), viewBox="-7 -7 14 14")


def _points(pixels: Floats, marker: Marker, scale: float) -> Element:
    path = "".join(f"M{x:.0f} {y:.0f}{marker.shape}" for x, y in (pixels / scale).tolist())
    paint = {"fill": "none", "stroke": marker.colour, "stroke_width": "2"}
    look = paint if marker.is_hollow else {"fill": marker.colour}
    return el("path", d=path, transform=f"scale({scale})", **look)


class _Labels:
    """Puts each label near its anchor, where it hides the fewest points and no other label."""

    def __init__(self, points: Floats, anchors: Floats) -> None:
        # Among many small groups a swatch would pass for one more, so labels are underlined.
        self._anchors, self._has_swatches = anchors, len(anchors) <= _FEW_LABELS
        self.size = 12 if self._has_swatches else 10
        is_inked = np.zeros(_SIZE, int)
        is_inked[tuple(points.astype(int).T)] = 1
        self._sums = np.pad(is_inked.cumsum(0).cumsum(1), (1, 0))
        # The left, top, right and bottom of what must stay in sight.
        self._taken = np.c_[anchors - 2, anchors + 2]
        self.lines: list[Element] = []
        self.texts: list[Element] = []

    def add(self, place: int, text: str, marker: Marker, is_suggested: bool) -> bool:
        """Whether there was room."""
        indent = self.size * self._has_swatches
        width = indent + self.size * sum(_widths(text)) + 2
        if (box := self._take_room(place, width, self.size + 4)) is None:
            return False
        start, middle = box[0] + 1, (box[1] + box[3]) / 2 - 1
        if self._has_swatches:
            self.texts.append(_points(np.array([[start + indent / 2 - 1, middle]]), marker, 0.7))
        else:
            line = f"M{start:.0f} {box[3] - 1:.0f}H{box[2] - 1:.0f}"
            self.lines.append(el("path", d=line, stroke=marker.colour, stroke_width=1.5))
        kind = "text.suggested" if is_suggested else "text"
        self.texts.append(el(kind, text, x=f"{start + indent:.0f}", y=f"{middle:.0f}"))
        return True

    def add_picture(self, place: int, picture: str, marker: Marker) -> bool:
        """Whether there was room."""
        if (box := self._take_room(place, _PICTURE_SIDE + 4, _PICTURE_SIDE + 4)) is None:
            return False
        square = {"x": round(box[0]) + 2, "y": round(box[1]) + 2}
        square |= {"width": _PICTURE_SIDE, "height": _PICTURE_SIDE}
        self.texts += [
            el("image", href=picture, preserveAspectRatio="xMidYMid slice", **square),
            el("rect", fill="none", stroke=marker.colour, stroke_width=3, rx=2, **square),
        ]
        return True

    def _take_room(self, place: int, width: float, height: float) -> Floats | None:
        """The best free box of that size, which gets a line to its group if it is far off."""
        anchor, half = self._anchors[place], np.array([width, height]) / 2
        gaps = np.repeat(_GAPS, len(_ANGLES))
        towards = np.tile(_DIRECTIONS, (len(_GAPS), 1))
        middles = anchor + towards * gaps[:, None] + (1.5 * towards).clip(-1, 1) * half
        boxes = np.c_[middles - half, middles + half]
        overlaps = (boxes[:, None, :2] < self._taken[:, 2:]) & (
            boxes[:, None, 2:] > self._taken[:, :2]
        )
        is_free = (
            ~overlaps.all(2).any(1) & (boxes[:, :2] >= 0).all(1) & (boxes[:, 2:] <= _SIZE).all(1)
        )
        if not is_free.any():
            return None
        boxes, gaps = boxes[is_free], gaps[is_free]
        (left, top, right, bottom), sums = boxes.astype(int).T, self._sums
        hidden = sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top]
        box = boxes[best := np.argmin(gaps + 8 * np.sqrt(hidden))]
        self._taken = np.vstack([self._taken, box])
        if gaps[best] > _TOUCHING:
            end = anchor.clip(box[:2], box[2:])
            self.lines.append(
                el("path.leader", d="M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*anchor, *end))
            )
        return np.asarray(box)


def _widths(text: str) -> Iterator[float]:
    """Of each character in Arial, roughly, as a share of the font's size."""
    for each in text:
        if east_asian_width(each) in "WF" or each in "MW@…":
            yield 1
        elif each in "fijlrtI .,:;'-()":
            yield 0.32
        else:
            yield 0.85 if each in "mw" else 0.75 if each.isupper() else 0.59
