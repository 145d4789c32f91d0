"""TACRED: an array of records, each one ordered pair in its sentence. Other pairs are unknown."""

from collections.abc import Iterable, Iterator
from itertools import count

from relatum.document import UNTYPED, Document, Entity, JudgedPair, Relation
from relatum.formats.checks import identifier
from relatum.formats.export import Export
from relatum.formats.pairs import gather, paired_passages
from relatum.formats.records import Record, json_array
from relatum.formats.source import Source
from relatum.formats.tokens import Tokens

NO_RELATION = "no_relation"

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}

join = gather


def claims(record: Record) -> bool:
    return "subj_start" in record


def parse(record: Record, source: Source) -> Document:
    words = Tokens.joined(record["tokens" if "tokens" in record else "token"]).words
    tokens = Tokens.joined([_BRACKETS.get(word, word) for word in words])
    entities = [
        Entity(record.get(f"{end}_type") or UNTYPED, tokens.characters(record[f"{end}_start"], record[f"{end}_end"]))
        for end in ("subj", "obj")
    ]
    label = record.get("relation")
    relations = [] if label in (None, NO_RELATION) else [Relation(record["relation"], 0, 1)]
    return Document(
        tokens.text, identifier(record.get("id")), {}, entities, relations, [JudgedPair(0, 1)] if label else []
    )


def dump(documents: Iterable[Document], export: Export) -> Iterator[str]:
    return json_array(_records(documents, export))


def _records(documents: Iterable[Document], export: Export) -> Iterator[Record]:
    numbers = count(1)
    for document in documents:
        for passage, pairs in paired_passages(document, export):
            tokens, entities = Tokens.of(passage), passage.entities or []
            tokens.report_spacing(export)
            for pair, relations in pairs.items():
                ends: Record = {}
                for end, position in zip(("subj", "obj"), pair, strict=True):
                    ends[f"{end}_start"], ends[f"{end}_end"] = tokens.covering(entities[position])
                    ends[f"{end}_type"] = entities[position].label
                for label in [relation.label for relation in relations] or [NO_RELATION]:
                    yield {"id": str(next(numbers)), "token": tokens.words, **ends, "relation": label}
