"""Matching imported labels to a project's types, however they were spelled, and even if names came with none."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from relatum.document import UNTYPED, Document, Entity
from relatum.errors import InputError
from relatum.models.base import Model
from relatum.project.type_ids import Types
from relatum.schema import Schema, loose_key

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


def lacks_types(documents: Sequence[Document], schema: Schema) -> bool:
    """Whether names came without a type, to a project that has types of its own."""
    is_typed = bool(schema.entities) and UNTYPED not in schema.entity_names
    return is_typed and any(entity.label == UNTYPED for d in documents for entity in d.entities or [])


def with_types(documents: Sequence[Document], schema: Schema, model: Model | None) -> list[Document]:
    """Give each untyped name the type that the model sees there, or else the usual one for its part in a relation.

    What is learnt about a type that no model finds would never apply.
    """
    found = model.predict(Document(d.text) for d in documents) if model else (Document("") for _ in documents)
    seen = [
        [_seen(entity, prediction, _allowed(roles, schema)) for entity, roles in _roles(document)]
        for document, prediction in zip(documents, found, strict=True)
    ]
    usual: dict[Role | None, Counter[str]] = defaultdict(Counter)
    for document, labels in zip(documents, seen, strict=True):
        for (_, roles), label in zip(_roles(document), labels, strict=True):
            for role in [*roles, None] if label else ():
                usual[role][label] += 1

    def likeliest(entity: Entity, roles: list[Role]) -> str:
        allowed = _allowed(roles, schema)
        counts = sum((usual[role] for role in roles), Counter[str]())
        best = max(allowed, key=lambda name: (counts[name], usual[None][name]))
        if len(allowed) > 1 and not (counts if roles else usual[None])[best]:
            raise InputError(
                f"The labels give no type for {entity.text!r}, and no model can tell it yet. Give each name one of "
                f"{', '.join(allowed)}: in a table, as head_type and tail_type."
            )
        return best

    typed = []
    for document, labels in zip(documents, seen, strict=True):
        parts = zip(_roles(document), labels, strict=True)
        entities = [replace(entity, label=label or likeliest(entity, roles)) for (entity, roles), label in parts]
        typed.append(replace(document, entities=entities))
    return typed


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
    fitting = (found for found in prediction.entities or [] if found.label in allowed)
    near = [found for found in fitting if found.start < entity.end and entity.start < found.end]
    return min(near, key=lambda e: abs(e.start - entity.start) + abs(e.end - entity.end)).label if near else ""
