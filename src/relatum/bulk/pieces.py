"""The unit of work: a document, or some sentences of a long one, so that a run can stop inside it."""

import hashlib
import json
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import pairwise, tee
from typing import NamedTuple

from relatum.document import Document, Entity, Relation, shifted, surface
from relatum.formats.jsonl import from_record, to_record
from relatum.formats.records import json_line
from relatum.models.base import Model
from relatum.text.sentences import split_sentences

PIECE_CHARACTERS = 4_000  # a quarter of a second of work
CONTEXT = 1_000  # characters: more than the sentence splitter looks at on either side of a cut


class Piece(NamedTuple):
    """All that the model's findings depend on. They are stored by `digest`, so no text is worked on twice."""

    digest: bytes
    text: str
    labels: str | None  # the input's own, as JSON, if its entities are to be kept

    @classmethod
    def of(cls, text: str, labels: str | None = None) -> "Piece":
        return cls(hashlib.sha256(f"{labels}\n{text}".encode()).digest()[:16], text, labels)

    def document(self) -> Document:
        return from_record({"text": self.text, **json.loads(self.labels)}) if self.labels else Document(self.text)


class Found(NamedTuple):
    digest: bytes
    characters: int
    findings: str  # JSON that holds types, offsets and scores, and none of the text


def split(document: Document, model: Model, keep_entities: bool) -> list[Piece]:
    """At least one piece. Joined, their findings are those of the whole document."""
    text = document.text
    if keep_entities and document.entities is not None:
        record = to_record(replace(document, id=None, meta={}))
        del record["text"]
        return [Piece.of(text, json.dumps(record))]
    cuts = _cuts(text) if model.reads_sentences_apart and len(text) > 2 * PIECE_CHARACTERS else ()
    return [Piece.of(text[start:end]) for start, end in pairwise([0, *cuts, len(text)])]


def find(model: Model, pieces: Iterable[Piece], keep_entities: bool) -> Generator[Found, None, None]:
    """Run the model, in this process or in one of Ray's."""
    sent, waiting = tee(pieces)
    for piece, found in zip(waiting, model.predict((piece.document() for piece in sent), keep_entities), strict=True):
        entities = [(e.label, e.spans, e.score) for e in found.entities or []]
        relations = [(r.label, r.head, r.tail, r.score, r.status, r.symmetric) for r in found.relations or []]
        yield Found(piece.digest, len(piece.text), json.dumps([entities, relations], separators=(",", ":")))


def join(heading: str, found: Sequence[tuple[str, str]]) -> Document:
    """The document with this `heading`, from the text and the findings of each of its pieces."""
    parts = list(_in_place(found))
    entities, relations = [e for some, _ in parts for e in some], [r for _, some in parts for r in some]
    id, meta = json.loads(heading)
    return Document("".join(text for text, _ in found), id, meta, entities, relations)


def joined_line(heading: str, found: Sequence[tuple[str, str]]) -> bytes:
    """The JSON line of `join`, made piece by piece: as objects, a book's million entities take gigabytes."""
    lists = {"entities": bytearray(), "relations": bytearray()}
    for entities, relations in _in_place(found):
        record = to_record(Document("", entities=entities, relations=relations))
        for key, items in lists.items():
            if record[key]:
                items += (b", " if items else b"") + json_line(record[key])[1:-2].encode()
    opening = json_line(to_record(Document("".join(text for text, _ in found), *json.loads(heading))))[:-2].encode()
    return b"".join([opening, b', "entities": [', lists["entities"], b'], "relations": [', lists["relations"], b"]}\n"])


def lines(model: Model, documents: Iterable[Document], keep_entities: bool) -> Iterator[bytes]:
    """Each document's JSON line, as a stream that keeps nothing."""
    sent, waiting = tee((heading(document), split(document, model, keep_entities)) for document in documents)
    with closing(find(model, (piece for _, parts in sent for piece in parts), keep_entities)) as found:
        for opening, parts in waiting:
            yield joined_line(opening, [(piece.text, next(found).findings) for piece in parts])


def heading(document: Document) -> str:
    """What a record has beside its text and its findings."""
    return json.dumps([document.id, document.meta], default=str)


def _in_place(found: Iterable[tuple[str, str]]) -> Iterator[tuple[list[Entity], list[Relation]]]:
    """Each piece's findings, with the offsets and positions that they have in the whole document."""
    offset = before = 0
    for text, findings in found:
        mentions, links = json.loads(findings)
        entities = [
            Entity(label, shifted(spans, offset), score, surface(text, spans)) for label, spans, score in mentions
        ]
        yield entities, [Relation(label, head + before, tail + before, *rest) for label, head, tail, *rest in links]
        offset, before = offset + len(text), before + len(entities)


def _cuts(text: str) -> Iterator[int]:
    last = 0
    for start, _ in split_sentences(text):
        if start - last >= PIECE_CHARACTERS and _keeps_sentences(text, start):
            yield (last := start)


def _keeps_sentences(text: str, cut: int) -> bool:
    """Whether a line ends a sentence depends on the lines around it, which a cut takes away."""
    before, after = text[max(cut - CONTEXT, 0) : cut], text[cut : cut + CONTEXT]
    later = [(start + len(before), end + len(before)) for start, end in split_sentences(after)]
    return split_sentences(before) + later == split_sentences(before + after)
