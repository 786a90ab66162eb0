"""Deals questions to people who work at once, so that no two hold the same by chance."""

import heapq
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

from ..records import Answer, Assignment, GroupQuestion, Question, RowPair, pair_of

# "checks" are the rows most likely to be wrong, and "batch" are those of the latest batch.
Ask = Literal["both", "pairs", "rows", "checks", "batch"]
AnyQuestion = Question | GroupQuestion
Subject = RowPair | int  # what a question is about
Subjects = Collection[Subject]
# Takes the subjects to leave out, those in someone's hand, and who is asked. It gives questions,
# the best first, each after the share of the rows that its answer is expected to put right.
Rank = Callable[[Subjects, Subjects, str | None], Iterator[tuple[float, AnyQuestion]]]

_ALONE_AHEAD: dict[Ask, int] = {"pairs": 12, "rows": 6, "both": 6, "checks": 6, "batch": 6}
_HAND = 3  # few, since a question ages with everyone's answers
_PRESENT_SECONDS = 90.0  # a hidden tab may poll only once a minute
_POOL_SECONDS = 2.0
_RECENT_ANSWERS = 100
_EFFORTS = {Question: 1.0, GroupQuestion: 1.5}  # a row's group is often not the first one offered

SECOND_OPINION = "A second opinion, which shows how well the team agrees."


class _Said(NamedTuple):
    id: int
    by: str | None
    subject: Subject
    is_decided: bool


@dataclass(frozen=True)
class QuestionSource:
    """A project at one moment, as far as dealing needs to know it."""

    answers: Sequence[Answer]
    assignments: Sequence[Assignment]
    overlap: float  # the share of each person's questions that are second opinions
    ranks: Mapping[Ask, Sequence[Rank]]
    offered: Callable[[int], list[int] | None]  # for a row. None if no answer can move it.

    def said(self, ask: Ask) -> list[_Said]:
        """Oldest first. Only a person's assignment of one row counts as an answer to a question."""
        if ask == "both":
            return sorted([*self._pairs_said, *self._rows_said])
        return self._pairs_said if ask == "pairs" else self._rows_said

    def ranked(
        self, ask: Ask, taken: Subjects, in_hand: Subjects, person: str | None
    ) -> Iterator[AnyQuestion]:
        """By what each is expected to gain for its effort."""

        def loss(ranked: tuple[float, AnyQuestion]) -> float:
            return -ranked[0] / _EFFORTS[type(ranked[1])]

        asked = (rank(taken, in_hand, person) for rank in self.ranks[ask])
        for _, question in heapq.merge(*asked, key=loss):
            yield question

    def second_opinions(self, ask: Ask, person: str | None) -> Iterator[AnyQuestion]:
        """What one other named person has decided, the newest first."""
        if person is None or ask == "batch":
            return
        authors: dict[Subject, set[str | None]] = defaultdict(set)
        for each in (said := self.said(ask)):
            authors[each.subject].add(each.by)
        for _, by, subject, is_decided in reversed(said):
            is_others = by is not None and by != person
            if is_others and is_decided and len(authors.pop(subject, ())) == 1:
                if not isinstance(subject, int):
                    yield Question(*subject, 2, SECOND_OPINION)
                elif offered := self.offered(subject):
                    yield GroupQuestion(subject, offered, SECOND_OPINION)

    @cached_property
    def _pairs_said(self) -> list[_Said]:
        return [_Said(e.id, e.by, pair_of(e), e.kind != "unsure") for e in self.answers]

    @cached_property
    def _rows_said(self) -> list[_Said]:
        single = (
            each for each in self.assignments if len(each.rows) == 1 and each.source == "person"
        )
        return [_Said(e.id, e.by, int(e.rows[0]), e.is_decided) for e in single]


def questions_for(
    person: str | None, count: int, source: QuestionSource, ask: Ask
) -> list[AnyQuestion]:
    """The best that they have not answered, with the due share of second opinions."""
    own = [each.subject for each in source.said(ask) if each.by == person]
    fresh, repeats = source.ranked(ask, own, (), person), source.second_opinions(ask, person)
    chosen: dict[Subject, AnyQuestion] = {}
    for place in range(count):
        is_due = is_second_opinion_due(len(own) + place, source.overlap)
        if (question := _first_new([repeats, fresh] if is_due else [fresh], chosen)) is None:
            break
        chosen[_subject(question)] = question
    return [*chosen.values()]


class Dealer:
    """Keeps a hand, which is the next few questions, for each person using this process.

    One ranking serves them all, which is also cheaper.
    """

    def __init__(self, source_now: Callable[[], QuestionSource]) -> None:
        self._source_now = source_now
        self._lock = threading.Lock()
        self._seen: dict[str | None, float] = {}
        self._hands: dict[str | None, list[AnyQuestion]] = {}
        self._asks: dict[str | None, Ask] = {}
        self._pools: dict[Ask, tuple[float, Iterator[AnyQuestion]]] = {}

    def greet(self, person: str | None) -> list[str | None]:
        """Everyone who is present, now with this person."""
        now = self._seen[person] = time.monotonic()
        return [each for each, at in [*self._seen.items()] if now - at < _PRESENT_SECONDS]

    def deal(self, person: str | None, ask: Ask = "pairs") -> list[AnyQuestion]:
        with self._lock:
            present = self.greet(person)
            self._hands = {each: self._hands.get(each, []) for each in present}
            if self._asks.get(person) != ask:
                self._hands[person], self._asks[person] = [], ask
            if len(present) > 1:
                return [*self._fill_hand(person, ask)]
            questions = questions_for(person, _ALONE_AHEAD[ask], self._source_now(), ask)
            self._hands[person] = questions[:_HAND]
            return questions

    def _fill_hand(self, person: str | None, ask: Ask) -> list[AnyQuestion]:
        source = self._source_now()
        own = [each.subject for each in source.said(ask) if each.by == person]
        recent = {(each.by, each.subject) for each in source.said("both")[-_RECENT_ANSWERS:]}
        recent |= {(person, subject) for subject in own}
        for holder, hand in self._hands.items():
            hand[:] = [each for each in hand if (holder, _subject(each)) not in recent]
        hand = self._hands[person]
        while len(hand) < _HAND:
            held = {_subject(each) for others in self._hands.values() for each in others}
            offers = [self._fresh(source, ask, held)]
            if is_second_opinion_due(len(own) + len(hand), source.overlap):
                offers.insert(0, source.second_opinions(ask, person))
            if (question := _first_new(offers, held.union(own))) is None:
                break
            hand.append(question)
        return hand

    def _fresh(self, source: QuestionSource, ask: Ask, held: Subjects) -> Iterator[AnyQuestion]:
        if ask in self._pools and time.monotonic() - self._pools[ask][0] < _POOL_SECONDS:
            yield from self._pools[ask][1]
        taken = {*(each.subject for each in source.said(ask)), *held}
        pool = iter([*islice(source.ranked(ask, taken, held, None), len(self._hands) + _HAND)])
        self._pools[ask] = time.monotonic(), pool
        yield from pool


def is_second_opinion_due(given: int, share: float) -> bool:
    """For a person who has been asked `given` times."""
    return int((given + 1) * share) > int(given * share)


def _subject(question: AnyQuestion) -> Subject:
    return pair_of(question) if isinstance(question, Question) else question.row


def _first_new(offers: list[Iterator[AnyQuestion]], taken: Subjects) -> AnyQuestion | None:
    return next((each for offer in offers for each in offer if _subject(each) not in taken), None)
