"""The pieces that several of the report's sections are made of."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from ..names import counted
from .markup import Child, el
from .outline import Branch
from .report_contents import Estimate, Example, Portrait


def section(heading: str, *content: Child, kind: str = "") -> Element:
    return el(f"section.{kind}" if kind else "section", el("h2", heading), *content)


def table(headings: Sequence[str], *lines: Element) -> Element:
    """A heading has the classes of its column's cells."""
    heads = (
        el("th", heading, scope="col", **{"class": cell.get("class", "")})
        for heading, cell in zip(headings, lines[0] if lines else (), strict=False)
    )
    return el("table", el("thead", el("tr", *heads)), el("tbody", *lines))


def title(branch: Branch) -> Element:
    """Its name, with any picture that stands for it, and a parent's number of groups."""
    return el(
        "span",
        el("img.thumbnail", src=branch.picture, alt="") if branch.picture else None,
        el("i" if branch.is_suggested else "span", branch.name, dir="auto"),
        el("small", f" {counted(len(branch.ids), 'group')}") if branch.children else None,
    )


def portrait_parts(portrait: Portrait) -> list[Element]:
    pictures = [_picture(each) for each in portrait.examples if each.picture]
    return [
        *([el("p.description", portrait.description, dir="auto")] if portrait.description else []),
        *(el("p", each) for each in portrait.traits),
        *([el("div.pictures", *pictures)] if pictures else []),
        *(_words(each) for each in portrait.examples if not each.picture),
    ]


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def margin(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    return f"{estimate.low:.1%} to {estimate.high:.1%}"


def _picture(example: Example) -> Element:
    caption = el("figcaption", example.note, dir="auto") if example.note else None
    return el("figure", el("img", src=example.picture, alt="An example"), caption)


def _words(example: Example) -> Element:
    if not example.quote:
        return el("p.note", example.note, dir="auto")
    note = el("footer.note", example.note) if example.note else None
    return el("blockquote", el("p", example.quote), note, dir="auto")
