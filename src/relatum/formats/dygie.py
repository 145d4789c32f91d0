"""DyGIE: a document a line, as sentences of tokens that are counted across the document."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Any

from relatum.document import UNTYPED, Document, Entity, Relation, Spans
from relatum.formats.checks import identifier
from relatum.formats.export import Export
from relatum.formats.records import Record, json_line
from relatum.formats.source import Source
from relatum.formats.tokens import Tokens, relation_rows, safe_cuts


def claims(record: Record) -> bool:
    return "sentences" in record and ("doc_key" in record or "ner" in record) and "text" not in record


def parse(record: Record, source: Source) -> Document:
    def flat(key: str) -> list[Any] | None:
        return None if record.get(key) is None else list(chain.from_iterable(record[key]))

    return linked_by_span(Tokens.joined(flat("sentences")), record, flat("ner"), flat("relations"), source)


def linked_by_span(
    tokens: Tokens, record: Record, entity_rows: list[Any] | None, relation_rows: list[Any] | None, source: Source
) -> Document:
    """A document from rows that give a relation's ends as spans."""
    entities = [Entity(row[2], tokens.characters(row[0], row[1])) for row in entity_rows or []]
    on_span: dict[Spans, list[int]] = defaultdict(list)
    for position, entity in enumerate(entities):
        on_span[entity.spans].append(position)
    ends = [(tokens.characters(row[0], row[1]), tokens.characters(row[2], row[3])) for row in relation_rows or []]

    # Of several types on one span, a relation takes the type that this file links most often.
    linked: Counter[str] = source.memory.setdefault("linked types", Counter())
    for spans in chain.from_iterable(ends):
        if not on_span[spans]:
            source.note(f"Relation ends that had no entity, given the type {UNTYPED}")
            on_span[spans].append(len(entities))
            entities.append(Entity(UNTYPED, spans))
        if len(on_span[spans]) == 1:
            linked[entities[on_span[spans][0]].label] += 1

    def likeliest(spans: Spans) -> int:
        return max(reversed(on_span[spans]), key=lambda position: linked[entities[position].label])

    rows = zip(relation_rows or [], ends, strict=True)
    relations = [Relation(row[4], likeliest(head), likeliest(tail)) for row, (head, tail) in rows]
    return Document(
        tokens.text,
        identifier(record.get("doc_key")),
        entities=None if entity_rows is None and not entities else entities,
        relations=None if relation_rows is None else relations,
    )


def dump(documents: Iterable[Document], export: Export) -> Iterator[str]:
    for number, document in enumerate(documents, 1):
        tokens = Tokens.of(document)
        tokens.report_spacing(export)
        words = tokens.words
        starts = sorted({0, *(bisect_left(tokens.spans, (cut,)) for cut in safe_cuts(document))} - {len(words) or -1})
        record: Record = {
            "doc_key": document.id or str(number),
            "dataset": "relatum",
            "sentences": [words[start:end] for start, end in pairwise([*starts, len(words)])],
        }
        if document.entities is not None:
            record["ner"] = _by_sentence([[*tokens.covering(e), e.label] for e in document.entities], starts)
        if document.relations is not None:
            record["relations"] = _by_sentence(relation_rows(document, tokens, export), starts)
        yield json_line(record)


def _by_sentence(rows: list[list[Any]], starts: list[int]) -> list[list[Any]]:
    sentences: list[list[Any]] = [[] for _ in starts]
    for row in rows:
        sentences[bisect_right(starts, row[0]) - 1].append(row)
    return sentences
