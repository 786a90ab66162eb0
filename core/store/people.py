"""Names that differ only in case or spaces are one person, who goes by the first spelling."""

from unicodedata import normalize

from ..data.known_labels import is_column


class People:
    def __init__(self) -> None:
        self._first: dict[str, str] = {}  # by folded name
        self._seen: dict[str | None, str | None] = {None: None}

    def meet(self, name: str | None) -> str | None:
        """For a name in the log."""
        if name is not None and name not in self._seen:
            spelling = name if is_column(name) else " ".join(name.split())
            self._seen[name] = self._first.setdefault(_folded(name), spelling)
        return self._seen[name]

    def spelling(self, name: str | None) -> str | None:
        if name is None or is_column(name):
            return name
        return self._first.get(_folded(name), " ".join(name.split()))

    def everyone(self) -> dict[str | None, str | None]:
        """Each name as it was given, with its person."""
        return dict(self._seen)


def is_same_person(one: str | None, other: str | None) -> bool:
    return _folded(one or "") == _folded(other or "")


def _folded(name: str) -> str:
    return name if is_column(name) else " ".join(normalize("NFKC", name).casefold().split())
