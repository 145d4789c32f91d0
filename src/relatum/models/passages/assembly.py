"""Putting the findings of a document's passages together, each entity and relation once."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from relatum.document import Document, Entity, Relation


@dataclass(frozen=True, slots=True)
class Findings:
    """What one passage found, in the document's offsets. It keeps only the relations that it owns."""

    entities: list[Entity] = field(default_factory=list)
    owned: list[bool] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)  # their ends index `entities`


def assemble(document: Document, passages: Iterable[Findings]) -> Document:
    """The document with what its passages found, in text order."""
    entities: list[Entity] = []
    links: list[tuple[Relation, Entity, Entity]] = []
    earlier: list[Entity] = []
    for findings in passages:
        # An entity may reach from one passage's core into the next. If the next saw other edges there, it gives way.
        start = min((entity.start for entity in findings.entities), default=0)
        seen = {entity.spans for entity in findings.entities}
        unseen = [entity for entity in earlier if entity.end > start and entity.spans not in seen]
        earlier = [
            entity
            for entity, owned in zip(findings.entities, findings.owned, strict=True)
            if owned and not any(entity.start < other.end and other.start < entity.end for other in unseen)
        ]
        entities += earlier
        links += [(r, findings.entities[r.head], findings.entities[r.tail]) for r in findings.relations]
    entities.sort(key=lambda entity: (entity.start, -entity.end, entity.label))
    place = {(entity.spans, entity.label): number for number, entity in enumerate(entities)}
    relations = [
        replace(relation, head=place[head.spans, head.label], tail=place[tail.spans, tail.label])
        for relation, head, tail in links
        if (head.spans, head.label) in place and (tail.spans, tail.label) in place
    ]
    return with_results(document, entities, relations)


def with_results(document: Document, entities: list[Entity], relations: list[Relation]) -> Document:
    relations = sorted(relations, key=lambda relation: (relation.head, relation.tail, relation.label))
    return Document(document.text, document.id, document.meta, entities, relations)
