"""Tells from a column's cells what it holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import LinkwiseError
from ..records import Floats
from . import pictures
from .column import CORRECT, Column, Parsed, Part
from .dates import holds_dates, look_like_dates, read_dates
from .doubts import suspect_codes
from .file_sets import FileSet, Unreadable, opened
from .limits import MAX_IMAGE_BYTES, MAX_MAGNITUDE
from .names import SAVED_INDEX, counted
from .numbers import read_numbers
from .source import Role
from .ticks import holds_ticks
from .values import (
    EXACT_INTEGERS,
    as_text,
    is_binary,
    is_numeric,
    is_stored_file,
    is_vector,
    label_keys,
)
from .vectors import lost_values, printed_values, read_vectors

_SAMPLE_CELLS = 500
_PHRASE_WORDS, _SENTENCE_WORDS = 3, 8
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_]|^__index_level_\d+__$)|[a-z](ID|Id)$")
_SERIAL_NAME = re.compile(r"(?i)(^|[\W_])(row|no|nr|num|number|key|code|index|idx|#)\.?$")
_UNSPACED = "[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]"  # scripts with no spaces between words
_WORD = re.compile(f"{_UNSPACED}{{1,2}}|[^ \t\n]+")
_LETTER = re.compile(r"[^\W\d_]")
_PHONE = r"[+(]{0,2}[0-9][0-9 ()./-]{5,20}[0-9](?: ?(?:x|ext\.?) ?[0-9]+)?"
_PHONE_NAME = re.compile(r"(?i)phone|mobile|(^|[\W_])(tel|fax|cell)([\W_]|$)")


@dataclass(frozen=True)
class ColumnReport:
    name: str
    role: Role
    missing: int
    mean: float | None = None
    remark: str | None = None  # why it has that role, where that is not plain
    problem: str | None = None  # why it cannot be learned from as it stands
    spare_role: Role | None = None  # what an id could be taken for, if nothing else is left
    codes: Sequence[str] = ()  # numbers that may stand for gaps


def describe(
    column: Column, files: FileSet | None, role: Role | None = None, forgiving: bool = False
) -> ColumnReport:
    """Under `role`, or the one that fits. `forgiving` counts cells that don't fit as gaps."""
    if role is None:
        return _detect(column, files)
    if role in ("number", "date"):
        return _measures(column, role, read_measures(column, role), forgiving)
    report = ColumnReport(column.name, role, int(column.gaps.sum()))
    if role == "vector":
        try:
            read_vectors(column)
        except LinkwiseError as error:
            return replace(report, problem=f"{error} Or give the column another role.")
    return report


def read_measures(column: Column, role: Role) -> Parsed:
    return read_dates(column) if role == "date" else read_numbers(column)


def measures_problem(column: Column, role: Role, parsed: Parsed, forgiving: bool) -> str | None:
    if (huge := np.abs(parsed.values) > MAX_MAGNITUDE).any() and not forgiving:
        where = f"{column.cite(int(huge.argmax()))}.{column.line_of(int(huge.argmax()))}"
        return f'Column "{column.name}" is infinite or too large in {where} {CORRECT}'
    if parsed.wrong.any() and not forgiving:
        return f"{column.describe_wrong(parsed.wrong, f'{role}s')} {CORRECT}"
    return parsed.doubt


def ticks_problem(new: Column, first: Part) -> str | None:
    """For new rows in a column of numbers. `first` is how the project's first file was read."""
    if first.decimal != "." or first.verbatim or not holds_ticks(new):
        return None
    place = int((~new.text.str.isdecimal() & ~new.gap_like).argmax())
    return (
        f'Column "{new.name}" was learned as numbers, but {new.cite(place)} looks like several '
        f"ticked boxes.{new.line_of(place)} If it is a number, write it with a point. If not, give "
        'the column the role "category" in the project.'
    )


def names_images(column: Column, files: FileSet | None) -> bool:
    """Whether the cells are paths of images, and some of those are there."""
    if files is None or not _are_image_paths(sample := _sample(column)):
        return False
    for name in sample:
        try:
            with opened(files, name, MAX_IMAGE_BYTES):
                return True
        except Unreadable:
            continue
    return False


def _detect(column: Column, files: FileSet | None) -> ColumnReport:
    kind = column.cells.type
    if is_numeric(kind) or pa.types.is_duration(kind):
        return _numbers(column, read_numbers(column))
    if is_vector(kind):
        return _lists(column)
    if pictures.holds_images(column):
        return _report(column, "image")
    if (pa.types.is_nested(kind) and not is_stored_file(kind)) or is_binary(kind):
        return _report(column, "ignored", "holds lists or bytes")
    if holds_dates(kind):
        return _dates(column, read_dates(column))
    if holds_ticks(column):
        return _report(column, "category", "lists the boxes that were ticked")
    if column.holds_text and _may_be_numbers(column):
        parsed = read_numbers(column)
        if _mostly_fits(parsed) and not _is_codes(parsed):
            return _numbers(column, parsed)
    sample = _sample(column)
    if look_like_dates(sample).mean() > 0.5 and _mostly_fits(parsed := read_dates(column)):
        return _dates(column, parsed)
    if (printed_values(sample) != "").mean() > 0.5:
        return _lists(column)
    if names_images(column, files):
        return _report(column, "image")
    if _are_image_paths(sample):
        remark = 'names images that are not in its folder; the "image_folder" option says where'
        return _report(column, "id", remark)
    return _words(column, sample)


def _numbers(column: Column, parsed: Parsed) -> ColumnReport:
    report = _measures(column, "number", parsed, forgiving=False)
    values = parsed.values[~np.isnan(parsed.values)]
    if column.name == SAVED_INDEX:
        return _report(column, "id", "has no name")
    if _has_too_many_digits(column, values):
        return _words(column, _sample(column))
    if not len(values) or (values.min() == values.max() and not parsed.wrong.any()):
        return _report(column, "ignored", "never varies" if len(values) else "is empty")
    if parsed.doubt or np.any(values != np.round(values)) or np.isinf(values).any():
        return report
    distinct = len(pd.unique(values))
    remark = _why_an_id(column, values, distinct)
    if remark is None:
        return report
    role: Role = "category" if distinct <= min(50, len(values) // 5) else "id"
    return replace(_report(column, role, remark), spare_role="number")


def _has_too_many_digits(column: Column, values: Floats) -> bool:
    """Account numbers and the like, which as numbers would lose their ends."""
    if pa.types.is_floating(column.cells.type) or not (np.abs(values) > EXACT_INTEGERS).any():
        return False
    return bool(_sample(column).str.fullmatch("-?[0-9]+").all())


def _why_an_id(column: Column, whole_numbers: Floats, distinct: int) -> str | None:
    count, low, high = len(whole_numbers), whole_numbers.min(), whole_numbers.max()
    if _ID_NAME.search(column.name):
        return "is named as an id"
    if column.holds_text and pd.Series(column.cells.unique()).str.match(r"\s*0[0-9]+\s*$").any():
        return "has leading zeros"
    if low >= 1e6 and (_PHONE_NAME.search(column.name) or _sample(column).str[0].eq("+").all()):
        return "holds phone numbers"
    all_differ = distinct == count >= 5
    steps = np.diff(whole_numbers)
    counts_up = distinct > 20 and (steps == 1).mean() > 0.9
    # Row numbers, perhaps shuffled, or with some rows gone.
    if counts_up or (all_differ and high - low < (1.5 if count >= 50 else 1) * count):
        return "numbers the rows"
    equally_long = low >= 1e7 and int(np.log10(low)) == int(np.log10(high))
    if all_differ and (_SERIAL_NAME.search(column.name) or (equally_long and count >= 20)):
        return "differs in every row"
    return None


def _lists(column: Column) -> ColumnReport:
    """Lists of many lengths are tags or ids. A few of another length are faults."""
    sample = _sample(column)
    lengths = printed_values(sample).str.count(r"\S+")
    is_even = not lengths.empty and (lengths == lengths.mode()[0]).mean() >= 0.9
    if is_even or lost_values(sample).any():
        return describe(column, None, "vector")
    return _report(column, "ignored", "holds lists of different lengths")


def _dates(column: Column, parsed: Parsed) -> ColumnReport:
    values = parsed.values[~np.isnan(parsed.values)]
    if not len(values) or (values.min() == values.max() and not parsed.wrong.any()):
        return _report(column, "ignored", "never varies" if len(values) else "is empty")
    return _measures(column, "date", parsed, forgiving=False)


def _measures(column: Column, role: Role, parsed: Parsed, forgiving: bool) -> ColumnReport:
    usable = np.abs(parsed.values) <= MAX_MAGNITUDE
    problem = measures_problem(column, role, parsed, forgiving)
    unfit = parsed.wrong | (~usable & ~np.isnan(parsed.values))
    remark = None
    if unfit.any() and not usable.any():
        problem = f'Column "{column.name}" holds no {role}s. Give it another role.'
    elif unfit.any() and forgiving:
        first = column.cite(int(unfit.argmax()))
        remark = f"has {counted(int(unfit.sum()), 'cell')} counted as empty, such as {first}"
    elif unfit.any():
        problem = f'{problem} Or set its role yourself: under "{role}", such cells count as empty.'
    mean = float(parsed.values[usable].mean()) if role == "number" and usable.any() else None
    codes = suspect_codes(parsed.values[usable]) if role == "number" else []
    return ColumnReport(column.name, role, int((~usable).sum()), mean, remark, problem, None, codes)


def _words(column: Column, sample: "pd.Series[str]") -> ColumnReport:
    if sample.empty:
        return _report(column, "ignored", "is empty")
    tokens = [_WORD.findall(cell) for cell in sample.str.slice(0, 1000)]
    # Groups of digits, as in a phone number, make no phrase.
    words = np.mean([sum(1 for token in each if _LETTER.search(token)) for each in tokens])
    is_phrase = words >= _PHRASE_WORDS
    if is_phrase and np.mean([*map(len, tokens)]) >= _SENTENCE_WORDS and sample.nunique() > 1:
        return _report(column, "text")
    filled = column.text[~column.gaps]
    distinct = label_keys(filled).nunique()
    # One value among many empty cells is a tick box.
    if distinct == 1 and len(filled) > 0.95 * len(column):
        return _report(column, "ignored", "never varies")
    few = distinct <= min(len(filled) / 2, np.clip(len(filled) / 20, 20, 200))
    if column.name == SAVED_INDEX:
        return _report(column, "id", "has no name")
    if _ID_NAME.search(column.name) and not few:
        return _report(column, "id", "is named as an id")
    if not few and sample.str.fullmatch(_PHONE).mean() > 0.8:
        return _report(column, "id", "holds phone numbers or such codes")
    if is_phrase and not few:
        return _report(column, "text")
    if distinct > 0.95 * len(filled) and distinct > 1:
        report = _report(column, "id", "differs in nearly every row")
        return replace(report, spare_role="text")
    numeric = sample.str.fullmatch("[0-9]+").mean()
    return _report(column, "category", "mixes numbers with words" if 0.5 <= numeric < 1 else None)


def _report(column: Column, role: Role, remark: str | None = None) -> ColumnReport:
    return ColumnReport(column.name, role, int(column.gaps.sum()), remark=remark)


def _sample(column: Column) -> "pd.Series[str]":
    filled = np.flatnonzero(~column.gaps)
    chosen = np.random.default_rng(0).permutation(filled)[:_SAMPLE_CELLS]
    return as_text(column.cells.take(chosen)).str.strip()


def _may_be_numbers(column: Column) -> bool:
    """A quick look, which spares long texts the parser."""
    some = column.cells.take(np.arange(0, len(column), 1 + len(column) // _SAMPLE_CELLS))
    return bool(pd.Series(some, dtype="str").str.len().mean() < 50)


def _are_image_paths(sample: "pd.Series[str]") -> bool:
    return bool(sample.str.lower().str.endswith(pictures.SUFFIXES).mean() > 0.8)


def _mostly_fits(parsed: Parsed) -> bool:
    return bool(np.count_nonzero(~np.isnan(parsed.values)) >= max(1, parsed.wrong.sum()))


def _is_codes(parsed: Parsed) -> bool:
    """Whole numbers among many other values, such as 1, 2, 3 and "more"."""
    many_others = parsed.wrong.sum() > max(2, 0.1 * len(parsed.wrong))
    return bool(many_others and np.all(np.nan_to_num(parsed.values) % 1 == 0))
