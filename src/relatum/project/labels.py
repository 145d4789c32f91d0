"""Labels that came with the documents, and the documents as everything known about them labels them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from sqlalchemy import bindparam, delete, insert, select

from relatum.active.answers import to_documents
from relatum.active.questions import Answer
from relatum.document import Document, JudgedPair, JudgedStretch, Judgement
from relatum.project.database import Database
from relatum.project.documents import Documents, digest, parse_key
from relatum.project.overlay import moved, overlay, with_offer
from relatum.project.records import Labels, from_labels, to_labels
from relatum.project.tables import labels
from relatum.project.type_ids import Types
from relatum.schema import EntityType, RelationType, Schema, infer_schema, label_key


def is_labelled(document: Document) -> bool:
    return document.entities is not None and not is_predicted(document)


def is_predicted(document: Document) -> bool:
    """A model's output, which nobody judged."""
    return document.judged is None and document.is_predicted()


def types_used(documents: Sequence[Document]) -> Schema:
    """The types that the documents use or say were on offer."""
    schema = infer_schema(documents)
    judgements = [judgement for document in documents for judgement in document.judged or []]

    def others(attribute: str, names: list[str]) -> list[str]:
        offered = {label_key(n): n for judgement in judgements for n in getattr(judgement, attribute, None) or ()}
        return [name for key, name in offered.items() if key not in map(label_key, names)]

    return Schema(
        (*schema.entities, *map(EntityType, others("entity_types", schema.entity_names))),
        (*schema.relations, *map(RelationType, others("relation_types", schema.relation_names))),
    )


def store_labels(
    database: Database, labelled: Sequence[tuple[int, Document]], types: Types, used: Schema, replacing: bool = False
) -> int:
    """Make these the latest labels of their documents, or their only ones, and count those that this changes.

    Files are taken to be silent on the types that they never use.
    """
    offer = Schema(
        tuple(EntityType(types.current("entities", name)) for name in used.entity_names),
        tuple(RelationType(types.current("relations", name)) for name in used.relation_names),
    )
    pair_offer = offer if offer.relations else types.schema  # a sheet of rejections names no relation
    given: dict[int, dict[bytes, str]] = defaultdict(dict)
    for number, document in labelled:
        judged = [_spelled_out(j, pair_offer if isinstance(j, JudgedPair) else offer) for j in document.judgements()]
        record = to_labels(replace(document, judged=judged), types)
        if record.entities or any(checked.entity_types or checked.relation_types for checked in record.judged):
            content = record.model_dump_json(exclude_defaults=True)
            given[number][digest(f"{number} {content}")] = content
    with database.writing() as connection:
        stored = defaultdict(list)
        for number, key in connection.execute(select(labels.c.document, labels.c.digest).order_by(labels.c.id)):
            stored[number].append(key)
        changed = [n for n, own in given.items() if stored[n][0 if replacing else -len(own) :] != list(own)]
        if replacing and changed:
            connection.execute(delete(labels).where(labels.c.document == bindparam("n")), [{"n": n} for n in changed])
        if rows := [{"document": n, "digest": key, "content": c} for n in changed for key, c in given[n].items()]:
            connection.execute(insert(labels).prefix_with("OR REPLACE"), rows)
    return len(changed)


def count_contradicted(labelled: Sequence[tuple[int, Document]], imported: dict[int, Document], used: Schema) -> int:
    """The documents that keep a relation where the new labels see none, only because those never use its type."""

    def others(document: Document) -> int:
        return sum(relation.label not in used.relation_names for relation in document.relations or [])

    earlier = ((n, new) for n, new in labelled if n in imported and others(imported[n]))
    return len({n for n, new in earlier if others(overlay(imported[n], new)) < others(imported[n])})


def imported_documents(database: Database, documents: Documents, types: Types) -> dict[int, Document]:
    """The documents that came with labels, by number. Later labels for the same text override earlier ones."""
    rows = database.rows(select(labels).order_by(labels.c.id))
    texts = documents.get(row.document for row in rows)
    imported: dict[int, Document] = {}
    for row in rows:
        if row.document in texts:
            new = from_labels(Labels.model_validate_json(row.content), texts[row.document], types)
            imported[row.document] = overlay(imported[row.document], new) if row.document in imported else new
    return imported


def with_answers(
    imported: dict[int, Document], answers: Iterable[Answer], documents: Documents, schema: Schema
) -> dict[int, Document]:
    """The imported and the answered documents, by number, with every answer at its place."""
    answered, symmetric = defaultdict(list), {kind.name for kind in schema.relations if kind.symmetric}
    for sentence in to_documents(answers):
        sentence.relations = [replace(r, symmetric=r.label in symmetric) for r in sentence.relations or []]
        number, span = parse_key(sentence.id or "")
        answered[number].append((span[0], sentence))
    merged = dict(imported)
    for number, plain in documents.get(answered).items():
        for start, sentence in answered[number]:
            merged[number] = overlay(merged.get(number, plain), moved(sentence, start, plain))
    return dict(sorted(merged.items()))


def simplified(documents: Iterable[Document], schema: Schema) -> Iterator[Document]:
    """A document that was judged whole for every type needs no `judged`."""
    for document in documents:
        whole = [j for j in document.judged or [] if isinstance(j, JudgedStretch) and j.span == (0, len(document.text))]
        whole = [j for j in whole if set(schema.entity_names) <= set(j.entity_types or ())]
        if any(set(schema.relation_names) <= set(j.relation_types or ()) for j in whole):
            yield replace(document, judged=None)
        elif whole and whole == document.judged and not document.relations and not any(j.relation_types for j in whole):
            yield replace(document, judged=None, relations=None)
        else:
            yield document


def _spelled_out(judgement: Judgement, offer: Schema) -> Judgement:
    """Types that the judgement names stay as they are spelled there; `None` becomes the whole offer."""
    named = {key: value for key in ("entity_types", "relation_types") if (value := getattr(judgement, key, None))}
    return replace(with_offer(judgement, offer), **named)
