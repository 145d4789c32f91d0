"""Answers and labels as they are stored: by document, offsets into it, and type ids.

These are the project format. Later versions may add a field with a default, and must change no other.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from relatum.active.questions import Answer, Draw, PairQuestion, Question, Sentence, SentenceQuestion, Statement
from relatum.document import (
    Document,
    Entity,
    JudgedMention,
    JudgedPair,
    JudgedStretch,
    Judgement,
    Relation,
    Span,
    Spans,
    shifted,
    surface,
)
from relatum.project.documents import parse_key, passage_key
from relatum.project.type_ids import Types

Status = Literal["asserted", "former", "denied", "planned", "alleged"]
Number = Annotated[int, Field(ge=0, lt=1 << 62)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Mention(Record):
    type: str
    spans: Spans = Field(min_length=1)
    score: float | None = None

    @classmethod
    def of(cls, entity: Entity, types: Types, shift: int = 0) -> Self:
        return cls(type=types.id("entities", entity.label), spans=shifted(entity.spans, shift), score=entity.score)

    def entity(self, types: Types, shift: int = 0, text: str = "") -> Entity:
        spans = shifted(self.spans, shift) if shift else self.spans
        return Entity(types.name("entities", self.type), spans, self.score, text and surface(text, spans))


class Link(Record):
    type: str
    head: Mention
    tail: Mention
    status: Status = "asserted"
    score: float | None = None


class Checked(Record):
    """A stretch, one mention's spans or an ordered pair that was judged, with the types then on offer."""

    stretch: Span | None = None
    spans: Spans | None = None
    pair: tuple[Mention, Mention] | None = None
    entity_types: tuple[str, ...] = ()
    relation_types: tuple[str, ...] = ()


class Labels(Record):
    """What is known, or predicted, about one document."""

    entities: tuple[Mention, ...] = ()
    relations: tuple[Link, ...] = ()
    judged: tuple[Checked, ...] = ()


class Audit(Record):
    chance: float = Field(gt=0)
    population: Number


class Asked(Record):
    """A question: about a pair if there is one, or else about the whole sentence."""

    document: Number
    sentence: tuple[Number, Number]
    pair: tuple[Mention, Mention] | None = None
    entity_types: tuple[str, ...] = ()
    relation_types: tuple[str, ...] = ()
    audit: Audit | None = None
    searched: bool = False


class Reply(Record):
    """One answer. Its token is made by whoever sends it, so that sending it twice stores it once."""

    token: str = Field(min_length=1, max_length=100)
    asked: Asked
    entities: tuple[Mention, ...] = Field(default=(), max_length=2000)
    relations: tuple[Link, ...] = Field(default=(), max_length=5000)
    wrong: tuple[Mention, ...] = Field(default=(), max_length=2)
    complete: bool = True
    skipped: bool = False
    settles: bool = False

    @model_validator(mode="after")
    def _fits_its_question(self) -> Self:
        mentions = self.asked.pair or self.entities
        start, end = self.asked.sentence
        for mention in mentions:
            edges = [edge for span in mention.spans for edge in span]
            if edges != sorted(edges) or edges[0] < start or edges[-1] > end or any(a == b for a, b in mention.spans):
                raise ValueError(f"the spans {mention.spans} must be in order, inside the sentence {start}-{end}")
        known = {(mention.type, mention.spans) for mention in mentions}
        for mention in (*self.wrong, *(end for link in self.relations for end in (link.head, link.tail))):
            if (mention.type, mention.spans) not in known:
                raise ValueError(f"the mention at {mention.spans} is not one of the answer's entities")
        return self


def to_labels(document: Document, types: Types, shift: int = 0) -> Labels:
    """The document's entities, relations and `judged`, in which the types on offer must be spelled out."""
    mentions = [Mention.of(entity, types, shift) for entity in document.entities or []]
    links = [
        Link(type=types.id("relations", r.label), head=mentions[r.head], tail=mentions[r.tail], **_details(r))
        for r in document.relations or []
    ]
    judged = [_checked(judgement, mentions, types) for judgement in document.judged or []]
    return Labels(entities=tuple(mentions), relations=tuple(links), judged=tuple(judged))


def from_labels(labels: Labels, document: Document, types: Types, shift: int = 0) -> Document:
    position = {(mention.type, mention.spans): index for index, mention in enumerate(labels.entities)}
    symmetric = {kind.name for kind in types.schema.relations if kind.symmetric}

    def ends(*pair: Mention) -> tuple[int, int]:
        return position[pair[0].type, pair[0].spans], position[pair[1].type, pair[1].spans]

    def relation(link: Link) -> Relation:
        label = types.name("relations", link.type)
        return Relation(label, *ends(link.head, link.tail), link.score, link.status, label in symmetric)

    def judgement(checked: Checked) -> Judgement:
        entity_types = _names(types, "entities", checked.entity_types)
        relation_types = _names(types, "relations", checked.relation_types)
        if checked.pair:
            return JudgedPair(*ends(*checked.pair), relation_types)
        if checked.stretch:
            return JudgedStretch(checked.stretch, entity_types, relation_types)
        return JudgedMention(checked.spans or (), entity_types)

    return replace(
        document,
        entities=[mention.entity(types, shift, document.text) for mention in labels.entities],
        relations=[relation(link) for link in labels.relations],
        judged=[judgement(checked) for checked in labels.judged],
    )


def to_asked(question: Question, types: Types) -> Asked:
    document, span = parse_key(question.sentence.key)
    pair, entity_types = None, []
    if isinstance(question, PairQuestion):
        head, tail = (Mention.of(replace(end, score=None), types, span[0]) for end in (question.head, question.tail))
        pair = (head, tail)
    else:
        entity_types = [types.id("entities", name) for name in question.entity_types]
    return Asked(
        document=document,
        sentence=span,
        pair=pair,
        entity_types=tuple(entity_types),
        relation_types=tuple(types.id("relations", name) for name in question.relation_types),
        audit=Audit(chance=question.audit.chance, population=question.audit.population) if question.audit else None,
        searched=question.sentence.searched,
    )


def to_question(asked: Asked, text: str, types: Types) -> Question:
    """The question as the loop knows it, given its sentence's text. It has no suggestions."""
    sentence = Sentence(passage_key(asked.document, asked.sentence), text, searched=asked.searched)
    relation_types = _names(types, "relations", asked.relation_types)
    audit = Draw(asked.audit.chance, asked.audit.population) if asked.audit else None
    if not asked.pair:
        return SentenceQuestion(sentence, _names(types, "entities", asked.entity_types), relation_types, audit=audit)
    head, tail = (mention.entity(types, -asked.sentence[0], text) for mention in asked.pair)
    return PairQuestion(sentence, head, tail, relation_types, audit=audit)


def to_answer(reply: Reply, annotator: str, text: str, types: Types) -> Answer:
    question, shift = to_question(reply.asked, text, types), -reply.asked.sentence[0]
    answer = Answer(reply.token, question, annotator, reply.skipped, reply.settles, complete=reply.complete)
    if not reply.asked.pair:
        labels = Labels(entities=reply.entities, relations=reply.relations)
        sentence = from_labels(labels, Document(text), types, shift)
        entities = tuple(replace(entity, score=None) for entity in sentence.entities or ())
        return replace(
            answer, entities=entities, relations=tuple(replace(r, score=None) for r in sentence.relations or ())
        )
    head = reply.asked.pair[0]
    statements = [
        Statement(types.name("relations", link.type), (link.head.type, link.head.spans) != (head.type, head.spans))
        for link in reply.relations
    ]
    return replace(
        answer,
        statements=tuple(replace(s, status=link.status) for s, link in zip(statements, reply.relations, strict=True)),
        wrong_entities=tuple(mention.entity(types, shift) for mention in reply.wrong),
    )


def _details(relation: Relation) -> dict:
    return {"status": relation.status, "score": relation.score}


def _names(types: Types, section: str, ids: Iterable[str]) -> tuple[str, ...]:
    return tuple(types.name(section, type_id) for type_id in ids)


def _checked(judgement: Judgement, mentions: list[Mention], types: Types) -> Checked:
    entity_types = tuple(types.id("entities", name) for name in getattr(judgement, "entity_types", None) or ())
    relation_types = tuple(types.id("relations", name) for name in getattr(judgement, "relation_types", None) or ())
    if isinstance(judgement, JudgedPair):
        return Checked(pair=(mentions[judgement.head], mentions[judgement.tail]), relation_types=relation_types)
    if isinstance(judgement, JudgedMention):
        return Checked(spans=judgement.spans, entity_types=entity_types)
    return Checked(stretch=judgement.span, entity_types=entity_types, relation_types=relation_types)
