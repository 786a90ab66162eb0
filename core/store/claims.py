"""Which answers and fixes are wanted.

An action that withdraws one, or brings it back, lays a claim on it, and undoing the action lifts
that claim alone. The newest claim decides. So nobody's undo or redo overturns what a colleague has
done since, and an undo followed by a redo changes nothing.
"""

from collections.abc import Iterable, Mapping


class Claims:
    def __init__(self) -> None:
        self._on: dict[int, dict[int, bool]] = {}  # by what is claimed, and then by event

    def is_wanted(self, given: int) -> bool:
        claims = self._on.get(given)
        return claims[max(claims)] if claims else True

    def newest(self, given: int) -> int | None:
        """The event whose claim decides."""
        return max(self._on.get(given, ()), default=None)

    def lay(self, event: int, claims: Mapping[int, bool]) -> None:
        for given, is_wanted in claims.items():
            self._on.setdefault(given, {})[event] = is_wanted

    def lift(self, event: int, claimed: Iterable[int]) -> None:
        for given in claimed:
            self._on.get(given, {}).pop(event, None)
