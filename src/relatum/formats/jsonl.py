"""relatum's own record, one a line."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar
from unicodedata import normalize

from relatum.document import (
    ASSERTED,
    Document,
    Entity,
    JudgedMention,
    JudgedPair,
    JudgedStretch,
    Judgement,
    Relation,
    Spans,
    Types,
    check_mentions,
    surface,
)
from relatum.errors import Invalid
from relatum.formats.checks import at, check_kinds, check_spans, checked, identifier, shown, whole
from relatum.formats.columns import text_column
from relatum.formats.dates import with_iso_dates
from relatum.formats.export import Export
from relatum.formats.records import Record, json_line
from relatum.formats.source import Source

T = TypeVar("T")

KEYS = frozenset(["id", "text", "meta", "entities", "relations", "judged"])
_OBJECT = frozenset([dict])


def to_record(document: Document) -> Record:
    """The document as JSON. What is unknown, or has its default value, is left out."""
    record: Record = {} if document.id is None else {"id": document.id}
    record["text"] = document.text
    if document.meta:
        record["meta"] = document.meta
    if document.entities is not None:
        record["entities"] = [
            _present(label=e.label, spans=[list(span) for span in e.spans], text=e.text, score=e.score)
            for e in document.entities
        ]
    if document.relations is not None:
        record["relations"] = [_relation_record(relation) for relation in document.relations]
    if document.judged is not None:
        record["judged"] = [_judgement_record(judgement) for judgement in document.judged]
    return record


def from_record(record: Record, place: str = "record") -> Document:
    """The reverse of `to_record`. A faulty record raises `InputError`, which begins with `place`."""
    with at(place):
        return checked(_document(record))


def as_json(row: Record) -> Record:
    """A table's row as JSON would give it: dates and decimals as text, and no NaN."""

    def plain(value: object) -> object:
        if value is None or isinstance(value, str):
            return value
        return json.loads(json_line(value), parse_constant=lambda _: None)

    return {
        str(key): value if key in ("entities", "relations", "judged") else plain(value) for key, value in row.items()
    }


def claims(record: Record) -> bool:
    entities = record.get("entities")
    return isinstance(entities, list) and any(isinstance(entity, dict) and "spans" in entity for entity in entities)


def parse(record: Record, source: Source) -> Document:
    """Also takes anyone's records of plain text, whose other keys become metadata."""
    text_key = _text_key(record, source)
    if text_key not in record:
        raise Invalid(f'"{text_key}" is missing. Give each record its text under the same key.')
    # Posts from social networks have an "entities" object of their own.
    foreign = isinstance(record.get("entities"), dict) and "label" not in record["entities"]
    if foreign or text_key != "text" or not record.keys() <= KEYS:
        ours = KEYS - {"text", text_key, "entities" if foreign else "text"}
        others = {key: value for key, value in record.items() if key not in ours and key != text_key}
        meta = record.get("meta") or {}
        meta = others | meta if isinstance(meta, dict) else others | {"meta": meta}
        record = {key: record[key] for key in ours & record.keys()} | {"text": record[text_key], "meta": meta}
    document = _document(record)
    document.meta = with_iso_dates(document.meta, source)
    return document


def dump(documents: Iterable[Document], export: Export) -> Iterator[str]:
    return (json_line(to_record(document)) for document in documents)


def _text_key(record: Record, source: Source) -> str:
    """Decided once for the file. So is the fault of having none, until a record has "text"."""
    memory = source.memory
    if "text key" not in memory and ("no text key" not in memory or "text" in record):
        rows = [{key: row[key] for key in row if key != "id"} for row in [record, *memory.pop("records ahead", [])]]
        try:
            memory["text key"] = text_column(rows, source.reading.text_column)
        except Invalid as error:
            memory["no text key"] = str(error)
    if "text key" not in memory:
        raise Invalid(memory["no text key"])
    return str(memory["text key"])


def _document(record: Record) -> Document:
    text, meta = record["text"], record.get("meta") or {}
    check_kinds(text, meta)
    mentions = _each(record, "entities", lambda item: _spans(item["spans"]))
    check_mentions(text, mentions or ())
    return Document(
        text,
        identifier(record.get("id")),
        meta,
        None if mentions is None else list(map(partial(_entity, text), record["entities"], mentions)),
        _each(record, "relations", _relation),
        _each(record, "judged", _judgement),
    )


def _each(record: Record, key: str, build: Callable[[Record], T]) -> list[T] | None:
    items = record.get(key)
    if items is None:
        return None
    if not isinstance(items, list) or not _OBJECT.issuperset(map(type, items)):
        raise Invalid(f'"{key}" is {shown(items)}. Make it a list of objects, or leave it out.')
    return list(map(build, items))


def _spans(spans: Any) -> Spans:
    match spans:
        case [[start, end]] if type(start) is type(end) is int:  # nearly all, in a third of the time
            return ((start, end),)
    try:
        return tuple(sorted([(whole(start), whole(end)) for start, end in spans]))
    except (TypeError, ValueError):
        raise Invalid(f"{shown(spans)} is not a list of spans. Write whole numbers, as in [[0, 12]].") from None


def _entity(text: str, item: Record, spans: Spans) -> Entity:
    """An entity's `text` is optional, but one that disagrees shows that the offsets are wrong."""
    words, said = surface(text, spans), item.get("text")
    if said and said != words and _plain(said) != _plain(words):
        check_spans(spans, len(text))
        raise Invalid(
            f"the entity {shown(said)} has the spans {shown(item['spans'])}, where the text reads {shown(words)}. "
            "Count code points from 0, with the end excluded."
        )
    return Entity(item["label"], spans, item.get("score"), words)


def _plain(words: str) -> str:
    return "".join(normalize("NFKC", words).casefold().split())


def _relation(item: Record) -> Relation:
    status = str(item.get("status") or ASSERTED).strip().lower()
    symmetric = item.get("symmetric") in (True, "true", "True", "TRUE")
    return Relation(item["label"], whole(item["head"]), whole(item["tail"]), item.get("score"), status, symmetric)


def _judgement(item: Record) -> Judgement:
    def types(key: str) -> Types:
        names = item.get(key)
        if names is not None and not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
            raise Invalid(f'"{key}" is {shown(names)}. Make it a list of names, or leave it out to mean all.')
        return None if names is None else tuple(names)

    if "span" in item:
        return JudgedStretch(_spans([item["span"]])[0], types("entity_types"), types("relation_types"))
    if "spans" in item:
        return JudgedMention(_spans(item["spans"]), types("entity_types"))
    return JudgedPair(whole(item["head"]), whole(item["tail"]), types("relation_types"))


def _present(**fields: Any) -> Record:
    return {key: list(value) if type(value) is tuple else value for key, value in fields.items() if value is not None}


def _relation_record(relation: Relation) -> Record:
    return _present(
        label=relation.label,
        head=relation.head,
        tail=relation.tail,
        score=relation.score,
        status=None if relation.status == ASSERTED else relation.status,
        symmetric=relation.symmetric or None,
    )


def _judgement_record(judged: Judgement) -> Record:
    if isinstance(judged, JudgedStretch):
        return _present(span=judged.span, entity_types=judged.entity_types, relation_types=judged.relation_types)
    if isinstance(judged, JudgedMention):
        return _present(spans=[list(span) for span in judged.spans], entity_types=judged.entity_types)
    return _present(head=judged.head, tail=judged.tail, relation_types=judged.relation_types)
