"""Documents in the form that metrics compare: one spelling for each label and for each mention."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from relatum.document import (
    Document,
    JudgedMention,
    JudgedPair,
    JudgedStretch,
    Spans,
    Types,
    joined_spans,
    on_offer,
    trimmed,
)
from relatum.schema import Schema, infer_schema, loose_key, respell
from relatum.scoring.alignment import align


class Coverage:
    """Which predictions a gold document has an opinion on."""

    def __init__(self, gold: Document) -> None:
        spans = [entity.spans for entity in gold.entities or []]
        self.stretches: list[JudgedStretch] = []
        self.mentions: dict[Spans, list[Types]] = defaultdict(list)
        self.pairs: dict[tuple[Spans, Spans], list[Types]] = defaultdict(list)
        for judgement in gold.judgements():
            if isinstance(judgement, JudgedMention):
                self.mentions[joined_spans(gold.text, judgement.spans)].append(judgement.entity_types)
            elif isinstance(judgement, JudgedPair):
                self.pairs[spans[judgement.head], spans[judgement.tail]].append(judgement.relation_types)
            else:
                self.stretches.append(judgement)
        if gold.judged is not None:  # what is listed was judged, even where `judged` does not say so
            for entity in gold.entities or []:
                self.mentions[entity.spans].append((entity.label,))
            for relation in gold.relations or []:
                self.pairs[spans[relation.head], spans[relation.tail]].append((relation.label,))

    def has_entity(self, label: str, spans: Spans) -> bool:
        offers = [stretch.entity_types for stretch in self._around(spans[0][0], spans[-1][1])]
        return any(on_offer(label, types) for types in offers + self.mentions.get(spans, []))

    def has_relation(self, label: str, head: Spans, tail: Spans, either_way: bool = False) -> bool:
        around = self._around(min(head[0][0], tail[0][0]), max(head[-1][1], tail[-1][1]))
        offers = [stretch.relation_types for stretch in around] + self.pairs.get((head, tail), [])
        if either_way:
            offers += self.pairs.get((tail, head), [])
        return any(on_offer(label, types) for types in offers)

    def _around(self, start: int, end: int) -> Iterator[JudgedStretch]:
        return (stretch for stretch in self.stretches if stretch.span[0] <= start and end <= stretch.span[1])


@dataclass(frozen=True)
class Comparison:
    pairs: list[tuple[Document, Document]]  # gold and predicted, without the unjudged
    symmetric: frozenset[str]
    skipped: int


def prepare(gold: Sequence[Document], predicted: Sequence[Document], schema: Schema | None = None) -> Comparison:
    """Line the documents up and spell their labels as the gold data does. A schema adds its symmetric types."""
    pairs = align(gold, predicted)
    judged, answers = [g for g, _ in pairs], [p for _, p in pairs]
    own = infer_schema(judged)
    spelling = _with_labels_of(own, answers)
    symmetric = {loose_key(kind.name) for kind in own.relations + (schema or own).relations if kind.symmetric}
    return Comparison(
        [(_joined(g), _joined(p)) for g, p in zip(respell(judged, spelling), respell(answers, spelling), strict=True)],
        frozenset(name for name in spelling.relation_names if loose_key(name) in symmetric),
        len(gold) - len(pairs),
    )


def _with_labels_of(schema: Schema, documents: Sequence[Document]) -> Schema:
    """Add the documents' own labels, since a type may be on offer in `judged` and have no gold example."""
    other = infer_schema(documents)
    entities = {loose_key(kind.name): kind for kind in other.entities + schema.entities}
    relations = {loose_key(kind.name): kind for kind in other.relations + schema.relations}
    return Schema(tuple(entities.values()), tuple(relations.values()))


def _joined(document: Document) -> Document:
    """A mention given word by word, or with a space at its edge, is the same. The document is `respell`'s copy."""
    text = document.text
    document.entities = document.entities and [
        replace(entity, spans=joined_spans(text, (trimmed(text, span) for span in entity.spans)))
        if len(entity.spans) > 1 or entity.text != entity.text.strip()
        else entity
        for entity in document.entities
    ]
    return document
