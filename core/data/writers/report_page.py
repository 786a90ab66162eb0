"""The report as one HTML file. It has no script, and asks nothing of the network."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from html import escape
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from ...files import replacing
from ...records import ASIDE, Floats
from ..names import counted
from .map_figure import map_figure, swatch
from .markup import Child, as_html, el
from .outline import Branch, groups_in, markers_for, walk

_TEMPLATE = Path(__file__).with_name("report_page.html")
_LARGEST = 10


@dataclass(frozen=True)
class Examples:
    texts: Sequence[str] = ()
    pictures: Sequence[str] = ()  # data URLs
    traits: Sequence[str] = ()  # what sets the group apart


class Estimate(NamedTuple):
    meaning: str
    share: float
    low: float
    high: float


@dataclass(frozen=True)
class Audit:
    estimates: Sequence[Estimate]
    pairs: int
    caveat: str


class Change(NamedTuple):
    """Of one group. The rows that wait in a proposal count only if it is `proposed`."""

    before: int
    batch: int
    trend: int  # 1 or -1 where its share changed by more than chance
    proposed: bool  # it is made of such rows


@dataclass(frozen=True)
class Batch:
    """The rows from `start` on."""

    start: int
    changes: Mapping[int | None, Change]  # by cluster
    proposals: Sequence[tuple[str, int, Examples]]  # with their sizes
    warnings: Sequence[str]


@dataclass(frozen=True)
class Report:
    title: str
    version: int
    branches: Sequence[Branch]
    places: Floats
    examples: Mapping[Branch, Examples]  # of each group
    audit: Audit | None
    batch: Batch | None


def write_report_page(path: Path, report: Report) -> None:
    head = _TEMPLATE.read_text("utf-8").replace("$TITLE", escape(report.title))
    with replacing(path) as file:
        file.write(f"{head}{as_html(_Page(report).body())}\n</html>\n".encode(errors="replace"))


class _Page:
    def __init__(self, report: Report) -> None:
        self._report, self._rows = report, len(report.places)
        self._groups = groups_in(report.branches)
        self._markers = markers_for(self._groups)
        real = [each for each in self._groups if each.cluster != ASIDE]
        self._numbers = {each: number for number, each in enumerate(real, 1)}

    def body(self) -> Element:
        report, today = self._report, date.today()
        about = f"{today.day} {today:%B %Y} · Made with Linkwise, from version {report.version}"
        is_suggested = any(each.is_suggested for each in self._groups)
        suggested = "Names in italics were suggested by Linkwise, and nobody has confirmed them."
        return el(
            "body",
            el("header", el("h1", report.title, dir="auto"), el("p.note", about)),
            el("dl.figures", *(el("div", el("dt", k), el("dd", v)) for k, v in self._figures())),
            el("p.note", suggested) if is_suggested else None,
            self._largest() if len(self._groups) > _LARGEST else None,
            self._changes(report.batch) if report.batch else None,
            _audit(report.audit) if report.audit else None,
            *self._maps(),
            self._tree(),
        )

    def _figures(self) -> Iterator[tuple[str, str]]:
        yield "Rows", f"{self._rows:,}"
        yield "Groups", f"{len(self._numbers):,}"
        if parents := sum(bool(each.children) for each, _ in walk(self._report.branches)):
            yield "Parents", f"{parents:,}"
        if batch := self._report.batch:
            yield "Rows in the latest batch", f"{self._rows - batch.start:,}"

    def _largest(self) -> Element:
        tops = [each for each in self._report.branches if each.cluster != ASIDE]
        tops.sort(key=lambda each: -len(each.rows))
        shown, rest = tops[:_LARGEST], tops[_LARGEST:]
        lines = (
            el(
                "tr",
                el("th", _name(each), _within(each), scope="row"),
                el("td.number", f"{len(each.rows):,}"),
                el("td.number", _percent(len(each.rows) / self._rows)),
                el("td.wide", _bar(len(each.rows) / len(tops[0].rows))),
            )
            for each in shown
        )
        share = _percent(sum(len(each.rows) for each in rest) / self._rows)
        return _section(
            "The largest",
            _table(["", "Rows", "Share", ""], *lines),
            el("p.note", f"Not listed: {len(rest):,} more, with {share} of the rows.")
            if rest
            else None,
        )

    def _changes(self, batch: Batch) -> Element:
        marked = (each for each in self._groups if self._trend(each, batch) is not None)
        changed = [each for each in marked if not batch.changes[each.cluster].proposed]
        changed.sort(key=lambda each: np.subtract(*self._shares(each, batch)))
        lines = (
            el(
                "tr",
                el("th", _name(each), scope="row"),
                el("td", self._trend(each, batch)),
                el("td.number", f"{batch.changes[each.cluster].batch:,}"),
                *(el("td.number", _percent(share)) for share in self._shares(each, batch)),
            )
            for each in changed
        )
        waiting = (
            el(
                "tr",
                el("th", el("i", name, dir="auto"), scope="row"),
                el("td.number", f"{size:,}"),
                _examples(examples),
            )
            for name, size, examples in batch.proposals
        )
        added = (
            f"{counted(self._rows - batch.start, 'row')} came after the earlier {batch.start:,}."
        )
        outcome = "These groups are new, or changed" if changed else "No group's share changed"
        headings = ["Group", "", "Rows in the batch", "Share before", "Share of the batch"]
        parts = [el("p", f"{added} {outcome} by more than chance would explain.")]
        if changed:
            parts.append(_table(headings, *lines))
        if batch.proposals:
            words = (
                "These may be new groups. Until someone accepts them, their rows can count in "
                "other groups' totals, but not in those groups' shares of the batch."
            )
            parts += [el("p", words), _table(["Proposed group", "Rows", "Examples"], *waiting)]
        parts += [el("p.note", each) for each in batch.warnings]
        return _section("Change with the latest batch", *parts)

    def _maps(self) -> Iterator[Element]:
        tops, places = self._report.branches, self._report.places
        maps = {"Map of the groups": self._markers}
        if 1 < len(tops) <= len(self._groups) / 2:
            maps = {"Map of the top level": markers_for(tops), **maps}
        for heading, markers in maps.items():
            figure, has_numbers = map_figure(places, markers, self._numbers)
            figure.set("aria-label", heading)
            caption = "Similar rows lie close together. The axes and long distances mean nothing."
            numbers = " A number stands for that group in the list below." * has_numbers
            yield _section(heading, figure, el("p.note", caption + numbers))

    def _tree(self) -> Element:
        batch = self._report.batch
        headings = ["Group", "Rows", "Share", *["Latest batch"] * bool(batch), "Typical examples"]
        largest = max(len(each.rows) for each in self._groups)
        lines = (self._line(*each, largest) for each in walk(self._report.branches))
        return el("section.tree", el("h2", "All groups"), _table(headings, *lines))

    def _line(self, branch: Branch, depth: int, largest: int) -> Element:
        size, batch = len(branch.rows), self._report.batch
        if branch.cluster is None:
            name = el("div", el("span", _name(branch), _within(branch)))
            bar, examples = None, el("td")
        else:
            number = el("small", str(self._numbers.get(branch, "")))
            name = el("div", number, swatch(self._markers[branch]), _name(branch))
            bar, examples = _bar(size / largest), _examples(self._report.examples[branch])
        return el(
            "tr.parent" if branch.children else "tr",
            el("th", name, scope="row", style=f"--depth: {depth}"),
            el("td.number", f"{size:,}"),
            el("td.number", _percent(size / self._rows), bar),
            self._in_batch(branch, batch) if batch else None,
            examples,
        )

    def _in_batch(self, branch: Branch, batch: Batch) -> Element:
        return el("td.number", _percent(self._shares(branch, batch)[1]), self._trend(branch, batch))

    def _shares(self, branch: Branch, batch: Batch) -> tuple[float, float]:
        """Of the earlier rows, and of the batch."""
        ids = (each.cluster for each in groups_in([branch]))
        changes = [batch.changes[each] for each in ids if each in batch.changes]
        before, added = sum(e.before for e in changes), sum(e.batch for e in changes)
        return before / batch.start, added / (self._rows - batch.start)

    def _trend(self, branch: Branch, batch: Batch) -> Element | None:
        change = batch.changes.get(branch.cluster)
        if change is None:
            return None
        if change.proposed:
            return el("b", "Proposed")
        if branch.cluster != ASIDE and branch.rows.min() >= batch.start:
            return el("b.grew", "★ New")
        words = {1: ("b.grew", "▲ Grew"), -1: ("b.shrank", "▼ Shrank")}
        return el(*words[change.trend]) if change.trend else None


def _audit(audit: Audit) -> Element:
    lines = (
        el(
            "tr",
            el("th", meaning, scope="row"),
            el("td.number", el("strong", f"{share:.0%}")),
            el("td.number", f"{low:.0%} to {high:.0%}"),
        )
        for meaning, share, low, high in audit.estimates
    )
    basis = f"From an audit of {counted(audit.pairs, 'random pair')} of rows. {audit.caveat}"
    table = _table(["", "Estimate", "95% interval"], *lines)
    return _section("How good the groups are", table, el("p.note", basis))


def _section(heading: str, *content: Child) -> Element:
    return el("section", el("h2", heading), *content)


def _table(headings: Sequence[str], *lines: Element) -> Element:
    """A heading lies to the right where its column's figures do."""
    heads = (
        el("th.number" if cell.get("class") == "number" else "th", heading, scope="col")
        for heading, cell in zip(headings, lines[0] if lines else (), strict=False)
    )
    return el("table", el("thead", el("tr", *heads)), el("tbody", *lines))


def _name(branch: Branch) -> Element:
    return el("i" if branch.is_suggested else "span", branch.name, dir="auto")


def _within(branch: Branch) -> Element | None:
    count = len(groups_in(branch.children))
    return el("small", f" {counted(count, 'group')}") if count else None


def _examples(examples: Examples) -> Element:
    return el(
        "td.examples",
        *(el("p", each) for each in examples.traits),
        *(el("img", src=each, alt="") for each in examples.pictures),
        el("ul", *(el("li", each, dir="auto") for each in examples.texts)),
    )


def _bar(share: float) -> Element:
    return el("span.bar", style=f"width: {share:.1%}")


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"
