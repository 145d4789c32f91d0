"""Several models as one: each type is predicted by the model that does it best, or by the mean of two.

This is a project's model. It keeps the starter for the types where the answers have not beaten it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from relatum.document import ASSERTED, Document, Entity, JudgedPair, Judgement, Relation
from relatum.errors import ModelError
from relatum.models.base import Model, RunOptions, document_batches, kind_finder
from relatum.models.folder import Manifest
from relatum.models.passages.assembly import with_results
from relatum.models.passages.streaming import map_overlapping
from relatum.models.quick.pairs import THRESHOLD
from relatum.models.systems import load_model
from relatum.schema import Schema


@dataclass(frozen=True)
class Member:
    """One model of a blend. Each list follows the blend's schema, so that renaming a type needs no training."""

    name: str
    model: Model
    entity_names: list[str | None]  # what this model calls the type, if it knows it
    relation_names: list[str | None]
    finds: list[bool]
    shares: list[float]  # over all members, a relation's shares add up to 1, or to 0 if none has learnt it

    @classmethod
    def of(cls, name: str, model: Model, schema: Schema) -> "Member":
        """A member that does all that it can."""
        entities = [n if n in model.schema.entity_names else None for n in schema.entity_names]
        relations = [n if n in model.schema.relation_names else None for n in schema.relation_names]
        return cls(name, model, entities, relations, [bool(n) for n in entities], [float(bool(n)) for n in relations])

    def for_its_part(self) -> "Member":
        """The same, with a model that does no more than this part needs."""
        wanted = [name for name, share in zip(self.relation_names, self.shares, strict=True) if name and share]
        return replace(self, model=self.model.as_member(wanted))


class Blend(Model):
    system = "quick"

    def __init__(self, schema: Schema, members: Iterable[Member]) -> None:
        self.schema, self._kind_of = schema, kind_finder(schema)
        self.members = [member.for_its_part() for member in members if any(member.finds) or any(member.shares)]
        self.workers = max((member.model.workers for member in self.members), default=1)
        self.reads_sentences_apart = all(member.model.reads_sentences_apart for member in self.members)
        self._shared = np.array([sum(m.shares[n] > 0 for m in self.members) > 1 for n in range(len(schema.relations))])

    @classmethod
    def load(cls, folder: Path, manifest: Manifest, options: RunOptions) -> "Blend":
        members = manifest.settings["members"]
        return cls(manifest.schema, (Member(model=load_model(folder / m["name"], options), **m) for m in members))

    def write(self, folder: Path) -> dict[str, Any]:
        for member in self.members:
            member.model.save(folder / member.name)
        return {"members": [{key: v for key, v in vars(member).items() if key != "model"} for member in self.members]}

    def predict(self, documents: Iterable[Document], keep_entities: bool = False) -> Iterator[Document]:
        if not keep_entities and not any(any(member.finds) for member in self.members):
            raise ModelError(
                "This model cannot find entities yet. Give the entities with --keep-entities, or correct some whole "
                "sentences."
            )
        batches, mapped = document_batches(documents, self.workers), map_overlapping if self.workers > 1 else map
        return chain.from_iterable(mapped(lambda batch: list(self._predict(batch, keep_entities)), batches))

    def score_pairs(self, documents: Sequence[Document], pairs: Sequence[tuple[int, int, int]]) -> np.ndarray:
        result = np.zeros((len(pairs), len(self.schema.relations)), np.float32)
        for member in (member for member in self.members if any(member.shares) and pairs):
            views, places = zip(*(self._view(member, document) for document in documents), strict=True)
            rows = [row for row, (d, head, tail) in enumerate(pairs) if head in places[d] and tail in places[d]]
            own = [(d, places[d][head], places[d][tail]) for d, head, tail in (pairs[row] for row in rows)]
            scores, names = member.model.score_pairs(views, own), member.model.schema.relation_names
            for number, (name, share) in enumerate(zip(member.relation_names, member.shares, strict=True)):
                if name:
                    result[rows, number] += share * scores[:, names.index(name)]
        return result

    def _predict(self, batch: list[Document], keep_entities: bool) -> Iterator[Document]:
        finders = [] if keep_entities else [member for member in self.members if any(member.finds)]
        found = {member.name: list(member.model.predict(batch)) for member in finders}
        if not keep_entities:
            batch = [
                with_results(document, self._merged({m.name: found[m.name][number] for m in finders}), [])
                for number, document in enumerate(batch)
            ]
        proposed: list[list[Relation]] = [[] for _ in batch]
        for member in (member for member in self.members if any(member.shares)):
            for number, relations in enumerate(self._propose(member, batch, found.get(member.name))):
                proposed[number] += relations
        for document, relations in zip(batch, self._settle(batch, proposed), strict=True):
            yield with_results(document, list(document.entities or []), relations)

    def _merged(self, found: dict[str, Document]) -> list[Entity]:
        entities = [
            replace(entity, label=name)
            for member in self.members
            for name, own, finds in zip(self.schema.entity_names, member.entity_names, member.finds, strict=True)
            if finds
            for entity in found[member.name].entities or []
            if entity.label == own
        ]
        return sorted(entities, key=lambda entity: (entity.start, -entity.end, entity.label))

    def _view(self, member: Member, document: Document) -> tuple[Document, dict[int, int]]:
        """The document with the entities that a member knows, under its names, and where each one went."""
        known = {
            number: replace(entity, label=name)
            for number, entity in enumerate(document.entities or [])
            if (kind := self._kind_of(entity.label)) is not None and (name := member.entity_names[kind])
        }
        place = {number: position for position, number in enumerate(known)}
        judged: list[Judgement] = [
            replace(pair, head=place[pair.head], tail=place[pair.tail])
            for pair in document.judged or []
            if isinstance(pair, JudgedPair) and pair.head in place and pair.tail in place
        ]
        return Document(document.text, entities=list(known.values()), judged=judged), place

    def _propose(self, member: Member, batch: list[Document], found: list[Document] | None) -> Iterator[list[Relation]]:
        """A member's relations between the blend's entities. It reads again only where they are not its own."""
        views, places = zip(*(self._view(member, document) for document in batch), strict=True)
        results = {n: own for n, own in enumerate(found or []) if own.entities == views[n].entities}
        others = [n for n in range(len(batch)) if n not in results]
        results.update(zip(others, member.model.predict([views[n] for n in others], keep_entities=True), strict=True))
        kinds = zip(member.relation_names, member.shares, self.schema.relations, strict=True)
        ours = {name: kind for name, share, kind in kinds if share}
        for number, (document, place) in enumerate(zip(batch, places, strict=True)):
            numbers = list(place)
            relations = [
                replace(r, label=kind.name, head=numbers[r.head], tail=numbers[r.tail], symmetric=kind.symmetric)
                for r in results[number].relations or []
                if (kind := ours.get(r.label))
            ]
            yield [r for r in relations if self._allows(document, r.label, r.head, r.tail)]

    def _allows(self, document: Document, label: str, *ends: int) -> bool:
        entities, names = document.entities or [], self.schema.entity_names
        kinds = [names[self.schema.kind_of(entities[end].label) or 0] for end in ends]
        return self.schema.relations[self.schema.relation_names.index(label)].allows(*kinds)

    def _settle(self, batch: list[Document], proposed: list[list[Relation]]) -> list[list[Relation]]:
        """Keep what a member alone answers for. Judge the other pairs by the members' mean."""
        names = self.schema.relation_names
        settled: list[list[Relation]] = [[] for _ in batch]
        rivals: dict[tuple[int, int, int], list[Relation]] = defaultdict(list)
        for number, relations in enumerate(proposed):
            for r in relations:
                pair = number, min(r.head, r.tail), max(r.head, r.tail)
                (rivals[pair] if self._shared[names.index(r.label)] else settled[number]).append(r)
        asked = list({(pair[0], r.head, r.tail): None for pair, relations in rivals.items() for r in relations})
        means = dict(zip(asked, self.score_pairs(batch, asked) * self._shared, strict=True))
        for (number, _, _), relations in rivals.items():
            scores = [float(means[number, r.head, r.tail][names.index(r.label)]) for r in relations]
            best = relations[int(np.argmax(scores))]
            if means[number, best.head, best.tail].sum() >= THRESHOLD:
                # If either member doubts that it is a plain fact, it is not given as one.
                status = next((r.status for r in relations if r.status != ASSERTED), ASSERTED)
                settled[number].append(replace(best, score=round(max(scores), 3), status=status))
        return settled
