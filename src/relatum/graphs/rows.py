"""Documents as flat rows, with names as they were written. `Graph.rows` gives them merged."""

from collections.abc import Iterable, Iterator
from typing import Any

from relatum.document import Document, Entity
from relatum.graphs.evidence import Source, quote
from relatum.text.sentences import split_sentences


def relation_rows(documents: Iterable[Document]) -> Iterator[dict[str, Any]]:
    for number, document in enumerate(documents, 1):
        entities, source = document.entities or [], Source(document.id or f"#{number}", number)
        sentences = split_sentences(document.text) if document.relations else []
        for relation in document.relations or []:
            head, tail = entities[relation.head], entities[relation.tail]
            row = {
                "document": source.id,
                "head": head.text,
                "relation": relation.label,
                "tail": tail.text,
                "status": relation.status,
                "score": relation.score,
                "sentence": quote(document, sentences, source, head, tail).sentence,
            }
            yield row | _place(head, "head_") | _place(tail, "tail_") | _meta(document)


def entity_rows(documents: Iterable[Document]) -> Iterator[dict[str, Any]]:
    for number, document in enumerate(documents, 1):
        for entity in document.entities or []:
            row = {"document": document.id or f"#{number}", "text": entity.text, "score": entity.score}
            yield row | _place(entity, "") | _meta(document)


def _place(entity: Entity, prefix: str) -> dict[str, Any]:
    return {f"{prefix}label": entity.label, f"{prefix}start": entity.start, f"{prefix}end": entity.end}


def _meta(document: Document) -> dict[str, Any]:
    return {f"meta_{key}": value for key, value in document.meta.items()}
