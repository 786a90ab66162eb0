"""The report as one HTML file. It has no script, and asks nothing of the network."""

from collections.abc import Iterator, Sequence
from datetime import date
from html import escape
from pathlib import Path
from xml.etree.ElementTree import Element

from ...files import replacing
from ...records import ASIDE
from ..names import counted
from .map_figure import map_figure, swatch
from .markup import Child, as_html, el
from .outline import Branch, groups_in, markers_for
from .report_batch import BatchChanges
from .report_contents import Audit, Estimate, Report
from .report_method import how_checked, how_labelled, whole_percent
from .report_parts import margin, percent, portrait_parts, section, table, title

_TEMPLATE = Path(__file__).with_name("report_page.html")
_MOST_SHARES = 25  # lines of the first table
_CORRECTED = (
    "Each share is corrected for the mistakes that a spot check found, so it can differ from the "
    "count of rows. The true share lies within the margin with 95% confidence."
)
_UNCORRECTED = (
    "These shares count the labels as they are, right or wrong. They have no margins, because no "
    "spot check has been made."
)
_QUOTED = "Each quote is whole, and its label was confirmed or is one that the model is sure of."
_SUGGESTED = "Names in italics were suggested by Linkwise, and nobody has confirmed them."


def write_report_page(path: Path, report: Report) -> None:
    head = _TEMPLATE.read_text("utf-8").replace("$TITLE", escape(report.title))
    with replacing(path) as file:
        file.write(f"{head}{as_html(_Page(report).body())}\n</html>\n".encode(errors="replace"))


class _Page:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._markers = markers_for(groups_in(report.branches))
        self._tops = self._largest_first(report.branches)
        self._tree = [*self._walk(self._tops)]
        groups = [each for each, _ in self._tree if not each.children]
        self._numbers = {each: number for number, each in enumerate(groups, 1)}
        self._changes = report.batch and BatchChanges(report, report.batch)

    def body(self) -> Element:
        report, today = self._report, date.today()
        about = f"{today.day} {today:%B %Y} · Made with Linkwise, from version {report.version}"
        maps = [*self._maps()]
        return el(
            "body",
            el("header", el("h1", report.title, dir="auto"), el("p.note", about)),
            el("dl.figures", *self._figures()),
            self._shares(),
            section(
                "How the rows were labelled",
                el("p", how_labelled(report)),
                el("p", how_checked(report)),
                *(_audit(report.audit) if report.audit else ()),
            ),
            self._changes.section() if self._changes else None,
            self._portraits(is_numbered=any(has_numbers for _, has_numbers in maps)),
            *(each for each, _ in maps),
        )

    def _largest_first(self, branches: Sequence[Branch]) -> list[Branch]:
        shares = self._report.shares
        return sorted((e for e in branches if e in shares), key=lambda e: -shares[e].share)

    def _walk(self, branches: Sequence[Branch], depth: int = 0) -> Iterator[tuple[Branch, int]]:
        for each in branches:
            yield each, depth
            yield from self._walk(self._largest_first(each.children), depth + 1)

    def _figures(self) -> Iterator[Element]:
        def figure(name: str, *value: Child) -> Element:
            return el("div", el("dt", name), el("dd", *value))

        report = self._report
        yield figure("Rows", f"{sum(len(each.rows) for each in self._tops):,}")
        yield figure("Groups", f"{len(self._numbers) + len(report.empty):,}")
        if self._changes:
            yield figure("Latest batch", f"{self._changes.rows:,}")
        if report.accuracy and report.spot_check:
            share, low, high = report.accuracy
            between = el("small", f" between {low:.0%} and {high:.0%}")
            yield figure("Labelled right", whole_percent(share), between)

    def _shares(self) -> Element:
        """A long tree gives way to its top level, and that to its largest."""
        report, shares = self._report, self._report.shares
        listed = [(title(each), len(each.rows), shares[each], depth) for each, depth in self._tree]
        listed += [(el("span", name, dir="auto"), 0, share, 0) for name, share in report.empty]
        notes = [_CORRECTED if report.spot_check else _UNCORRECTED]
        if len(listed) > _MOST_SHARES:
            listed = [each for each in listed if each[-1] == 0][:_MOST_SHARES]
            covered = percent(min(1, sum(share.share for _, _, share, _ in listed)))
            notes.append(f"These lines cover {covered} of the rows. Every group is listed below.")
        if aside := sum(len(each.rows) for each in report.branches if each.cluster == ASIDE):
            notes.append(f"Left out of all figures, as empty or junk: {counted(aside, 'row')}.")
        if any(each.is_suggested for each in self._numbers):
            notes.append(_SUGGESTED)
        widest = max(share.high or share.share for _, _, share, _ in listed)
        lines = (
            el(
                "tr",
                el("th", name, scope="row", style=f"--depth: {depth}"),
                el("td.number.share", percent(share.share)),
                el("td.number.margin", margin(share)) if report.spot_check else None,
                el("td.number.rows", f"{rows:,}"),
                el("td.chart", _bar(share, widest)),
            )
            for name, rows, share, depth in listed
        )
        headings = ["Group", "Share", *["Margin"] * bool(report.spot_check), "Rows", ""]
        explained = (el("p.note", each) for each in notes)
        return section("Shares", table(headings, *lines), *explained, kind="shares")

    def _portraits(self, is_numbered: bool) -> Element:
        report = self._report
        articles = [self._article(each, depth, is_numbered) for each, depth in self._tree]
        articles += [
            el("article", el("h3", name, dir="auto"), el("p.facts", _facts(share, 0)))
            for name, share in report.empty
        ]
        examples = (each for portrait in report.portraits.values() for each in portrait.examples)
        note = el("p.note", _QUOTED) if any(each.quote for each in examples) else None
        return section("The groups", note, *articles, kind="groups")

    def _article(self, branch: Branch, depth: int, is_numbered: bool) -> Element:
        report, indent = self._report, f"--depth: {depth}"
        remark = self._changes.remark(branch) if self._changes else None
        facts = el("p.facts", _facts(report.shares[branch], len(branch.rows)), remark)
        if branch.children:
            return el("article.parent", el("h3", title(branch)), facts, style=indent)
        portrait = report.portraits[branch]
        number = el("small", str(self._numbers[branch])) if is_numbered else None
        is_unsure = not portrait.examples and not portrait.is_chosen
        return el(
            "article",
            el("h3", number, swatch(self._markers[branch]), title(branch)),
            facts,
            *portrait_parts(portrait),
            el("p.note", "None of its rows is sure enough to quote.") if is_unsure else None,
            style=indent,
        )

    def _maps(self) -> Iterator[tuple[Element, bool]]:
        """Each with whether it has numbers in place of some names."""
        tops, places = self._report.branches, self._report.places
        maps = {"Map of the groups": self._markers}
        if 1 < len(tops) <= len(self._markers) / 2:
            maps = {"Map of the top level": markers_for(tops), **maps}
        for heading, markers in maps.items():
            figure, has_numbers = map_figure(places, markers, self._numbers)
            figure.set("aria-label", heading)
            caption = "Similar rows lie close together. The axes and long distances mean nothing."
            numbers = " A number stands for that group in the list above." * has_numbers
            note = el("p.note", caption + numbers)
            yield section(heading, figure, note), has_numbers


def _audit(audit: Audit) -> Iterator[Element]:
    lines = (
        el(
            "tr",
            el("th", meaning, scope="row"),
            el("td.number", el("strong", f"{share:.0%}")),
            el("td.number", f"{low:.0%} to {high:.0%}"),
        )
        for meaning, (share, low, high) in audit.estimates.items()
    )
    yield table(["", "Estimate", "Margin"], *lines)
    pairs = counted(audit.pairs, "random pair")
    yield el("p.note", f"From an audit of {pairs} of rows, with 95% confidence. {audit.caveat}")


def _facts(share: Estimate, rows: int) -> str:
    between = f" ({margin(share)})" if margin(share) else ""
    return f"{percent(share.share)}{between} · {counted(rows, 'row')}"


def _bar(estimate: Estimate, widest: float) -> Element:
    """With a whisker for the margin."""
    share, low, high = estimate
    whisker = None
    if low is not None and high is not None:
        place = f"left: {low / widest:.1%}; width: {(high - low) / widest:.1%}"
        whisker = el("span.whisker", style=place)
    return el("div", el("span.bar", style=f"width: {share / widest:.1%}"), whisker)
