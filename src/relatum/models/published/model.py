"""A trained published system: something that finds entities, and a network that classifies their pairs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.torch import save_file

from relatum.document import Document
from relatum.errors import ModelError
from relatum.models.base import Model, document_batches
from relatum.models.published.deepner import Tagger
from relatum.models.published.features import Features
from relatum.models.published.names import NameFinder
from relatum.models.published.parsing import load_parser
from relatum.models.published.passages import parse_pieces
from relatum.models.published.relations import RelationFinder
from relatum.models.published.settings import Settings
from relatum.models.published.vectors import FileVectors
from relatum.schema import Schema, respell

TAGGER_WEIGHTS, PAIR_WEIGHTS = "tagger.safetensors", "pairs.safetensors"


@dataclass
class PublishedModel(Model):
    system: str
    schema: Schema
    language: str
    settings: Settings
    features: Features
    entities: Tagger | NameFinder | None  # None if the training data taught nothing about finding them
    relations: RelationFinder | None  # None if it had no relation

    def predict(self, documents: Iterable[Document], keep_entities: bool = False) -> Iterator[Document]:
        for batch in document_batches(documents, self.workers):
            given = batch if keep_entities else self._with_entities(batch)
            found = self.relations.find(respell(given, self.schema)) if self.relations else [[] for _ in given]
            for document, relations in zip(given, found, strict=True):
                yield Document(document.text, document.id, document.meta, list(document.entities or []), relations)

    def _with_entities(self, documents: list[Document]) -> list[Document]:
        if self.entities is None:
            raise ModelError(
                f"This {self.system} model cannot find entities, as its training data did not show how. "
                "Give it documents with entities and --keep-entities, or train it on fully labelled sentences."
            )
        pieces = parse_pieces(documents, load_parser(self.language))
        found = iter(self.entities.find([parse for own in pieces for _, parse in own]))
        results = []
        for document, own in zip(documents, pieces, strict=True):
            entities = [replace(e, spans=((e.start + at, e.end + at),)) for at, _ in own for e in next(found)]
            results.append(Document(document.text, document.id, document.meta, entities))
        return results

    def score_pairs(self, documents: Sequence[Document], pairs: Sequence[tuple[int, int, int]]) -> np.ndarray:
        if self.relations is None:
            return np.zeros((len(pairs), len(self.schema.relations)), np.float32)
        return self.relations.classes.by_relation(self.relations.probabilities(respell(documents, self.schema), pairs))

    def write(self, folder: Path) -> dict[str, Any]:
        saved: dict[str, Any] = {
            "language": self.language,
            "switches": self.settings.model_dump(exclude={"vectors"}),
            "dependencies": self.features.dependencies,
            "own_vectors": isinstance(self.features.vectors, FileVectors),
        }
        if isinstance(self.features.vectors, FileVectors):
            self.features.vectors.save(folder)
        if isinstance(self.entities, Tagger):
            save_file(self.entities.network.state_dict(), folder / TAGGER_WEIGHTS)
            saved["learned_rules"] = self.entities.learned_rules
        elif self.entities:
            saved["name_types"] = self.entities.types
        if self.relations:
            save_file(self.relations.network.state_dict(), folder / PAIR_WEIGHTS)
            self.relations.network.save_extras(folder)
            saved["classes"] = self.relations.classes.kinds
        return saved
