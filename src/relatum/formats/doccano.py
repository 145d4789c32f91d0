"""doccano's JSONL. Its offsets are the browser's UTF-16 units; a script's are usually code points."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from relatum.document import Document, Entity, Relation, Span
from relatum.errors import Invalid
from relatum.formats.checks import check_kinds, entity_named, identifier, whole
from relatum.formats.dates import with_iso_dates
from relatum.formats.export import Export
from relatum.formats.offsets import from_utf16, to_utf16
from relatum.formats.records import Record, json_line
from relatum.formats.source import Source

IN_CODE_POINTS = "doccano-code-points"
KEYS = ("id", "text", "data", "entities", "relations", "label", "labels", "Comments")


def claims(record: Record) -> bool:
    entities = record.get("entities")
    has_entities = isinstance(entities, list) and any(isinstance(e, dict) and "start_offset" in e for e in entities)
    return has_entities or bool(_triples(record)) or record.get("Comments") == []


def _triples(record: Record) -> list[list[int | str]] | None:
    """Projects without relations export `[start, end, label]`."""
    rows = record.get("label", record.get("labels"))
    return rows if isinstance(rows, list) and all(isinstance(row, list) and len(row) == 3 for row in rows) else None


def parse(record: Record, source: Source) -> Document:
    text = record["data"] if "data" in record and "text" not in record else record["text"]
    items, links, triples = record.get("entities"), record.get("relations"), _triples(record)
    if items is None and triples is not None:
        items = [{"start_offset": start, "end_offset": end, "label": label} for start, end, label in triples]
    meta = {key: value for key, value in record.items() if key not in KEYS}
    check_kinds(text, meta)
    document = Document(text, identifier(record.get("id")), with_iso_dates(meta, source))
    if items is None:
        return document
    spans = _in_code_points(text, [(whole(item["start_offset"]), whole(item["end_offset"])) for item in items], source)
    entities = [Entity(item["label"], (span,)) for item, span in zip(items, spans, strict=True)]
    positions = {str(item.get("id")): position for position, item in enumerate(items)}
    if links and len(positions) < len(items):
        raise Invalid('two entities have the same "id", so relations cannot tell them apart. Give each its own.')
    relations = links and [
        Relation(link["type"], *(entity_named(positions, str(link[end])) for end in ("from_id", "to_id")))  # type: ignore[arg-type]
        for link in links
    ]
    return Document(text, document.id, document.meta, entities, relations)


def _in_code_points(text: str, spans: list[Span], source: Source) -> list[Span]:
    named = source.reading.format
    if named and named.name == IN_CODE_POINTS:
        return spans
    move = from_utf16(text)
    moved = [(move(start), move(end)) for start, end in spans]

    def whole_words(start: int, end: int) -> bool:
        cut = any(edge > 0 and text[edge - 1 : edge + 1].isalnum() for edge in (start, end) if edge < len(text))
        return end <= len(text) and not cut and text[start:end] == text[start:end].strip()

    if not named and all(whole_words(*span) for span in spans) and not all(whole_words(*span) for span in moved):
        raise Invalid(
            "these offsets fit the words only if an emoji counts 1, and doccano counts 2. "
            f"Use --from {IN_CODE_POINTS} if a script wrote them, else --from doccano."
        )
    return moved


def dump(documents: Iterable[Document], export: Export) -> Iterator[str]:
    for document in documents:
        move: Callable[[int], int] = int if export.format.name == IN_CODE_POINTS else to_utf16(document.text)
        record: Record = ({} if document.id is None else {"id": document.id}) | {"text": document.text}
        if document.entities is not None:
            record["entities"] = [
                {"id": position, "label": e.label, "start_offset": move(e.start), "end_offset": move(e.end)}
                for position, e in enumerate(document.entities)
            ]
            spans = sorted(entity.spans[0] for entity in document.entities)
            overlaps = any(first[1] > second[0] for first, second in pairwise(spans))
            export.lose("drops the overlapping spans of {} document(s) unless the project allows overlaps", overlaps)
        if document.relations is not None:
            record["relations"] = [
                {"id": position, "from_id": relation.head, "to_id": relation.tail, "type": relation.label}
                for position, relation in enumerate(document.relations)
            ]
        yield json_line(export.with_meta(record, document, KEYS))
