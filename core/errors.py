"""The errors that Linkwise raises on purpose."""


class LinkwiseError(Exception):
    """Something that the caller can put right. The message names the cause."""
