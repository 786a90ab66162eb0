"""Labels that some rows already have. Their column is the author of the assignments."""

from ..errors import LinkwiseError
from .truth import Classes

_MOST_CLASSES = 300


def author_of(column: str) -> str:
    return f'column "{column}"'


def is_column(author: str | None) -> bool:
    return author is not None and author == author_of(author.partition('"')[2][:-1])


def group_name(label: str) -> str:
    """With its spaces as in a name that is typed."""
    return " ".join(label.split())


def check_count(known: Classes, column: str) -> None:
    if len(known.names) > _MOST_CLASSES:
        raise LinkwiseError(
            f'Column "{column}" has {len(known.names):,} different labels, and the limit for known '
            f"labels is {_MOST_CLASSES}."
        )
