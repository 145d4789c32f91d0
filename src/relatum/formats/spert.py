"""SpERT: an array of token lists. A types file beside it says which relations are symmetric."""

import json
from collections.abc import Iterable, Iterator

from relatum.document import Document, Entity, Relation
from relatum.formats.checks import at, identifier, whole
from relatum.formats.export import Export
from relatum.formats.records import Record, json_array
from relatum.formats.source import Source
from relatum.formats.tokens import Tokens


def claims(record: Record) -> bool:
    tokens = record.get("tokens")
    is_words = isinstance(tokens, list) and not any(isinstance(token, dict) for token in tokens[:1])
    return is_words and "text" not in record and "subj_start" not in record


def parse(record: Record, source: Source) -> Document:
    tokens, symmetric = Tokens.joined(record["tokens"]), _symmetric_types(source)
    entities, relations = record.get("entities"), record.get("relations")
    return Document(
        tokens.text,
        identifier(record.get("orig_id")),
        entities=entities and [Entity(e["type"], tokens.characters(e["start"], whole(e["end"]) - 1)) for e in entities],
        relations=relations
        and [
            Relation(r["type"], whole(r["head"]), whole(r["tail"]), symmetric=r["type"] in symmetric) for r in relations
        ],
    )


def _symmetric_types(source: Source) -> set[str]:
    stem = source.path.name.removesuffix(".gz").removesuffix(".json")
    if "symmetric" not in source.memory:
        types = {}
        for name in (f"{stem}_types.json", f"{stem.rpartition('_')[0]}_types.json", "types.json"):
            if (file := source.beside(name)).path.is_file():
                with at(file.name, "spert types"):
                    types = json.loads(file.text())["relations"]
                break
        source.memory["symmetric"] = {name for name, kind in types.items() if kind.get("symmetric")}
    return source.memory["symmetric"]


def dump(documents: Iterable[Document], export: Export) -> Iterator[str]:
    types: Record = {"entities": {}, "relations": {}}
    yield from json_array(_record(document, types, export) for document in documents)
    export.beside["_types.json"] = json.dumps(types, ensure_ascii=False, indent=1)


def _record(document: Document, types: Record, export: Export) -> Record:
    tokens = Tokens.of(document)
    tokens.report_spacing(export)
    export.lose_unknown(document)
    record: Record = {"tokens": tokens.words, "entities": [], "relations": []}
    for entity in document.entities or []:
        first, last = tokens.covering(entity)
        record["entities"].append({"type": entity.label, "start": first, "end": last + 1})
        types["entities"][entity.label] = {"short": entity.label, "verbose": entity.label}
    for relation in document.relations or []:
        record["relations"].append({"type": relation.label, "head": relation.head, "tail": relation.tail})
        kind = types["relations"].setdefault(relation.label, {"short": relation.label, "verbose": relation.label})
        kind["symmetric"] = relation.symmetric or kind.get("symmetric", False)
    return record if document.id is None else record | {"orig_id": document.id}
