"""Deals questions to people who work at once, so that no two hold the same by chance."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ..data.known_labels import is_column
from ..records import Answer, Fix, GroupQuestion, Question, RowPair, RowPairs, pair_of

_ALONE_AHEAD = 12
_HAND = 3  # few, since a question ages with everyone's answers
_PRESENT_SECONDS = 90.0  # a hidden tab may poll only once a minute
_POOL_SECONDS = 2.0
_RECENT_ANSWERS = 100

_SECOND_OPINION = "A second opinion, which shows how well the team agrees."

# Takes how many are wanted, the pairs to leave out, those in someone's hand, and who is asked.
Rank = Callable[[int, RowPairs, RowPairs, str | None], list[Question]]
RankRows = Callable[[int, Collection[int], str | None], list[GroupQuestion]]
Ask = Literal["both", "pairs", "rows"]


@dataclass(frozen=True)
class QuestionSource:
    """A project at one moment, as far as dealing needs to know it."""

    answers: Sequence[Answer]
    assignments: Sequence[Fix]
    overlap: float  # the share of each person's questions that are second opinions
    rank: Rank
    rank_rows: RankRows


def group_questions_for(
    person: str | None, count: int, source: QuestionSource
) -> list[GroupQuestion]:
    return source.rank_rows(count, (), person)


def questions_for(person: str | None, count: int, source: QuestionSource) -> list[Question]:
    """The best pairs that they have not answered, with the due share of second opinions."""
    own = [pair_of(each) for each in source.answers if each.by == person]
    fresh = source.rank(count, own, (), person)
    repeats, rest = second_opinions(source.answers, person), iter(fresh)
    chosen: dict[RowPair, Question] = {}
    for place in range(len(fresh)):
        is_due = is_second_opinion_due(len(own) + place, source.overlap)
        if question := _first_new([repeats, rest] if is_due else [rest], chosen):
            chosen[pair_of(question)] = question
    return [*chosen.values()]


class Dealer:
    """Keeps a hand, which is the next few questions, for each person using this process.

    One ranking serves them all, which is also cheaper.
    """

    def __init__(self, source_now: Callable[[], QuestionSource]) -> None:
        self._source_now = source_now
        self._lock = threading.Lock()
        self._seen: dict[str | None, float] = {}
        self._hands: dict[str | None, list[Question]] = {}
        self._pool: Iterator[Question] = iter(())
        self._pooled_at = 0.0

    def greet(self, person: str | None) -> list[str | None]:
        """Everyone who is present, now with this person."""
        now = self._seen[person] = time.monotonic()
        return [each for each, at in [*self._seen.items()] if now - at < _PRESENT_SECONDS]

    def deal(self, person: str | None, ask: Ask = "pairs") -> list[Question | GroupQuestion]:
        rows = group_questions_for(person, 6, self._source_now())
        pairs = self._deal(person)
        return {
            "pairs": pairs,
            "rows": rows,
            "both": [each for two in zip(rows, pairs) for each in two],
        }[ask]

    def _deal(self, person: str | None) -> list[Question]:
        with self._lock:
            present = self.greet(person)
            self._hands = {each: self._hands.get(each, []) for each in present}
            if len(present) > 1:
                return [*self._fill_hand(person)]
            questions = questions_for(person, _ALONE_AHEAD, self._source_now())
            self._hands[person] = questions[:_HAND]
            return questions

    def _fill_hand(self, person: str | None) -> list[Question]:
        source = self._source_now()
        own = [pair_of(each) for each in source.answers if each.by == person]
        recent = {(each.by, pair_of(each)) for each in source.answers[-_RECENT_ANSWERS:]}
        recent |= {(person, pair) for pair in own}
        for holder, hand in self._hands.items():
            hand[:] = [each for each in hand if (holder, pair_of(each)) not in recent]
        hand = self._hands[person]
        while len(hand) < _HAND:
            held = {pair_of(each) for others in self._hands.values() for each in others}
            offers = [self._fresh(source, held)]
            if is_second_opinion_due(len(own) + len(hand), source.overlap):
                offers.insert(0, second_opinions(source.answers, person))
            if (question := _first_new(offers, held.union(own))) is None:
                break
            hand.append(question)
        return hand

    def _fresh(self, source: QuestionSource, held: RowPairs) -> Iterator[Question]:
        if time.monotonic() - self._pooled_at < _POOL_SECONDS:
            yield from self._pool
        taken = {*map(pair_of, source.answers), *held}
        self._pool = iter(source.rank(len(self._hands) + _HAND, taken, held, None))
        self._pooled_at = time.monotonic()
        yield from self._pool


def is_second_opinion_due(given: int, share: float) -> bool:
    """For a person who has been asked `given` times."""
    return int((given + 1) * share) > int(given * share)


def second_opinions(answers: Sequence[Answer], person: str | None) -> Iterator[Question]:
    """Pairs that one other named person has decided, the newest first."""
    if person is None:
        return
    authors: dict[tuple[int, int], set[str | None]] = defaultdict(set)
    for answer in answers:
        authors[pair_of(answer)].add(answer.by)
    for answer in reversed(answers):
        is_others = answer.by is not None and answer.by != person and not is_column(answer.by)
        if is_others and answer.kind != "unsure" and len(authors.pop(pair_of(answer), ())) == 1:
            yield Question(*pair_of(answer), 2, _SECOND_OPINION)


def _first_new(offers: list[Iterator[Question]], taken: RowPairs) -> Question | None:
    return next((each for offer in offers for each in offer if pair_of(each) not in taken), None)
