"""A text's words, without the markup around them."""

import re
from contextlib import suppress

from .html_text import without_html
from .mails import is_mail, mail_text

_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]\n]*)\]\([^()\s/:]*[/:][^()\n]*\)")
_FORUM_TAG = re.compile(
    r"\[/?(?:b|i|u|s|url|img|quote|code|color|size|font|list|center)(?:=[^\[\]\n]*)?\]",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"<?(?:https?://|\bcid:)[^\s<>]*[^\s<>.,;:!?)\]]>?")


def plain_text(text: str) -> str:
    """Without a mail's headers, tags and web addresses, unless those are all that there is."""
    plain = text
    if is_mail(text):
        with suppress(ValueError):
            plain = mail_text(text.encode(), "utf-8")
    plain = without_html(plain)
    if "[/" in plain:
        plain = _FORUM_TAG.sub(" ", plain)
    # Each test is many times quicker than its pattern.
    if "](" in plain:
        plain = _MARKDOWN_LINK.sub(r"\1", plain)
    if "://" in plain or "cid:" in plain:
        plain = _ADDRESS.sub("", plain)
    return plain.strip() or text
