"""relatum in a spaCy pipeline: `nlp.add_pipe("relatum", config={"model": "starter"})`.

spaCy imports this module whenever it loads any pipeline, so heavy imports wait until they are needed.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

import relatum
from relatum.document import Document, Entity

KEY = "relatum"  # in `doc.spans`, and in `doc.user_data`, where the record is JSON so that DocBin can save it


class SpanRelation(NamedTuple):
    head: Span
    label: str
    tail: Span
    score: float | None
    status: str


class Component:
    """Sets `doc.ents`, `doc.spans["relatum"]`, `doc._.relations` and `doc._.relatum`."""

    def __init__(self, model: str, keep_entities: bool) -> None:
        self.model, self.keep_entities = relatum.load(model), keep_entities

    def __call__(self, doc: Doc) -> Doc:
        (doc,) = self.pipe([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        """The model makes its own batches, by length."""
        from relatum.formats.jsonl import to_record

        docs, ahead = tee(docs)
        results = self.model.extract_many(map(self._document, ahead), keep_entities=self.keep_entities)
        for doc, result in zip(docs, results, strict=True):
            doc.user_data[KEY] = json.dumps(to_record(result))
            doc.spans[KEY] = [span for entity in result.entities if (span := _span(doc, entity)) is not None]
            if not self.keep_entities:
                doc.ents = filter_spans(doc.spans[KEY])  # they may not overlap, so the longest stay
            yield doc

    def _document(self, doc: Doc) -> Document:
        entities = [Entity(span.label_, ((span.start_char, span.end_char),)) for span in doc.ents]
        return Document(doc.text, entities=entities if self.keep_entities else None)


@Language.factory(
    "relatum",
    default_config={"model": "starter", "keep_entities": False},
    assigns=["doc.ents", "doc.spans", "doc._.relations", "doc._.relatum"],
)
def make_component(nlp: Language, name: str, model: str, keep_entities: bool) -> Component:
    """With `keep_entities`, the model only finds relations between the entities already in `doc.ents`."""
    Doc.set_extension("relatum", getter=_result, force=True)
    Doc.set_extension("relations", getter=_relations, force=True)
    return Component(model, keep_entities)


def _span(doc: Doc, entity: Entity) -> Span | None:
    """A span is whole tokens with no gap. The exact offsets stay in `doc._.relatum`."""
    return doc.char_span(entity.start, entity.end, entity.label, alignment_mode="expand")


def _result(doc: Doc) -> Document:
    from relatum.formats.jsonl import from_record

    record = json.loads(doc.user_data.get(KEY, "{}"))
    return from_record(record) if record.get("text") == doc.text else Document(doc.text)  # a slice copies the whole's


def _relations(doc: Doc) -> list[SpanRelation]:
    result = _result(doc)
    spans = [_span(doc, entity) for entity in result.entities or []]
    return [SpanRelation(spans[r.head], r.label, spans[r.tail], r.score, r.status) for r in result.relations or []]
