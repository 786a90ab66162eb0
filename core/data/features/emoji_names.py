"""Emoji as words. Most encoders know none of them, and TF-IDF takes them for punctuation."""

import re

_EMOJI = re.compile("[\u2600-\u27bf\u2b50\U0001f000-\U0001faff][\u200d\ufe0f]*")


def spelled_out(text: str) -> str:
    """Only a text without letters, since beside words emoji would draw it away from its topic.

    There they are only set apart, because an encoder would not know a word that one clings to.
    """
    if text.isascii():
        return text
    if any(map(str.isalpha, text)):
        return _EMOJI.sub(r" \g<0> ", text)
    from emoji import demojize  # seldom needed

    return " ".join(demojize(text, delimiters=(" ", " ")).replace("_", " ").split())
