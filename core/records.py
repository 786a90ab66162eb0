"""Plain values that pass between the layers. Pickled estimators name `Clustering` here."""

import zlib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Arrays = Mapping[str, NDArray[Any]]
RowPair = tuple[int, int]  # the lower row first
RowPairs = Collection[RowPair]

AnswerKind = Literal["must", "cannot", "should", "should-not", "unsure"]
Method = Literal["guided", "sdec", "scdec", "dec", "idec"]
FixKind = Literal[
    "group", "move", "new", "aside", "back", "merge", "split", "lock", "unlock", "whole", "apart"
]
# How rows came to be assigned. Under "person", someone has judged each row by itself.
Source = Literal["person", "selection", "column", "assistant"]
KINDS: tuple[AnswerKind, ...] = get_args(AnswerKind)
METHODS: tuple[Method, ...] = get_args(Method)
METHODS_WITHOUT_ANSWERS: tuple[Method, ...] = ("dec", "idec")

# Takes the stage's name and the share of that stage done. It raises to stop the work.
Progress = Callable[[str, float], None]

ASIDE = -1  # the label of a row that is set aside


def no_progress(stage: str, fraction: float) -> None:
    """For callers that show none."""


def ids_in(labels: Ints) -> Ints:
    """Of the clusters that have rows, in order. It is far quicker than sorting the labels."""
    return np.flatnonzero(np.bincount(labels - ASIDE)[1:])


def prefixed(name: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    return {f"{name}.{key}": values for key, values in arrays.items()}


def section(arrays: Arrays, name: str) -> dict[str, NDArray[Any]]:
    """The reverse of `prefixed`."""
    prefix = f"{name}."
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}


class NewAnswer(NamedTuple):
    """An answer that has not been stored yet."""

    a: int
    b: int
    kind: AnswerKind
    by: str | None
    insist: bool = True


class Answer(NamedTuple):
    id: int
    a: int
    b: int
    kind: AnswerKind
    by: str | None
    at: float
    insist: bool = True  # a firm answer binds its own rows, however little it is believed


def pair_of(about: "Answer | NewAnswer | Question") -> RowPair:
    return min(about.a, about.b), max(about.a, about.b)


def person_code(name: str | None) -> int:
    """What stands for an author in arrays. It is saved, so it must not change."""
    return 0 if name is None else 1 + zlib.crc32(name.encode())


class AuditPair(NamedTuple):
    """A sampled pair, with the number of pairs in each stratum of its version."""

    a: int  # the lower row
    b: int
    stratum: int
    inside: int
    close: int
    far: int
    verdict: str | None = None  # same, different or skipped


@dataclass(frozen=True)
class Lines:
    """A table of arrays, oldest first. `ids` has the event that each line came with."""

    ids: Ints

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, which: Bools | Ints | slice) -> Self:
        return type(self)(*(values[which] for values in vars(self).values()))

    def __add__(self, later: Self) -> Self:
        return type(self)(*map(np.append, vars(self).values(), vars(later).values()))


@dataclass(frozen=True)
class Answers(Lines):
    """A line for each answer about a pair."""

    a: Ints
    b: Ints
    kinds: NDArray[np.str_]
    people: Ints  # each author's `person_code`
    insist: Bools

    @classmethod
    def of(cls, answers: Iterable[tuple[int, int, int, str] | Answer]) -> Self:
        """A plain `(id, a, b, kind)` has no author."""
        rows = list(answers)
        ids, a, b = np.array([row[:3] for row in rows], np.int64).reshape(-1, 3).T
        kinds = np.array([row[3] for row in rows], "U10")
        people = [person_code(row.by if isinstance(row, Answer) else None) for row in rows]
        insist = [not isinstance(row, Answer) or row.insist for row in rows]
        return cls(ids, a, b, kinds, np.array(people, np.int64), np.array(insist, bool))

    @property
    def together(self) -> Bools:
        return np.asarray((self.kinds == "must") | (self.kinds == "should"))

    @property
    def hard(self) -> Bools:
        return np.asarray((self.kinds == "must") | (self.kinds == "cannot"))

    @property
    def decided(self) -> Bools:
        return np.asarray(self.kinds != "unsure")

    def same_and_different(self) -> tuple[Ints, Ints]:
        """The rows of each verdict as `(pairs, 2)`, with firm and soft answers alike."""
        pairs = np.c_[self.a, self.b]
        return pairs[self.together], pairs[self.decided & ~self.together]

    def overruled_by(self, fixes: Iterable["Fix"]) -> Bools:
        return np.isin(self.ids, np.concatenate([self.ids[:0], *(f.overruled for f in fixes)]))

    def hold_in(self, labels: Ints) -> Bools:
        """Whether `labels` honour each answer. One that is unsure or about junk asks nothing."""
        a, b = labels[self.a], labels[self.b]
        return np.asarray(((a == b) == self.together) | ~self.decided | (a == ASIDE) | (b == ASIDE))


@dataclass(frozen=True, eq=False)
class Assignment:
    """An answer to "which group?", about one row or many."""

    rows: Ints
    cluster: int  # or `ASIDE`, from someone who is unsure
    size: int  # how many rows the project had
    name: str = ""  # of the group, if it had one
    is_other: bool = False  # the group is the one for rows that fit no group
    id: int = 0
    by: str | None = None
    at: float = 0.0
    source: Source = "person"

    @property
    def is_decided(self) -> bool:
        return self.cluster != ASIDE


def source_by_size(rows: Ints) -> Source:
    """For rows that a person puts in one group at once."""
    return "person" if len(rows) == 1 else "selection"


def _no_rows() -> Ints:
    return np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Fix:
    """One action on many rows, or on whole groups: `rows` are to be in `cluster`.

    `kind` is the word that users see. Code asks the properties what that word does.
    """

    kind: FixKind
    rows: Ints  # those selected; or the cluster merged away, the part split off, the one locked
    cluster: int
    size: int  # how many rows the project had
    change: int = 0  # to the number of clusters
    # Rows that were not selected, but that it speaks for: the rest of a merged or split cluster,
    # those that follow a selection, or the last few of a cluster that is set aside.
    peers: Ints = field(default_factory=_no_rows)
    source: int = ASIDE  # the other cluster of a merge, of a split, or of two that are kept apart
    strays: Ints = field(default_factory=_no_rows)  # selected, but left out
    overruled: Ints = field(default_factory=_no_rows)  # ids of earlier answers that it defies
    id: int = 0
    by: str | None = None
    at: float = 0.0

    @property
    def pins(self) -> bool:
        """The person picked its rows, so they stay. Other fixes judge a cluster as a whole."""
        return self.kind in ("group", "move", "new")

    @property
    def places(self) -> bool:
        """Whether it says which group its rows are in."""
        return self.cluster != ASIDE and self.kind != "unlock"

    @property
    def sets_aside(self) -> bool:
        return self.kind == "aside"

    @property
    def founds(self) -> bool:
        """Whether `cluster` is new."""
        return self.kind in ("new", "split")

    @property
    def joins(self) -> bool:
        """Whether `source`, if any, ends and becomes a part of `cluster`."""
        return self.kind == "merge"

    @property
    def divides(self) -> bool:
        """Whether `peers` stay in `source`, which is another group than `cluster`."""
        return self.kind in ("split", "apart")

    @property
    def is_about_lock(self) -> bool:
        return self.kind in ("lock", "unlock")

    @property
    def is_verdict(self) -> bool:
        """It says that groups are right as they are: one stays whole, or two stay apart."""
        return self.kind in ("whole", "apart")

    @property
    def cluster_of_peers(self) -> int:
        return self.source if self.divides else self.cluster


Given = Answer | Assignment | Fix  # all that a person can say about rows, and retract


@dataclass(frozen=True)
class Settings:
    """What the user chose. `overrides` replaces a method's own weights and step limits."""

    method: Method = "guided"
    clusters: int | None = None
    seed: int = 0
    device: str = "auto"
    overrides: Mapping[str, float] = field(default_factory=dict)
    wording: str = field(default="", repr=False)  # a digest of the codebook, as the model reads it


@dataclass(frozen=True)
class Clustering:
    """What one refinement learned."""

    method: Method
    labels: Ints  # cluster ids, matched to those of the version before
    confidence: Floats
    embedding: Floats
    network: Arrays  # all that `predict` needs
    regions: Arrays  # all that choosing a question needs
    error_rate: float | None  # the estimated share of wrong answers
    notice: str | None = None  # of how it ran. It is shown, and not saved.
    learned_from_labels: bool = False  # the true labels shaped it, or one that it went on from
    grouping: Arrays | None = None  # what the next refinement goes on from, beyond the labels

    @property
    def membership(self) -> Floats:
        """Each row's share in its own cluster: its confidence, before distance lowers that."""
        return (self.grouping or {}).get("membership", self.confidence)


@dataclass(frozen=True)
class Question:
    """A pair worth asking about. Roughly `rows` rows depend on the answer."""

    a: int
    b: int
    rows: int
    reason: str


@dataclass(frozen=True)
class GroupQuestion:
    """A row whose group is worth knowing."""

    row: int
    offered: list[int]  # up to five ids of the current version's clusters, the likeliest first
    reason: str


@dataclass(frozen=True)
class Map:
    coordinates: Floats  # (rows, 2)
    landmarks: Ints  # the rows that UMAP laid out; the others were placed among them
    # Pairs of a cluster's id and its marker's number. Empty until they are chosen.
    markers: Ints = field(default_factory=lambda: np.zeros((0, 2), int))
    # One value: whether it was drawn without UMAP, which was not compiled yet.
    is_stand_in: Bools = field(default_factory=lambda: np.zeros(1, bool))
