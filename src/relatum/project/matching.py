"""Matching imported labels to a project's types, however they were spelled, and even if names came with none."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product, starmap

from relatum.document import UNTYPED, Document, Entity
from relatum.graphs.names import Kind, kind_of
from relatum.models.base import Model
from relatum.progress import log
from relatum.project.overlay import within_schema
from relatum.project.type_ids import Types
from relatum.schema import RelationType, Schema, infer_schema, loose_key

MOST_LISTED = 10

Role = tuple[str, str]  # a relation's label, and "head" or "tail"


def other_spellings(used: Schema, types: Types) -> dict[tuple[str, str], str]:
    """By section and label, the one type that it spells without accents or underscores, or as the page shows it."""
    found = {}
    for section in ("entities", "relations"):
        meant = defaultdict(set)
        for kind in getattr(types.schema, section):
            for spelling in (kind.name, *kind.display.values()):
                meant[loose_key(spelling)].add(kind.name)
        for kind in getattr(used, section):
            if not types.find(section, kind.name) and len(names := meant[loose_key(kind.name)]) == 1:
                found[section, kind.name] = min(names)
    return found


def widened(kind: RelationType, used: Schema) -> RelationType:
    """A relation that only labels have defined takes in their further types of heads and tails."""
    new = next((other for other in used.relations if other.name == kind.name), None)
    if not new or kind.description or all(starmap(kind.allows, product(new.head, new.tail))):
        return kind
    head, tail = (own and tuple(sorted({*own, *more})) for own, more in [(kind.head, new.head), (kind.tail, new.tail)])
    ends = (", ".join(types) or "any type" for types in (head, tail))
    log.warning("In schema.toml, %s now runs from %s to %s, as in these labels.", kind.name, *ends)
    return replace(kind, head=head, tail=tail)


def warn_of_unlearnt(documents: Sequence[Document], types: Types) -> None:
    """Labels that the schema rules out are stored, and count once it allows them."""
    kinds = {kind.name: kind for kind in types.schema.relations}
    entity_names, unlearnt = set(types.schema.entity_names), Counter[str]()
    for document in documents:
        names = [types.current("entities", entity.label) for entity in document.entities or []]
        unlearnt.update(name for name in names if name not in entity_names)
        for relation in document.relations or []:
            name = types.current("relations", relation.label)
            head, tail = names[relation.head], names[relation.tail]
            if name not in kinds:
                unlearnt[name] += 1
            elif not kinds[name].allows(head, tail):
                unlearnt[f"{name} from {head} to {tail}"] += 1
    if unlearnt:
        listed = ", ".join(f"{what} ({count:,})" for what, count in unlearnt.most_common(MOST_LISTED))
        log.warning(f"Labels that are kept, but not learnt until schema.toml has their type and allows them: {listed}.")


def lacks_types(documents: Sequence[Document], schema: Schema) -> bool:
    """Whether names came without a type, to a project that has types of its own."""
    is_typed = bool(schema.entities) and UNTYPED not in schema.entity_names
    return is_typed and any(entity.label == UNTYPED for d in documents for entity in d.entities or [])


def with_types(documents: Sequence[Document], schema: Schema, model: Model | None) -> tuple[list[Document], list[str]]:
    """Give each untyped name the type that the model sees there, or else the usual one for its part in a relation.

    What is learnt about a type that no model finds would never apply. So the names that nothing types are left out with
    their pairs, and returned.
    """
    found = model.predict(Document(d.text) for d in documents) if model else (Document("") for _ in documents)
    seen = [
        [_seen(entity, prediction, _allowed(roles, schema)) for entity, roles in _roles(document)]
        for document, prediction in zip(documents, found, strict=True)
    ]
    usual: dict[Role, Counter[str]] = defaultdict(Counter)
    for document, labels in zip(documents, seen, strict=True):
        for (_, roles), label in zip(_roles(document), labels, strict=True):
            for role in roles if label else ():
                usual[role][label] += 1

    def likeliest(roles: list[Role]) -> str:
        counts = sum((usual[role] for role in roles), Counter[str]())
        return max(filter(counts.get, _allowed(roles, schema)), key=counts.__getitem__, default=UNTYPED)

    typed, left_out = [], []
    known = Schema(schema.entities, infer_schema(documents).relations)
    for document, labels in zip(documents, seen, strict=True):
        parts = zip(_roles(document), labels, strict=True)
        entities = [replace(entity, label=label or likeliest(roles)) for (entity, roles), label in parts]
        left_out += (untyped := [entity.text for entity in entities if entity.label == UNTYPED])
        document = replace(document, entities=entities)
        typed.append(within_schema(replace(document, judged=document.judgements()), known) if untyped else document)
    if left_out:
        log.warning(
            f"Names left out with their pairs, since no label or model tells their type: {len(left_out):,}, such as "
            f"{left_out[0]!r}. Give each one of {', '.join(schema.entity_names)}: in a table, as head_type and "
            "tail_type."
        )
    return typed, left_out


def _roles(document: Document) -> Iterator[tuple[Entity, list[Role]]]:
    roles = defaultdict(list)
    for relation in document.relations or []:
        roles[relation.head].append((relation.label, "head"))
        roles[relation.tail].append((relation.label, "tail"))
    return ((entity, roles[number]) for number, entity in enumerate(document.entities or []))


def _allowed(roles: list[Role], schema: Schema) -> list[str]:
    names = schema.entity_names
    for kind in schema.relations:
        for end in (end for label, end in roles if label == kind.name):
            fitting = (kind.head and kind.tail and kind.head + kind.tail) if kind.symmetric else getattr(kind, end)
            names = [name for name in names if name in fitting] or names
    return names


def _seen(entity: Entity, prediction: Document, allowed: list[str]) -> str:
    """Its own type, the only one allowed, or that of the found name that overlaps it most. Otherwise nothing."""
    if entity.label != UNTYPED or len(allowed) == 1:
        return entity.label if entity.label != UNTYPED else allowed[0]
    near = [found for found in prediction.entities or [] if found.start < entity.end and entity.start < found.end]
    for found in sorted(near, key=lambda e: abs(e.start - entity.start) + abs(e.end - entity.end)):
        alike = [name for name in allowed if kind_of(name) is kind_of(found.label) is not Kind.TERM]  # `Person`, `PER`
        if found.label in allowed or len(alike) == 1:
            return found.label if found.label in allowed else alike[0]
    return ""
