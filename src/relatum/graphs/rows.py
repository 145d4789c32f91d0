"""Documents as flat rows, with names as they were written. `Graph.rows` gives them merged."""

from collections.abc import Iterable, Iterator
from typing import Any

from relatum.document import Document, Entity
from relatum.graphs.evidence import Source, document_name, quotes, sentences_of


def relation_rows(documents: Iterable[Document]) -> Iterator[dict[str, Any]]:
    for number, document in enumerate(documents, 1):
        entities, source = document.entities or [], Source(document_name(document.id, number), number)
        evidence = quotes(document, sentences_of(document), source)
        for relation, item in zip(document.relations or [], evidence, strict=True):
            head, tail = entities[relation.head], entities[relation.tail]
            row = {
                "document": source.id,
                "head": head.text,
                "relation": relation.label,
                "tail": tail.text,
                "status": relation.status,
                "score": relation.score,
                "sentence": item.sentence,
            }
            yield row | _place(head, "head_") | _place(tail, "tail_") | _meta(document)


def entity_rows(documents: Iterable[Document]) -> Iterator[dict[str, Any]]:
    for number, document in enumerate(documents, 1):
        for entity in document.entities or []:
            row = {"document": document_name(document.id, number), "text": entity.text, "score": entity.score}
            yield row | _place(entity, "") | _meta(document)


def _place(entity: Entity, prefix: str) -> dict[str, Any]:
    return {f"{prefix}label": entity.label, f"{prefix}start": entity.start, f"{prefix}end": entity.end}


def _meta(document: Document) -> dict[str, Any]:
    return {f"meta_{key}": value for key, value in document.meta.items()}
