"""Plain values that pass between the layers. Pickled estimators name `Clustering` here."""

import zlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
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
    "group", "move", "new", "aside", "back", "merge", "split", "lock", "unlock", "assign", "unsure"
]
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
class Answers:
    """Standing answers, oldest first, one array entry each."""

    ids: Ints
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

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, which: Bools | Ints | slice) -> Self:
        return type(self)(*(values[which] for values in vars(self).values()))

    def __add__(self, later: Self) -> Self:
        return type(self)(*map(np.append, vars(self).values(), vars(later).values()))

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


def _no_rows() -> Ints:
    return np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Fix:
    """One action on rows: it puts them in a group, sets them aside, or locks them.

    The answers to "which group?" are stored in the same way: "assign", and "unsure".
    """

    kind: FixKind
    rows: Ints  # those selected; or the cluster merged away, the part split off, the one locked
    cluster: int  # the id that the rows are to have
    size: int  # how many rows the project had
    change: int = 0  # to the number of clusters
    # Rows that were not selected, but that it speaks for: the rest of a merged or split cluster,
    # those that follow a selection, or the last few of a cluster that is set aside.
    peers: Ints = field(default_factory=_no_rows)
    source: int = ASIDE  # the id of the cluster that was merged away, or split
    strays: Ints = field(default_factory=_no_rows)  # selected, but left out
    overruled: Ints = field(default_factory=_no_rows)  # ids of earlier answers that it defies
    id: int = 0
    by: str | None = None
    at: float = 0.0
    name: str = ""  # of an assignment's group, if it had one

    @property
    def is_assignment(self) -> bool:
        return self.kind in ("assign", "unsure")


@dataclass(frozen=True)
class Work:
    """What stood after the event `last_event`."""

    answers: Answers = field(default_factory=lambda: Answers.of([]))
    actions: Sequence[Fix] = ()  # the fixes and the assignments, oldest first
    last_event: int = 0


@dataclass(frozen=True)
class Continuation:
    """How a refinement relates to the version that it goes on from. By default it starts afresh."""

    taken_in: Work = field(default_factory=Work)  # by that version
    is_redraw: bool = True  # the method, the number of clusters or the columns have changed
    has_network: bool = True  # it is no draft, and was trained on the present features
    is_same_training: bool = False  # so its network has learned the answers that it took in
    named: Collection[int] = ()  # the ids that the user has renamed
    unused_id: int = 0
    blank: Bools | None = None  # the rows that have nothing to learn from


@dataclass(frozen=True)
class Settings:
    """What the user chose. `overrides` replaces a method's own weights and step limits."""

    method: Method = "guided"
    clusters: int | None = None
    seed: int = 0
    device: str = "auto"
    overrides: Mapping[str, float] = field(default_factory=dict)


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
