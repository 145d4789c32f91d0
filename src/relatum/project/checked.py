"""A project's model, with people having the last word on the documents that they judged."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from relatum.document import Document
from relatum.models.base import Model
from relatum.project.overlay import overlay, within_schema

if TYPE_CHECKING:
    import numpy as np


class CheckedModel(Model):
    """A document is recognised by its text. Saving gives the `learner` alone, and so leaks no document."""

    def __init__(self, learner: Model, judged: Iterable[Document]) -> None:
        self.learner, self.system, self.schema = learner, learner.system, learner.schema
        self._judged = {document.text: within_schema(document, self.schema) for document in judged}

    def predict(self, documents: Iterable[Document], keep_entities: bool = False) -> Iterator[Document]:
        return (self.checked(found, keep_entities) for found in self.learner.predict(documents, keep_entities))

    def score_pairs(self, documents: Sequence[Document], pairs: Sequence[tuple[int, int, int]]) -> "np.ndarray":
        return self.learner.score_pairs(documents, pairs)

    def write(self, folder: Path) -> dict[str, Any]:
        return self.learner.write(folder)

    def checked(self, found: Document, keep_entities: bool) -> Document:
        if found.text not in self._judged:
            return found
        checked = corrected(found, self._judged[found.text])
        return _between_entities_of(found, checked) if keep_entities else checked


def corrected(found: Document, judged: Document) -> Document:
    """A prediction as people corrected it. Only the relations that they gave have no score."""
    unscored = [replace(relation, score=None) for relation in judged.relations or []]
    return replace(overlay(found, replace(judged, relations=unscored)), judged=None)


def _between_entities_of(given: Document, checked: Document) -> Document:
    """The given entities as they are, with the checked relations that join two of them."""
    by_spans = {entity.spans: index for index, entity in enumerate(given.entities or [])}
    exactly = {(entity.label, entity.spans): index for index, entity in enumerate(given.entities or [])}
    places = [
        exactly.get((entity.label, entity.spans), by_spans.get(entity.spans)) for entity in checked.entities or []
    ]
    relations = [
        replace(relation, head=head, tail=tail)
        for relation in checked.relations or []
        if (head := places[relation.head]) is not None and (tail := places[relation.tail]) is not None
    ]
    return replace(given, relations=relations)
