"""Strict F1: an entity needs its exact spans and type, and a relation its type, direction and both entities."""

from collections.abc import Sequence

from relatum.document import ASSERTED, Document
from relatum.schema import Schema
from relatum.scoring.items import Coverage, prepare
from relatum.scoring.scores import Mark, Score, Scores, compare


def strict_scores(gold: Sequence[Document], predicted: Sequence[Document], schema: Schema | None = None) -> Scores:
    """Score predictions against what was judged. A schema names symmetric types that the gold data may not show."""
    comparison = prepare(gold, predicted, schema)
    symmetric = comparison.symmetric
    with_status = any(r.status != ASSERTED for document in gold for r in document.relations or [])
    entities: list[Mark] = []
    relations: list[Mark] = []
    for number, (truth, answer) in enumerate(comparison.pairs):
        judged = Coverage(truth)
        entities += entity_marks(number, truth, answer, judged)
        found = {
            (label, head, tail, status)
            for label, head, tail, status in _relations(answer, symmetric, with_status)
            if judged.has_relation(label, head[0], tail[0], either_way=label in symmetric)
        }
        relations += compare(number, _relations(truth, symmetric, with_status), found)
    return Scores(Score(entities), Score(relations), len(comparison.pairs), comparison.skipped)


def entity_marks(number: int, truth: Document, answer: Document, judged: Coverage) -> list[Mark]:
    found = {(e.label, e.spans) for e in answer.entities or [] if judged.has_entity(e.label, e.spans)}
    return compare(number, {(e.label, e.spans) for e in truth.entities or []}, found)


def _relations(document: Document, symmetric: frozenset[str], with_status: bool) -> set[tuple]:
    mentions = [(entity.spans, entity.label) for entity in document.entities or []]
    items = set()
    for relation in document.relations or []:
        head, tail = mentions[relation.head], mentions[relation.tail]
        if relation.label in symmetric and tail < head:
            head, tail = tail, head
        items.add((relation.label, head, tail, relation.status if with_status else ASSERTED))
    return items
