"""One column's cells, with what is known of how they were written."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..records import Bools, Floats, Ints
from .boilerplate import without_boilerplate
from .html_text import EMPTY_HTML
from .names import similar_names
from .plain_text import plain_text
from .values import GAPS, as_text, is_list, is_text, label_keys

CORRECT = 'Correct that, or name the cell in the "gaps" option if it means that there is no value.'
_PIECE_BYTES = 20 * 10**6


@dataclass(frozen=True)
class Part:
    """Rows that came from one file. None is a habit that the file did not show."""

    rows: int
    decimal: str | None = "."
    day_first: bool | None = None
    gaps: Sequence[str] = ()  # as the options of these names give them
    not_gaps: Sequence[str] = ()
    levels: Sequence[float] | None = None  # of black and white, in images of over 8 bits
    turned: bool = False  # whether the file had the items as its columns
    verbatim: bool = True  # whether mails, markup and wrapped labels count as they are written
    boilerplate: Sequence[str] = ()  # the keys of the passages that are left out of texts

    def or_else(self, usual: "Part") -> "Part":
        return replace(
            self,
            decimal=self.decimal or usual.decimal,
            day_first=usual.day_first if self.day_first is None else self.day_first,
            gaps=[*dict.fromkeys([*usual.gaps, *self.gaps])],
            not_gaps=[*dict.fromkeys([*usual.not_gaps, *self.not_gaps])],
            levels=usual.levels or self.levels,
            verbatim=usual.verbatim,
            boilerplate=usual.boilerplate,
        )

    def for_column(self, name: str) -> "Part":
        """With the codes that hold in that column, as codes for any column."""
        return replace(
            self, gaps=codes_for(name, self.gaps), not_gaps=codes_for(name, self.not_gaps)
        )


class Parsed(NamedTuple):
    values: Floats  # NaN in the gaps, and in the wrong cells
    wrong: Bools  # cells that hold something else
    doubt: str | None = None  # why the cells could be read in two ways

    @classmethod
    def joined(cls, parts: Sequence["Parsed"]) -> "Parsed":
        values, wrong, doubts = zip(*parts, strict=True)
        return cls(np.concatenate(values), np.concatenate(wrong), next(filter(None, doubts), None))

    def without(self, gaps: Bools) -> "Parsed":
        return Parsed(np.where(gaps, np.nan, self.values), self.wrong & ~gaps, self.doubt)


@dataclass(frozen=True)
class Column:
    name: str
    cells: pa.ChunkedArray
    parts: Sequence[Part]
    first_row: int = 0
    lines: Ints | None = None  # the line of the file that each row of the whole source is on

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def holds_text(self) -> bool:
        return is_text(self.cells.type)

    @property
    def is_verbatim(self) -> bool:
        return all(part.verbatim for part in self.parts)

    @cached_property
    def text(self) -> "pd.Series[str]":
        return as_text(self.cells).str.strip()

    @cached_property
    def gaps(self) -> Bools:
        return self.gap_like & ~self.kept

    @cached_property
    def gap_like(self) -> Bools:
        """The gaps among numbers or dates, where a word is no value even if it is one elsewhere."""
        if self.holds_text:
            usual = np.concatenate([np.zeros(0, bool), *map(self._are_gaps, self._pieces())])
        elif is_list(self.cells.type):
            usual = np.asarray(pc.fill_null(pc.list_value_length(self.cells), 0)) == 0
        else:
            usual = np.asarray(pc.is_null(self.cells, nan_is_null=True))
        return np.asarray(usual | self.coded)

    @cached_property
    def coded(self) -> Bools:
        """The cells that the "gaps" option names."""
        return self._named(lambda part: part.gaps)

    @cached_property
    def kept(self) -> Bools:
        """The cells that the "not_gaps" option names."""
        return self._named(lambda part: part.not_gaps)

    def _are_gaps(self, text: "pd.Series[str]") -> "pd.Series[bool]":
        gaps = text.str.slice(0, 10).str.lower().isin(GAPS)
        return gaps if self.is_verbatim else gaps | text.str.fullmatch(EMPTY_HTML, case=False)

    def _named(self, entries_of: Callable[[Part], Sequence[str]]) -> Bools:
        found = [np.zeros(0, bool)]
        for column, part in self.by_part():
            codes = [] if pa.types.is_nested(self.cells.type) else entries_of(part)
            if codes := codes_for(self.name, codes):
                wanted = _code_keys(pd.Series(codes, dtype="str"))
                found.append(_code_keys(column.text).isin(wanted).to_numpy())
            else:
                found.append(np.zeros(len(column), bool))
        return np.concatenate(found)

    def filled_texts(self) -> Iterator[str]:
        """The cells that are no gaps, as they are learned from."""
        cells = chain.from_iterable(each.tolist() for each in self._pieces())
        return self._prose(compress(cells, ~self.gaps))

    def texts_of(self, rows: Ints) -> list[str]:
        """As `filled_texts`, with "" for a gap."""
        cells = as_text(self.cells.take(rows)).str.strip()
        return [*self._prose(cells.mask(self._are_gaps(cells), ""))]

    def _prose(self, cells: Iterable[str]) -> Iterator[str]:
        if self.is_verbatim:
            return iter(cells)
        texts, keys = map(plain_text, cells), frozenset(self.parts[0].boilerplate)
        return (without_boilerplate(text, keys) for text in texts) if keys else texts

    def by_part(self) -> Iterator[tuple[Self, Part]]:
        if len(self.parts) == 1:
            yield self, self.parts[0]
            return
        start = 0
        for part in self.parts:
            cells = self.cells.slice(start, part.rows)
            yield replace(self, cells=cells, parts=[part], first_row=self.first_row + start), part
            start += part.rows

    def _pieces(self) -> Iterator["pd.Series[str]"]:
        """`text` bit by bit, since a column of long texts may be most of a large file."""
        step = max(1, _PIECE_BYTES * len(self) // (self.cells.nbytes + 1))
        for start in range(0, len(self), step):
            yield as_text(self.cells.slice(start, step)).str.strip()

    def cite(self, place: int) -> str:
        """A cell, for a message."""
        text = as_text(self.cells.slice(place, 1)).iloc[0].strip()
        return f'row {self.first_row + place} ("{text[:40]}")'

    def line_of(self, place: int) -> str:
        """To follow the sentence that cites the cell. Empty where the file has no lines."""
        if self.lines is None:
            return ""
        return f" That is line {self.lines[self.first_row + place]} of the file."

    def describe_wrong(self, wrong: Bools, holds: str) -> str:
        count, first = int(wrong.sum()), int(wrong.argmax())
        more = f" and {count - 1:,} more" if count > 1 else ""
        return (
            f'Column "{self.name}" is {holds} except {self.cite(first)}{more}, '
            f"counting rows from 0.{self.line_of(first)}"
        )


def codes_for(name: str, entries: Sequence[str]) -> list[str]:
    """Of entries that are each CODE or COLUMN=CODE, the codes that hold in that column."""
    parted = (entry.rpartition("=") for entry in entries)
    return [code for column, _, code in parted if not column or similar_names([column], [name])]


def _code_keys(text: "pd.Series[str]") -> "pd.Series[str]":
    keys = label_keys(text.str.slice(0, 100)).str.replace("\N{MINUS SIGN}", "-")
    return keys.str.replace(r"^(-?\d+),00?$", r"\1", regex=True)
