"""Laying what people judged over earlier labels, or over a model's prediction."""

from collections.abc import Callable
from dataclasses import replace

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
    Types,
    on_offer,
    shifted,
)
from relatum.schema import Schema


def overlay(below: Document, above: Document) -> Document:
    """Both documents' labels on their one text. Wherever `above` was judged, it has the last word."""
    upper, lower = above.entities or [], below.entities or []
    stretches = [j for j in above.judgements() if isinstance(j, JudgedStretch)]
    mentions = [j for j in above.judgements() if isinstance(j, JudgedMention)]
    pairs = [j for j in above.judgements() if isinstance(j, JudgedPair)]
    position = {(entity.label, entity.spans): index for index, entity in enumerate(upper)}
    entities = list(upper)
    # A later model may cut or type a name differently, which must not let it escape a verdict.
    found = {(entity.label, entity.spans) for entity in lower}
    missed = [index for key, index in position.items() if key not in found]
    for entity in lower if missed else ():
        if entity.score is not None and (alike := [index for index in missed if _alike(entity, upper[index])]):
            position.setdefault((entity.label, entity.spans), alike[0])

    def place(entity: Entity) -> int | None:
        if (entity.label, entity.spans) in position:
            return position[entity.label, entity.spans]
        if any(_inside(entity, j.span) and on_offer(entity.label, j.entity_types) for j in stretches):
            return None
        if any(entity.spans == j.spans and on_offer(entity.label, j.entity_types) for j in mentions):
            return None
        entities.append(entity)
        return len(entities) - 1

    places = [place(entity) for entity in lower]
    verdicts: dict[tuple[Spans, Spans], list[Types]] = {}
    for pair in pairs:
        verdicts.setdefault((upper[pair.head].spans, upper[pair.tail].spans), []).append(pair.relation_types)
    listed = {(r.label, upper[r.head].spans, upper[r.tail].spans) for r in above.relations or []}

    def is_judged(relation: Relation) -> bool:
        ends = places[relation.head], places[relation.tail]
        if ends[0] is None or ends[1] is None or (ends[0] == ends[1] and relation.head != relation.tail):
            return True
        head, tail = entities[ends[0]], entities[ends[1]]
        offers = [j.relation_types for j in stretches if _inside(head, j.span) and _inside(tail, j.span)]
        orders = [(head.spans, tail.spans), (tail.spans, head.spans)][: 1 + relation.symmetric]
        offers += [offer for order in orders for offer in verdicts.get(order, [])]
        is_listed = any((relation.label, *order) in listed for order in orders)
        return is_listed or any(on_offer(relation.label, offer) for offer in offers)

    kept = replace(below, relations=[r for r in below.relations or [] if not is_judged(r)])
    relations, judged = _renumbered(kept, places.__getitem__)
    return _in_text_order(
        replace(
            below,
            entities=entities,
            relations=[*relations, *(above.relations or [])],
            judged=list(dict.fromkeys([*judged, *above.judgements()])),
        )
    )


def moved(sentence: Document, shift: int, document: Document) -> Document:
    """A sentence's labels at their place in its document."""

    def move(judgement: Judgement) -> Judgement:
        if isinstance(judgement, JudgedStretch):
            return replace(judgement, span=shifted((judgement.span,), shift)[0])
        if isinstance(judgement, JudgedMention):
            return replace(judgement, spans=shifted(judgement.spans, shift))
        return judgement

    entities = [replace(entity, spans=shifted(entity.spans, shift)) for entity in sentence.entities or []]
    judged = [move(judgement) for judgement in sentence.judgements()]
    return replace(document, entities=entities, relations=sentence.relations or [], judged=judged)


def within_schema(document: Document, schema: Schema) -> Document:
    """The document without the types that the schema lacks."""
    entity_names, relation_names = set(schema.entity_names), set(schema.relation_names)
    entities = document.entities or []
    kept = [index for index, entity in enumerate(entities) if entity.label in entity_names]
    relations, judged = [r for r in document.relations or [] if r.label in relation_names], document.judged or []
    if len(kept) < len(entities):
        places = {old: new for new, old in enumerate(kept)}
        relations, judged = _renumbered(replace(document, relations=relations), places.get)
    judged = [with_offer(judgement, schema) for judgement in judged]
    return replace(document, entities=[entities[index] for index in kept], relations=relations, judged=judged)


def with_offer(judgement: Judgement, schema: Schema) -> Judgement:
    """The judgement with its types on offer spelled out, as those of the schema that it covers."""
    if not isinstance(judgement, JudgedPair):
        offered = judgement.entity_types
        judgement = replace(judgement, entity_types=tuple(n for n in schema.entity_names if on_offer(n, offered)))
    if not isinstance(judgement, JudgedMention):
        offered = judgement.relation_types
        judgement = replace(judgement, relation_types=tuple(n for n in schema.relation_names if on_offer(n, offered)))
    return judgement


def _inside(entity: Entity, span: Span) -> bool:
    return span[0] <= entity.start and entity.end <= span[1]


def _alike(one: Entity, other: Entity) -> bool:
    return one.spans == other.spans or (one.label == other.label and one.start < other.end and other.start < one.end)


def _in_text_order(document: Document) -> Document:
    entities = document.entities or []
    order = sorted(range(len(entities)), key=lambda index: entities[index].spans)
    relations, judged = _renumbered(document, {old: new for new, old in enumerate(order)}.get)
    return replace(document, entities=[entities[index] for index in order], relations=relations, judged=judged)


def _renumbered(document: Document, place: Callable[[int], int | None]) -> tuple[list[Relation], list[Judgement]]:
    """The relations and judgements once the entities have moved. Those that lose an end are left out."""
    relations: list[Relation] = []
    judged: list[Judgement] = [j for j in document.judged or [] if not isinstance(j, JudgedPair)]
    for item in [*(document.relations or []), *(document.judged or [])]:
        if isinstance(item, Relation | JudgedPair):
            head, tail = place(item.head), place(item.tail)
            if head is None or tail is None:
                continue
            if isinstance(item, Relation):
                relations.append(replace(item, head=head, tail=tail))
            else:
                judged.append(replace(item, head=head, tail=tail))
    return relations, judged
