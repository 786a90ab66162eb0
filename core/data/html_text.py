"""HTML as the text that a browser would show."""

import html
import re
from collections.abc import Mapping

from lxml import etree

_BLOCKS = frozenset(
    """address article blockquote br dd div dt footer h1 h2 h3 h4 h5 h6 header hr li p pre section
    table td th title tr""".split()  # noqa: SIM905
)
_UNSEEN = frozenset({"script", "style", "xml"})
# A lone <ann@example.org> or <unk>, and "a <b", are no HTML.
_HTML = re.compile(
    r"</[a-z][\w:-]*\s*>|<(?:br|hr|p|html|body)\s*/?>|<!doctype html"
    r"""|<[a-z][\w:-]*\s+[\w:-]+\s*=\s*["']""",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}[0-9]{0,2}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
_ESCAPINGS = 2  # HTML is often stored escaped
# What the editor of a web form leaves in a field that is empty.
EMPTY_HTML = r"(?:</?(?:p|br|div|span|html|head|body)(?:\s[^<>]*)?/?>|&nbsp;|\s)+"


def without_html(text: str) -> str:
    """For a text that may or may not be HTML."""
    for _ in range(_ESCAPINGS):
        if _HTML.search(text):
            text = text_of_html(text)
        else:
            text = _ENTITY.sub(lambda found: html.unescape(found[0]), text)
    return text


def text_of_html(page: str) -> str:
    """With a line for each paragraph or cell."""
    parser = etree.HTMLParser(target=_TextCollector(), huge_tree=True)
    parser.feed(f"<body>{page}")
    lines = (" ".join(line.split()) for line in parser.close().splitlines())
    return "\n".join(filter(None, lines))


class _TextCollector:
    """Takes the parser's events. A tree would limit how deep the tags may nest."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._unseen = 0  # how many such elements are open

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._unseen += tag in _UNSEEN
        if tag in _BLOCKS:
            self._pieces.append("\n")

    def end(self, tag: str) -> None:
        self._unseen -= tag in _UNSEEN
        if tag in _BLOCKS:
            self._pieces.append("\n")

    def data(self, text: str) -> None:
        if not self._unseen:
            self._pieces.append(text)

    def close(self) -> str:
        return "".join(self._pieces)
