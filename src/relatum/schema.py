"""The entity and relation types of a model or a project."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, TypeVar
from unicodedata import normalize

from relatum.document import UNTYPED, Document, Entity, JudgedMention, JudgedPair, Judgement, Relation

Labelled = TypeVar("Labelled", Entity, Relation)

# A label is taken as symmetric when this share of its pairs is listed in both directions.
BOTH_WAYS_SHARE = 0.9


@dataclass(frozen=True)
class EntityType:
    name: str
    description: str = ""
    examples: tuple[str, ...] = ()
    display: dict[str, str] = field(default_factory=dict, hash=False)  # by language code


@dataclass(frozen=True)
class RelationType:
    name: str
    description: str = ""
    head: tuple[str, ...] = ()  # allowed entity types; empty allows all
    tail: tuple[str, ...] = ()
    symmetric: bool = False
    examples: tuple[str, ...] = ()
    display: dict[str, str] = field(default_factory=dict, hash=False)

    def allows(self, head: str, tail: str) -> bool:
        """Whether this relation may run from an entity of type `head` to one of type `tail`."""
        orders = [(head, tail), (tail, head)] if self.symmetric else [(head, tail)]
        return any((not self.head or h in self.head) and (not self.tail or t in self.tail) for h, t in orders)


@dataclass(frozen=True)
class Schema:
    entities: tuple[EntityType, ...] = ()
    relations: tuple[RelationType, ...] = ()

    @property
    def entity_names(self) -> list[str]:
        return [kind.name for kind in self.entities]

    @property
    def relation_names(self) -> list[str]:
        return [kind.name for kind in self.relations]

    def kind_of(self, label: str) -> int | None:
        """The position of an entity's type. What was learnt from names without types holds for any."""
        return self._kinds.get(label_key(label), 0 if self.entity_names == [UNTYPED] else None)

    @cached_property
    def _kinds(self) -> dict[str, int]:
        return {label_key(name): number for number, name in enumerate(self.entity_names)}

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Schema":
        def fields(kind: dict[str, Any]) -> dict[str, Any]:
            return {key: tuple(value) if isinstance(value, list) else value for key, value in kind.items()}

        return cls(
            tuple(EntityType(**fields(kind)) for kind in data["entities"]),
            tuple(RelationType(**fields(kind)) for kind in data["relations"]),
        )


def label_key(label: str) -> str:
    """Equal for two spellings of one label that differ by case, outer spaces or Unicode form."""
    return normalize("NFC", label).strip().casefold()


@lru_cache(maxsize=4096)
def loose_key(label: str) -> str:
    """Equal also for spellings that differ by accents, or by what stands between their words: `né à` and `ne_a`."""
    unaccented = re.sub("[\u0300-\u036f]", "", normalize("NFD", label_key(label)))
    return re.sub(r"(?<=\w)[\s_'’-]+(?=\w)", " ", unaccented)


def infer_schema(documents: Sequence[Document]) -> Schema:
    """The types that labelled documents use, each under its commonest spelling."""
    entity_names = _commonest_spellings(e.label for d in documents for e in d.entities or [])
    relation_names = _commonest_spellings(r.label for d in documents for r in d.relations or [])
    arguments: dict[str, set[tuple[str, str]]] = defaultdict(set)
    pairs: dict[str, set[tuple[int, int, int]]] = defaultdict(set)
    declared_symmetric = set()
    for number, document in enumerate(documents):
        kinds = [entity_names[label_key(entity.label)] for entity in document.entities or []]
        for relation in document.relations or []:
            name = relation_names[label_key(relation.label)]
            arguments[name].add((kinds[relation.head], kinds[relation.tail]))
            pairs[name].add((number, relation.head, relation.tail))
            if relation.symmetric:
                declared_symmetric.add(name)
    relations = [
        RelationType(
            name,
            head=tuple(sorted({head for head, _ in arguments[name]})),
            tail=tuple(sorted({tail for _, tail in arguments[name]})),
            symmetric=name in declared_symmetric or _listed_both_ways(pairs[name]),
        )
        for name in sorted(pairs)
    ]
    return Schema(tuple(EntityType(name) for name in sorted(set(entity_names.values()))), tuple(relations))


def respell(
    documents: Iterable[Document], schema: Schema, others: dict[tuple[str, str], str] | None = None
) -> list[Document]:
    """The documents with each label spelled as in the schema, or as `others` says by section and label.

    Labels that both lack stay as they are.
    """
    entity_names, relation_names = (
        {key(name): name for key in (loose_key, label_key) for name in names}
        for names in (schema.entity_names, schema.relation_names)
    )
    for (section, label), name in (others or {}).items():
        (entity_names if section == "entities" else relation_names)[label_key(label)] = name

    def spelled(label: str, names: dict[str, str]) -> str:
        return names.get(label_key(label)) or names.get(loose_key(label), label)

    def spell(item: Labelled, names: dict[str, str]) -> Labelled:
        label = spelled(item.label, names)
        return item if label == item.label else replace(item, label=label)

    def spell_all(types: tuple[str, ...], names: dict[str, str]) -> tuple[str, ...]:
        return tuple(spelled(label, names) for label in types)

    def spell_judgement(judgement: Judgement) -> Judgement:
        if not isinstance(judgement, JudgedPair) and judgement.entity_types:
            judgement = replace(judgement, entity_types=spell_all(judgement.entity_types, entity_names))
        if not isinstance(judgement, JudgedMention) and judgement.relation_types:
            judgement = replace(judgement, relation_types=spell_all(judgement.relation_types, relation_names))
        return judgement

    return [
        replace(
            d,
            entities=d.entities and [spell(entity, entity_names) for entity in d.entities],
            relations=d.relations and [spell(relation, relation_names) for relation in d.relations],
            judged=d.judged and [spell_judgement(judgement) for judgement in d.judged],
        )
        for d in documents
    ]


def _commonest_spellings(labels: Iterable[str]) -> dict[str, str]:
    """By `label_key`."""
    commonest: dict[str, str] = {}
    return {
        label_key(label): commonest.setdefault(loose_key(label), normalize("NFC", label).strip())
        for label, _ in Counter(labels).most_common()
    }


def _listed_both_ways(pairs: set[tuple[int, int, int]]) -> bool:
    mirrored = sum(head != tail and (document, tail, head) in pairs for document, head, tail in pairs)
    return mirrored >= BOTH_WAYS_SHARE * len(pairs)
