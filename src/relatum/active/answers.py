"""From a log of answers to what is known: who is believed, and the partly judged documents that follow."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

from relatum.active.questions import Answer, PairQuestion, QuestionKey, SentenceQuestion
from relatum.document import (
    Document,
    Entity,
    JudgedMention,
    JudgedPair,
    JudgedStretch,
    Judgement,
    Relation,
    Spans,
    Types,
    on_offer,
)
from relatum.schema import Schema

Mention = tuple[Spans, str]
Link = tuple[Mention, str, Mention]


def standing(answers: Iterable[Answer]) -> list[Answer]:
    """One answer for each question, oldest first: the majority's, or the latest in a tie. Skips are left out."""
    answers = list(answers)
    chosen = {_believed(votes).id for votes in _votes(answers).values()}
    return [answer for answer in answers if answer.id in chosen]


def disagreements(answers: Iterable[Answer]) -> list[list[Answer]]:
    """For each question that annotators answered differently and nobody settled, their answers."""
    return [votes for votes in _votes(answers).values() if len(set(map(_claims, votes))) > 1]


def agreement(answers: Iterable[Answer]) -> dict[tuple[str, str], tuple[float, int]]:
    """For two annotators, the F1 of one against the other, and the number of questions that they share."""
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for votes in _votes(answer for answer in answers if not answer.settles).values():
        for one, other in combinations(sorted(votes, key=lambda answer: answer.annotator), 2):
            ours, theirs = _claims(one), _claims(other)
            counts[one.annotator, other.annotator].update(both=len(ours & theirs), all=len(ours) + len(theirs), asked=1)
    return {names: (2 * n["both"] / n["all"] if n["all"] else 1.0, n["asked"]) for names, n in counts.items()}


def by_sentence(answers: Iterable[Answer]) -> dict[str, list[Answer]]:
    groups = defaultdict(list)
    for answer in answers:
        groups[answer.question.sentence.key].append(answer)
    return groups


def to_documents(answers: Iterable[Answer]) -> list[Document]:
    """A document for each answered sentence, with the sentence's key as its id."""
    return [to_document(group) for group in by_sentence(standing(answers)).values()]


def to_document(answers: Sequence[Answer], schema: Schema | None = None) -> Document:
    """What the standing answers about one sentence say, of the schema's types. In a conflict the later is believed."""
    known = _Known()
    for answer in answers:
        if isinstance(answer.question, PairQuestion):
            known.take_pair(answer.question, answer)
        else:
            known.take_sentence(answer.question, answer)
    if schema:
        known.mentions = {mention for mention in known.mentions if mention[1] in schema.entity_names}
        known.links = {link: found for link, found in known.links.items() if link[1] in schema.relation_names}
    sentence = answers[0].question.sentence
    return known.document(sentence.text, sentence.key)


class _Known:
    def __init__(self) -> None:
        self.mentions: set[Mention] = set()
        self.wrong: set[Mention] = set()
        self.links: dict[Link, Relation] = {}
        self.pairs: dict[tuple[Mention, Mention], tuple[str, ...]] = {}
        self.stretches: list[JudgedStretch] = []

    def take_pair(self, question: PairQuestion, answer: Answer) -> None:
        if answer.wrong_entities:
            self.wrong.update(map(mention_of, answer.wrong_entities))
            self.mentions -= self.wrong
            return
        head, tail = mention_of(question.head), mention_of(question.tail)
        self.mentions |= {head, tail}
        self.wrong -= {head, tail}
        for ends in (head, tail), (tail, head):
            self.pairs[ends] = question.relation_types
            for label in question.relation_types:
                self.links.pop((ends[0], label, ends[1]), None)
        for said in answer.statements:
            link = (tail, said.label, head) if said.reverse else (head, said.label, tail)
            self.links[link] = Relation(said.label, 0, 0, status=said.status)

    def take_sentence(self, question: SentenceQuestion, answer: Answer) -> None:
        if answer.complete:
            self.stretches.append(
                JudgedStretch((0, len(question.sentence.text)), question.entity_types, question.relation_types)
            )
            self._forget(question.entity_types, question.relation_types)
        listed = [mention_of(entity) for entity in answer.entities]
        self.mentions.update(listed)
        self.wrong -= self.mentions
        for relation in answer.relations:
            self.links[listed[relation.head], relation.label, listed[relation.tail]] = relation

    def _forget(self, entity_types: Types, relation_types: Types) -> None:
        self.mentions = {mention for mention in self.mentions if not on_offer(mention[1], entity_types)}
        self.links = {link: found for link, found in self.links.items() if not on_offer(link[1], relation_types)}

    def document(self, text: str, key: str) -> Document:
        place = {mention: number for number, mention in enumerate(sorted(self.mentions))}
        relations = [
            replace(relation, head=place[head], tail=place[tail], score=None)
            for (head, _, tail), relation in self.links.items()
            if head in place and tail in place
        ]
        judged: list[Judgement] = [*self.stretches]
        judged += [JudgedMention(spans, (label,)) for spans, label in sorted(self.wrong)]
        judged += [JudgedPair(place[h], place[t], types) for (h, t), types in self.pairs.items() if {h, t} <= {*place}]
        return Document(text, key, {}, [Entity(label, spans) for spans, label in place], relations, judged)


def mention_of(entity: Entity) -> Mention:
    return entity.spans, entity.label


def _votes(answers: Iterable[Answer]) -> dict[QuestionKey, list[Answer]]:
    """Each annotator's last word on each question, oldest first."""
    latest: dict[QuestionKey, dict[str, Answer]] = defaultdict(dict)
    for answer in answers:
        if not answer.skipped:
            votes = latest[answer.question.key]
            if answer.settles:
                votes.clear()
            votes.pop(answer.annotator, None)
            votes[answer.annotator] = answer
    return {key: list(votes.values()) for key, votes in latest.items()}


def _believed(votes: list[Answer]) -> Answer:
    if len(votes) == 1:
        return votes[0]
    support = Counter(map(_claims, votes))
    return max(reversed(votes), key=lambda answer: support[_claims(answer)])


def _claims(answer: Answer) -> frozenset[tuple]:
    """What an answer asserts, in a form that two answers to one question can be compared by."""
    document = to_document([answer])
    ends = [mention_of(entity) for entity in document.entities or []]
    links = [(ends[r.head], r.label, ends[r.tail], r.status) for r in document.relations or []]
    mentions = ends if isinstance(answer.question, SentenceQuestion) else map(mention_of, answer.wrong_entities)
    return frozenset([*links, *mentions])
