"""What a joint model knows besides its weights, and the tables that follow from it."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from relatum.models.passages.cutting import Reading
from relatum.schema import Schema


class Overlap(NamedTuple):
    """Two entity types that overlap in the training data, and the score that the less sure one needs."""

    longer: int
    shorter: int
    nested: bool
    needed: float


@dataclass(frozen=True)
class Thresholds:
    entity: float = 0.4
    relation: float = 0.4
    relation_given_entities: float = 0.4
    plain_fact: float = 0.5  # a relation that is only probably asserted, but less surely than this, is left out


@dataclass(frozen=True)
class Settings:
    """Types are given by their position in the schema, so that renaming one needs no training.

    The entity kind after the schema's last is a piece: one part of a discontinuous entity.
    """

    encoder: str
    layers: int
    reading: Reading
    span_width: int  # in words
    span_classes: list[list[int]]  # the sets of kinds that a span may have; the first is empty
    overlaps: list[Overlap]
    discontinuous: list[int]  # entity types that may have gaps
    reflexive: list[int]  # relation types that may link an entity to itself
    companions: list[list[int]]  # two relation types that may share a pair
    statuses: list[str]
    finds_entities: bool
    thresholds: Thresholds = field(default_factory=Thresholds)
    precision: str = "int8"

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Settings":
        parts: dict[str, Any] = {
            "reading": Reading(**data["reading"]),
            "overlaps": [Overlap(*overlap) for overlap in data["overlaps"]],
            "thresholds": Thresholds(**data["thresholds"]),
        }
        return cls(**data | parts)


class Labels:
    """The numbering of types that the network, its targets and its decoding share."""

    def __init__(self, schema: Schema, settings: Settings) -> None:
        self.kinds = [*schema.entity_names, ""]
        self.piece = len(schema.entities)
        self.relations = schema.relation_names
        # A pair's outputs: each relation, then "are consecutive pieces of one entity" for each type with gaps.
        self.links = [*self.relations, *(f"pieces of {self.kinds[kind]}" for kind in settings.discontinuous)]
        self.symmetric = np.array([r.symmetric for r in schema.relations] + [False] * len(settings.discontinuous), bool)
        self.reflexive = np.isin(np.arange(len(self.links)), settings.reflexive)
        self.overlap_needs = {overlap[:3]: overlap.needed for overlap in settings.overlaps}
        self.class_kinds = np.array([np.isin(np.arange(len(self.kinds)), kinds) for kinds in settings.span_classes])
        self.allowed = np.zeros((len(self.kinds), len(self.kinds), len(self.links)), bool)
        for h, head in enumerate(schema.entity_names):
            for t, tail in enumerate(schema.entity_names):
                self.allowed[h, t, : len(self.relations)] = [r.allows(head, tail) for r in schema.relations]
        self.allowed[self.piece, self.piece, len(self.relations) :] = True
        self.takes_part = [self.allowed[k].any() or self.allowed[:, k].any() for k in range(len(self.kinds))]

    def possible_links(self, kinds: np.ndarray) -> np.ndarray:
        """[head, tail, link]: what the schema allows between entities of these kinds."""
        possible: np.ndarray = self.allowed[kinds[:, None], kinds]
        each = np.arange(len(kinds))
        possible[each, each] &= self.reflexive
        return possible
