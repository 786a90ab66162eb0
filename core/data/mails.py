"""The subject and the body of a mail."""

import re
from codecs import BOM_UTF8
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import cast

from .html_text import text_of_html

_HEADERS = re.compile(r"(?:From .*\n)?[\w-]+:.*\n(?:(?:[\w-]+:|[ \t]).*\n)+\r?\n")
# A form that someone has filled in may have "From" and "Subject", but has none of these.
_MAIL_HEADER = re.compile(r"(?im)^(?:message-id|mime-version|return-path|newsgroups):")


def is_mail(text: str) -> bool:
    headers = _HEADERS.match(text)
    return headers is not None and _MAIL_HEADER.search(headers[0]) is not None


def mail_text(content: bytes, encoding: str) -> str:
    """`encoding` is for a body that does not name its own. A faulty mail gives a ValueError."""
    try:
        mail = message_from_bytes(content.removeprefix(BOM_UTF8), policy=policy.default)
        pieces = [str(mail["subject"] or "").strip(), _body(mail, encoding)]
    except (LookupError, AttributeError, TypeError, RecursionError) as error:
        raise ValueError(str(error)) from None  # the parser names no common error
    return "\n\n".join(filter(None, pieces)).replace("\r\n", "\n")


def _body(mail: EmailMessage, encoding: str) -> str:
    """The plain form, or else the HTML, since some programs leave the plain one empty."""
    for kind in ("plain", "html"):
        part = mail.get_body((kind,))
        if part is None:
            continue
        if part.get_content_charset("us-ascii") == "us-ascii":
            text = cast(bytes, part.get_payload(decode=True)).decode(encoding)
        else:
            text = part.get_content()
        text = text_of_html(text) if kind == "html" else text.strip()
        if text:
            return text
    return ""
