"""What a report says, before it is put into words and laid out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...records import Floats, Source
from .outline import Branch


class Estimate(NamedTuple):
    """A share, with its 95% interval if a sample gives one."""

    share: float
    low: float | None = None
    high: float | None = None


class Example(NamedTuple):
    """One row."""

    quote: str = ""
    picture: str = ""  # a data URL
    note: str = ""  # some of its cells


class Portrait(NamedTuple):
    """Of one group."""

    examples: Sequence[Example]
    description: str = ""  # the user's
    traits: Sequence[str] = ()  # what sets it apart
    is_chosen: bool = False  # the user has chosen the examples


class Labellers(NamedTuple):
    rows: int
    names: Sequence[str | None]  # None for someone who gave none


@dataclass(frozen=True)
class Labelling:
    """Where the labels came from. The rows that are set aside count in none of it."""

    placed: Mapping[Source, Labellers]
    by_model: int  # rows
    listed: int  # groups in the codebook
    is_closed: bool
    learns: bool  # the method takes answers in
    taught: bool  # some rows were placed, other than by a spot check
    pairs: int  # answers about them


@dataclass(frozen=True)
class SpotCheck:
    checked: int
    skipped: int
    due: int  # rows of later batches that it lacks
    judges: Sequence[str | None]
    confusions: Sequence[tuple[str, str, int]]  # the label, the verdict and how many rows


@dataclass(frozen=True)
class Audit:
    estimates: Mapping[str, Estimate]  # by their meaning
    pairs: int
    caveat: str


class Change(NamedTuple):
    """Of one group. The rows that wait in a proposal count only if it is `proposed`."""

    before: int
    batch: int
    trend: int  # 1 or -1 where its share changed by more than chance
    proposed: bool  # it is made of such rows


@dataclass(frozen=True)
class Batch:
    """The rows from `start` on."""

    start: int
    changes: Mapping[int | None, Change]  # by cluster
    proposals: Sequence[tuple[str, int, Portrait]]  # with their sizes
    warnings: Sequence[str]


@dataclass(frozen=True)
class Report:
    title: str
    version: int
    branches: Sequence[Branch]
    places: Floats
    shares: Mapping[Branch, Estimate]  # of all but the rows that are set aside
    empty: Sequence[tuple[str, Estimate]]  # the codebook's groups that have no rows
    portraits: Mapping[Branch, Portrait]
    labelling: Labelling
    accuracy: Estimate | None  # None where the groups have no names to be right about
    spot_check: SpotCheck | None
    audit: Audit | None
    batch: Batch | None
