"""Rows as the report shows them. Of each, that is only what may be shared."""

from collections.abc import Mapping, Sequence

from ..data import display
from ..data.display import Field
from ..data.sharing import shared_of
from ..data.source import Role
from ..data.writers.report_contents import Example
from ..store.data_files import DataFiles

_CELLS = 3
_LONGEST_CELL = 40
_PICTURE_SIDE = 96


class ExampleMaker:
    def __init__(self, data: DataFiles, columns: Sequence[str] = ()) -> None:
        """`columns` are those that the user has picked, besides what is learned from."""
        self._shared = shared_of(data.source, data.survey, columns)
        self._levels = display.levels(data.source)
        source, learned = self._shared.source, self._shared.learned
        self._texts = [source.column(name).text for name in learned if learned[name] == "text"]

    def of(self, row: int, telling: Sequence[str] = ()) -> Example:
        """A picture or a text speaks for itself. Any other row shows the `telling` cells first."""
        source = self._shared.source
        picked = [_cell(each) for each in self._fields(row, self._shared.picked)]
        if image := display.picture(source, row, self._levels):
            return Example(picture=display.thumbnail(image, _PICTURE_SIDE), note=" · ".join(picked))
        if texts := [each.iloc[row] for each in self._texts if each.iloc[row]]:
            return Example(quote="\n".join(texts), note=" · ".join(picked))
        filled = {each.name: each for each in self._fields(row, self._shared.learned)}
        names = [name for name in dict.fromkeys([*telling, *filled]) if name in filled]
        cells = [_cell(filled[name]) for name in names[:_CELLS]]
        return Example(note=" · ".join([f"Row {row}", *picked, *cells]))

    def _fields(self, row: int, roles: Mapping[str, Role]) -> list[Field]:
        fields = display.fields(self._shared.source, row, roles, {}) if roles else []
        return [each for each in fields if each.text]


def _cell(field: Field) -> str:
    return f"{_brief(field.name)}: {_brief(field.text)}"


def _brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_CELL else f"{line[: _LONGEST_CELL - 1].rstrip()}…"
