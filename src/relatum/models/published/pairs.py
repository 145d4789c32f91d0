"""Candidate pairs of entities, aligned to a parse, and what the labels say about each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from relatum.document import UNTYPED, Document, Entity, JudgedPair, Relation
from relatum.models.published.parsing import Parse, Parser
from relatum.models.published.passages import Layout
from relatum.schema import Schema
from relatum.scoring.items import Coverage
from relatum.text.words import words_touching

PairKey = tuple[int, int, int]  # document, head, tail
NONE = 0  # the class of a pair with no relation


@dataclass(frozen=True, slots=True)
class Pair:
    """Two entities as positions among the tokens of a parse, with their types."""

    parse: Parse
    head: list[int]
    tail: list[int]
    head_type: str
    tail_type: str


def align(parse: Parse, offset: int, head: Entity, tail: Entity) -> Pair | None:
    """Place two entities in the parse of the passage that begins at `offset`. None if one has no token."""
    spans = [[(start - offset, end - offset) for start, end in entity.spans] for entity in (head, tail)]
    parse = parse.cut_at(edge for span in spans[0] + spans[1] for edge in span)
    head_words, tail_words = ([word for span in own for word in words_touching(parse.spans, span)] for own in spans)
    return Pair(parse, head_words, tail_words, head.label, tail.label) if head_words and tail_words else None


def parse_pairs(
    documents: Sequence[Document], keys: Iterable[PairKey], parser: Parser, by_blanks: bool
) -> dict[PairKey, Pair]:
    """The pairs that one passage can hold, each with its parse."""
    layout = cache(lambda number: Layout(documents[number].text))
    places = {}
    for key in keys:
        entities = documents[key[0]].entities or []
        if passage := layout(key[0]).passage(entities[key[1]], entities[key[2]]):
            places[key] = documents[key[0]].text[slice(*passage)], passage[0], entities[key[1]], entities[key[2]]
    parses = parser.parse([text for text, *_ in places.values()])
    pairs = {}
    for (key, (_, offset, head, tail)), parse in zip(places.items(), parses, strict=True):
        if pair := align(parse.by_blanks if by_blanks else parse, offset, head, tail):
            pairs[key] = pair
    return pairs


def candidates(document: Document) -> list[tuple[int, int]]:
    """The pairs within a sentence, and those that somebody was asked about."""
    asked = [(j.head, j.tail) for j in document.judged or [] if isinstance(j, JudgedPair) and j.head != j.tail]
    return sorted(Layout(document.text).neighbours(document.entities or []).union(asked, (p[::-1] for p in asked)))


class Classes:
    """What a pair can be: none, or a relation with a status. Only those with an example are classes."""

    def __init__(self, schema: Schema, kinds: Iterable[Sequence[str]]) -> None:
        self.schema = schema
        self.kinds = [(label, status) for label, status in kinds]  # class n is kinds[n - 1]
        self.types = [schema.relations[schema.relation_names.index(label)] for label, _ in self.kinds]
        self.ruled_out = cache(self._ruled_out)

    @classmethod
    def seen_in(cls, documents: Iterable[Document], schema: Schema) -> "Classes":
        kinds = {(r.label, r.status) for document in documents for r in document.relations or []}
        return cls(schema, sorted(kind for kind in kinds if kind[0] in schema.relation_names))

    def __len__(self) -> int:
        return len(self.kinds) + 1

    def _ruled_out(self, head_type: str, tail_type: str) -> np.ndarray:
        is_typed = self.schema.entity_names != [UNTYPED]
        return np.array([False, *(is_typed and not kind.allows(head_type, tail_type) for kind in self.types)])

    def possible(self, document: Document) -> list[tuple[int, int]]:
        """The candidates that the schema allows a relation for."""
        labels = [entity.label for entity in document.entities or []]
        return [(h, t) for h, t in candidates(document) if not self.ruled_out(labels[h], labels[t])[1:].all()]

    def excluded(self, document: Document) -> dict[tuple[int, int], np.ndarray]:
        """For each pair that was judged, the classes that it is known not to be."""
        entities, coverage = document.entities or [], Coverage(document)
        spans = [entity.spans for entity in entities]
        listed = defaultdict(list)
        for relation in document.relations or []:
            if (kind := (relation.label, relation.status)) in self.kinds:
                number = self.kinds.index(kind)
                listed[relation.head, relation.tail].append(number + 1)
                if self.types[number].symmetric:
                    listed[relation.tail, relation.head].append(number + 1)
        targets = {}
        for head, tail in self.possible(document):
            if (head, tail) in listed:
                targets[head, tail] = ~np.isin(np.arange(len(self)), listed[head, tail])
                continue
            judged = [coverage.has_relation(kind.name, spans[head], spans[tail], kind.symmetric) for kind in self.types]
            if any(judged):
                ruled_out = self.ruled_out(entities[head].label, entities[tail].label)
                targets[head, tail] = np.array([False, *judged]) | ruled_out
        return targets

    def by_relation(self, probabilities: np.ndarray) -> np.ndarray:
        """From classes to the schema's relations, whatever their status."""
        belongs = [[label == name for name in self.schema.relation_names] for label, _ in self.kinds]
        return probabilities[:, 1:] @ np.array(belongs, np.float32).reshape(len(self.kinds), len(self.schema.relations))

    def relations(self, found: Iterable[tuple[int, int, int, float]]) -> list[Relation]:
        """From (head, tail, class, score). A symmetric relation is given once, with its better score."""
        best: dict[tuple[int, int, str], Relation] = {}
        for head, tail, number, score in sorted(found, key=lambda item: item[3]):
            label, status = self.kinds[number - 1]
            symmetric = self.types[number - 1].symmetric
            if symmetric and tail < head:
                head, tail = tail, head
            best[head, tail, label] = Relation(label, head, tail, score, status, symmetric)
        return [best[key] for key in sorted(best)]
