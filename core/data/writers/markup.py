"""Builds HTML and SVG. Strings become text, so users' text is never read as markup."""

from xml.etree.ElementTree import Element, tostring

Child = Element | str | None


def el(selector: str, *children: Child, **attributes: object) -> Element:
    """`selector` is a tag with any classes, as in "td.share". `aria_label` becomes "aria-label"."""
    tag, *classes = selector.split(".")
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    node = Element(tag, named | ({"class": " ".join(classes)} if classes else {}))
    for child in children:
        if isinstance(child, Element):
            node.append(child)
        elif child and len(node):
            node[-1].tail = (node[-1].tail or "") + child
        elif child:
            node.text = (node.text or "") + child
    return node


def as_html(node: Element) -> str:
    return tostring(node, "unicode", "html")
