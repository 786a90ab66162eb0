"""Emoji as words. Most encoders know none of them, and TF-IDF takes them for punctuation."""


def spelled_out(text: str) -> str:
    """Only a text without letters, since beside words emoji would draw it away from its topic."""
    if text.isascii() or any(map(str.isalpha, text)):
        return text
    from emoji import demojize  # seldom needed

    return " ".join(demojize(text, delimiters=(" ", " ")).replace("_", " ").split())
