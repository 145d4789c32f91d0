"""Prodigy's JSONL, as `rel.manual` and `ner.manual` write it. Only an accepted task is gold."""

from collections.abc import Iterable, Iterator

from relatum.document import UNTYPED, Document, Entity, JudgedMention, Relation, Spans
from relatum.formats.checks import check_kinds, entity_named, identifier, whole
from relatum.formats.dates import with_iso_dates
from relatum.formats.export import Export
from relatum.formats.offsets import by_their_words
from relatum.formats.records import Record, json_line
from relatum.formats.source import Source
from relatum.formats.tokens import Tokens


def claims(record: Record) -> bool:
    tokens = record.get("tokens")
    return "text" in record and (
        record.get("answer") in ("accept", "reject", "ignore")
        or isinstance(record.get("spans"), list)
        or (isinstance(tokens, list) and all(isinstance(token, dict) for token in tokens))
    )


def parse(record: Record, source: Source) -> Document:
    text, id, meta = record["text"], identifier(record.get("id")), with_iso_dates(record.get("meta") or {}, source)
    check_kinds(text, meta)
    answer, spans = record.get("answer"), record.get("spans") or []
    if answer != "accept":
        source.note("Prodigy tasks that were rejected or ignored, read without labels", answer is not None)
        source.note(
            'Prodigy tasks with spans but no "answer": "accept", read without labels', bool(spans and not answer)
        )
        return Document(text, id, meta)
    if not ("spans" in record or "relations" in record or record.get("_view_id") == "ner_manual"):
        return Document(text, id, meta)
    given = [(source.place, _offsets(token), token.get("text", "")) for token in record.get("tokens") or []]
    tokens = Tokens(text, [found[0] for found in by_their_words(text, given, source)])

    def located(span: Record) -> Spans:
        if tokens.spans and "token_start" in span:
            return tokens.characters(span["token_start"], span["token_end"])
        return _offsets(span)

    entities = [Entity(span["label"], located(span)) for span in spans]
    positions = {entity: position for position, entity in enumerate(entities)}
    by_offsets = {entity.spans: position for entity, position in positions.items()}
    by_last_token = {tokens.covering(entity)[1]: position for entity, position in positions.items()}

    def end(relation: Record, side: str) -> int:
        span = relation.get(f"{side}_span")
        if not span and (whole(relation[side]) in by_last_token or not tokens.spans):
            return entity_named(by_last_token, whole(relation[side]))
        offsets = located(span) if span else tokens.characters(relation[side], relation[side])
        entity = Entity((span or {}).get("label") or UNTYPED, offsets)
        if entity not in positions and offsets not in by_offsets:
            positions[entity] = len(entities)
            entities.append(entity)
        return positions[entity] if entity in positions else by_offsets[offsets]

    links = record.get("relations")
    relations = links and [Relation(link["label"], end(link, "head"), end(link, "child")) for link in links]
    document = Document(text, id, meta, entities, relations)
    if record.get("_view_id") == "ner":  # a yes to the one span shown, which says nothing of the rest
        document.judged = [JudgedMention(entity.spans, (entity.label,)) for entity in entities]
    return document


def _offsets(item: Record) -> Spans:
    return ((whole(item["start"]), whole(item["end"])),)


def dump(documents: Iterable[Document], export: Export) -> Iterator[str]:
    return (json_line(_task(document, export)) for document in documents)


def _task(document: Document, export: Export) -> Record:
    text, tokens = document.text, Tokens.of(document)
    task: Record = {"text": text, "meta": document.meta} | ({} if document.id is None else {"id": document.id})
    task["tokens"] = [
        {"text": text[start:end], "start": start, "end": end, "id": number, "ws": text[end : end + 1].isspace()}
        for number, (start, end) in enumerate(tokens.spans)
    ]
    if document.entities is None:
        return task
    spans = []
    for entity in document.entities:
        first, last = tokens.covering(entity)
        spans.append(
            {"start": entity.start, "end": entity.end, "token_start": first, "token_end": last, "label": entity.label}
        )
    task["spans"] = spans
    if document.relations is not None:
        task["relations"] = [
            {
                "head": spans[relation.head]["token_end"],
                "child": spans[relation.tail]["token_end"],
                "label": relation.label,
                "head_span": spans[relation.head],
                "child_span": spans[relation.tail],
            }
            for relation in document.relations
        ]
    if document.is_predicted():
        export.lose(
            "got {} document(s) of predictions as unanswered tasks, without scores: accept them to make them labels"
        )
        return task
    return task | {"answer": "accept"}
