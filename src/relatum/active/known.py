"""What is known of one sentence: its standing answers as a partly judged document."""

from collections.abc import Sequence
from dataclasses import replace

from relatum.active.questions import Answer, PairQuestion, SentenceQuestion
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


def corrected(found: Sequence[Entity], known: Document | None) -> tuple[Entity, ...]:
    """The entities in text order, less those that answers ruled out, plus those that they added."""
    known = known or Document("")
    listed = {mention_of(entity): entity for entity in known.entities or []}

    def is_ruled_out(entity: Entity) -> bool:
        return any(
            on_offer(entity.label, judged.entity_types)
            and (judged.spans == entity.spans if isinstance(judged, JudgedMention) else _holds(judged, entity))
            for judged in known.judgements()
            if not isinstance(judged, JudgedPair)
        )

    kept = listed | {mention_of(e): e for e in found if mention_of(e) in listed or not is_ruled_out(e)}
    return tuple(sorted(kept.values(), key=lambda entity: (entity.start, -entity.end, entity.label)))


def _holds(stretch: JudgedStretch, entity: Entity) -> bool:
    return stretch.span[0] <= entity.start and entity.end <= stretch.span[1]


def in_context(known: Document, entities: Sequence[Entity]) -> Document:
    """What is known, with the sentence's other entities beside it: a pair is read in their light."""
    places = {mention_of(entity): number for number, entity in enumerate(entities)}
    moved = [places[mention_of(entity)] for entity in known.entities or []]
    return replace(
        known,
        entities=list(entities),
        relations=[replace(r, head=moved[r.head], tail=moved[r.tail]) for r in known.relations or []],
        judged=[
            replace(j, head=moved[j.head], tail=moved[j.tail]) if isinstance(j, JudgedPair) else j
            for j in known.judgements()
        ],
    )
