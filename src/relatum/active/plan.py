"""What a refit leaves behind: everything needed to hand out questions without computing anything more."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from relatum.active.entries import Entry
from relatum.active.questions import Draw, PairQuestion, Question, SentenceQuestion, Statement
from relatum.active.ranking import PoolPairs
from relatum.models.quick.pairs import Links

LIKELY = 0.6  # a pair that looks surer than this is audited no more often
NO_GUESS = 0.05  # below this, a probability says less than the likeness to a relation's description


@dataclass
class Plan:
    links: Links
    pairs: PoolPairs
    scores: np.ndarray
    pair_order: np.ndarray
    sentence_order: list[int]
    sentence_share: float  # of the questions
    worth: np.ndarray  # of keeping each entry in the pool
    is_open: np.ndarray  # of each entry if sentences are asked, else of each pair: audits are of that kind

    def __post_init__(self) -> None:
        self._pairs: Iterator[Question] = map(self._pair, self.pair_order)
        self._sentences: Iterator[Question] = map(self._sentence, self.sentence_order)
        is_audited = np.array([entry.is_for_audits for entry in self.pairs.entries], bool)
        if self.sentence_share:
            self._audited = np.flatnonzero(is_audited)
            self._weights = np.ones(len(self._audited))
        else:
            self._audited = np.flatnonzero(is_audited[self.pairs.owners])
            related = self.scores[self._audited, : self.links.count].sum(1).clip(0, LIKELY).astype(float)
            # Half the chances go by the look of a relation, for precision, and half evenly, for recall.
            evenly = self.pairs.weights[self._audited]
            self._weights = related + evenly * max(related.sum() / max(evenly.sum(), 1), 0.01)
        self._weights *= self.is_open[self._audited]

    def next_question(self, is_open: Callable[[Question], bool], rng: np.random.Generator) -> Question | None:
        queues = [self._pairs, self._sentences]
        if rng.random() < self.sentence_share:
            queues.reverse()
        return next((question for queue in queues for question in queue if is_open(question)), None)

    def next_audit(self, is_open: Callable[[Question], bool], rng: np.random.Generator) -> Question | None:
        """Draw among the pairs or sentences that are kept for audits, and show no suggestion."""
        while self._weights.any():
            chances = self._weights / self._weights.sum()
            drawn = rng.choice(len(chances), p=chances)
            self._weights[drawn] = 0
            position, draw = self._audited[drawn], Draw(float(chances[drawn]), len(chances))
            question = self._sentence(position) if self.sentence_share else self._pair(position)
            if is_open(question):
                return replace(without_suggestions(question, self.links), audit=draw)
        return None

    def _pair(self, position: int) -> PairQuestion:
        owner = self.pairs.owners[position]
        row = position - self.pairs.starts[owner]
        return pair_question(self.pairs.entries[owner], row, self.scores[position], self.links)

    def _sentence(self, owner: int) -> SentenceQuestion:
        scores = self.scores[self.pairs.starts[owner] : self.pairs.starts[owner + 1]]
        return sentence_question(self.pairs.entries[owner], scores, self.links)


def pair_question(entry: Entry, row: int, scores: np.ndarray, links: Links) -> PairQuestion:
    """The pair, turned so that its likeliest statement runs from the head to the tail."""
    (probabilities,) = links.probabilities(scores[None], entry.allowed[row, None])
    likeness = np.tile(entry.likeness[row], 2)  # decides between relations that have no example yet
    guesses = probabilities * (probabilities >= NO_GUESS)
    ranked = sorted(np.flatnonzero(entry.allowed[row]), key=lambda n: (-guesses[n], -likeness[n], -probabilities[n]))
    backward, relations = np.divmod(ranked, len(links.names))
    head, tail = (entry.entities[end] for end in entry.ends[row, :: -1 if backward[0] else 1])
    statements = (
        Statement(
            links.names[relation],
            bool(way != backward[0] and not links.symmetric[relation]),
            score=round(float(score), 3),
        )
        for way, relation, score in zip(backward, relations, probabilities[ranked], strict=True)
    )
    return PairQuestion(entry.sentence, head, tail, tuple(links.names), tuple(statements))


def sentence_question(entry: Entry, scores: np.ndarray, links: Links) -> SentenceQuestion:
    relations = links.relations(entry.ends, links.probabilities(scores, entry.allowed), scores)
    kinds = tuple(links.schema.entity_names)
    return SentenceQuestion(entry.sentence, kinds, tuple(links.names), entry.entities, tuple(relations))


def without_suggestions(question: Question, links: Links) -> Question:
    """The question in text order and the schema's order, with nothing of what the model thinks."""
    if isinstance(question, SentenceQuestion):
        return replace(question, entities=(), relations=())
    head, tail = sorted([question.head, question.tail], key=lambda entity: (entity.start, -entity.end))
    statements = [
        Statement(kind.name, reverse)
        for kind in links.schema.relations
        for reverse, ends in ((False, (head.label, tail.label)), (True, (tail.label, head.label)))
        if kind.allows(*ends) and not (reverse and kind.symmetric)
    ]
    return replace(question, head=head, tail=tail, relation_types=tuple(links.names), statements=tuple(statements))
