"""Label Studio's JSON: tasks with annotations. Skips, drafts and predictions are not gold."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean
from xml.etree import ElementTree

from relatum.document import UNTYPED, Document, Entity, Relation
from relatum.errors import Invalid
from relatum.formats.checks import UNNAMED, check_kinds, entity_named, identifier, marked_label, whole
from relatum.formats.columns import text_column
from relatum.formats.dates import with_iso_dates
from relatum.formats.export import Export
from relatum.formats.offsets import by_their_words
from relatum.formats.records import Record, json_array
from relatum.formats.source import Source

ID_KEY = "document_id"  # a task's own id is a number that the server gives it


def claims(record: Record) -> bool:
    is_task = isinstance(record.get("data"), dict) and "text" not in record
    return is_task or ("annotation_id" in record and "annotator" in record)


def parse(record: Record, source: Source) -> Document:
    if "annotation_id" in record:
        raise Invalid("Label Studio's JSON-MIN export holds no relations. Export the project as JSON.")
    data = dict(record["data"])
    id = identifier(data.pop(ID_KEY, record.get("id")))
    # The key is whatever the project calls it, so a short text relies on the tasks before it, or on being alone.
    known = source.reading.text_column or source.memory.get("task key")
    key = next(iter(data)) if len(data) == 1 else text_column([data], known)
    source.memory["task key"] = key
    text = data.pop(key)
    check_kinds(text, data)
    document = Document(text, id, with_iso_dates(data, source))
    given = record.get("annotations") or record.get("completions") or []
    done = [annotation for annotation in given if not (annotation.get("was_cancelled") or annotation.get("skipped"))]
    if not done:
        what = "Label Studio tasks that were skipped or only predicted, read without labels"
        source.note(what, bool(given or record.get("predictions")))
        return document
    source.note(
        "Label Studio tasks with several annotations, read from the ground truth or else the latest", bool(done[1:])
    )
    chosen = max(reversed(done), key=lambda a: (bool(a.get("ground_truth")), a.get("updated_at") or ""))
    entities, positions = _entities(chosen["result"], text, source)
    links = [item for item in chosen["result"] if item.get("type") == "relation"]
    relations = dict.fromkeys(relation for link in links for relation in _relations(link, positions, source))
    return Document(text, id, document.meta, entities, list(relations))


def _entities(items: list[Record], text: str, source: Source) -> tuple[list[Entity], dict[str, int]]:
    regions = [item for item in items if str(item.get("type")).endswith("labels")]
    if any(region["type"] != "labels" or "startOffset" in region["value"] for region in regions):
        raise Invalid("these labels are not offsets into plain text. Export a project that uses the <Text> tag.")
    values = [region["value"] for region in regions]
    given = [(source.place, ((whole(v["start"]), whole(v["end"])),), v.get("text") or "") for v in values]
    entities: list[Entity] = []
    positions: dict[str, int] = {}
    for region, spans in zip(regions, by_their_words(text, given, source), strict=True):
        positions.setdefault(region.get("id", ""), len(entities))
        entities += [Entity(label, spans) for label in _labels(region["value"]) or [UNTYPED]]
    return entities, positions


def _relations(item: Record, positions: dict[str, int], source: Source) -> list[Relation]:
    start, end = entity_named(positions, item["from_id"]), entity_named(positions, item["to_id"])
    pairs = {"right": [(start, end)], "left": [(end, start)], "bi": [(start, end), (end, start)]}
    source.note(f"Relations without a type, given the type {UNNAMED}", not _labels(item))
    return [
        Relation(label, *pair)
        for label in _labels(item) or [UNNAMED]
        for pair in pairs[item.get("direction") or "right"]
    ]


def _labels(item: Record) -> list[str]:
    labels = item.get("labels") or []
    return [labels] if isinstance(labels, str) else labels


def to_result(document: Document, from_name: str = "label", to_name: str = "text") -> list[Record]:
    """The items of one annotation or prediction. The names are those of the project's <Labels> and <Text> tags."""
    items: list[Record] = []
    for position, entity in enumerate(document.entities or []):
        words = document.text[entity.start : entity.end]
        value = {"start": entity.start, "end": entity.end, "text": words, "labels": [entity.label]}
        item = {"id": f"e{position}", "type": "labels", "from_name": from_name, "to_name": to_name, "value": value}
        items.append(item if entity.score is None else item | {"score": entity.score})
    # The editor keeps one item for each ordered pair, and silently drops a second.
    labels: dict[tuple[int, int], list[str]] = defaultdict(list)
    for relation in document.relations or []:
        labels[relation.head, relation.tail].append(marked_label(relation))
    return items + [
        {"type": "relation", "from_id": f"e{head}", "to_id": f"e{tail}", "direction": "right", "labels": names}
        for (head, tail), names in labels.items()
    ]


def dump(documents: Iterable[Document], export: Export) -> Iterator[str]:
    entity_types: set[str] = set()
    relation_types: set[str] = set()

    def tasks() -> Iterator[Record]:
        for document in documents:
            entity_types.update(entity.label for entity in document.entities or [])
            relation_types.update(map(marked_label, document.relations or []))
            yield _task(document, export)

    yield from json_array(tasks())
    export.beside["_config.xml"] = _configuration(entity_types, relation_types)


def _task(document: Document, export: Export) -> Record:
    data = export.with_meta(
        {"text": document.text} | ({ID_KEY: document.id} if document.id else {}), document, [ID_KEY]
    )
    if document.entities is None:
        return {"data": data}
    if document.is_predicted():
        export.lose("got {} document(s) with scores as predictions: submit them to make them labels")
        scores = [entity.score for entity in document.entities if entity.score is not None]
        prediction = {"result": to_result(document), "model_version": "relatum", "score": fmean(scores or [1])}
        return {"data": data, "predictions": [prediction]}
    export.lose_unknown(document)
    # An import counts as ground truth unless told otherwise, and would then outrank anyone's later correction.
    return {"data": data, "annotations": [{"result": to_result(document), "ground_truth": False}]}


def _configuration(entity_types: set[str], relation_types: set[str]) -> str:
    """The labelling interface. On saving, the editor drops any relation type that it does not declare."""
    view = ElementTree.Element("View")
    relations = ElementTree.SubElement(view, "Relations")
    labels = ElementTree.SubElement(view, "Labels", name="label", toName="text")
    for parent, tag, names in [(relations, "Relation", relation_types), (labels, "Label", entity_types)]:
        for name in sorted(names):
            ElementTree.SubElement(parent, tag, value=name)
    ElementTree.SubElement(view, "Text", name="text", value="$text")
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="unicode") + "\n"
