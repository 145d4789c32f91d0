"""Where a relation was read: the document, the sentence and the two mentions."""

import re
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from relatum.document import Document, Entity, Span, Spans

LONGEST_QUOTE = 1500  # characters; beyond it, only the surroundings of each mention are quoted
SURROUNDINGS = 300
GAP = " […] "
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
META_KEYS = {
    "date": ("date", "published", "published_at", "publication_date", "date_publication", "fecha"),
    "title": ("title", "headline", "titre", "título", "titulo"),
    "url": ("url", "link", "lien", "enlace"),
}


@dataclass(slots=True, eq=False)
class Source:
    """A document, without its text."""

    id: str
    article: int  # equal for reprints
    date: str | None = None
    title: str | None = None
    url: str | None = None

    @property
    def day(self) -> str | None:
        """The date, if it is one that sorts."""
        return self.date if self.date and _ISO_DAY.fullmatch(self.date) else None


class Mention(NamedTuple):
    label: str
    spans: Spans  # within the quoted sentence


@dataclass(slots=True, eq=False)
class Evidence:
    """One reading of a relation. Adding a mention's shift to its spans gives offsets in the document."""

    source: Source
    sentence: str
    head: Mention
    tail: Mention
    head_shift: int
    tail_shift: int
    score: float | None = None
    page: int | None = None
    checked: bool = False
    reprints: list[Source] | None = None

    def to_json(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "document": self.source.id,
            "sentence": self.sentence,
            "head": shifted(self.head.spans, self.head_shift),
            "tail": shifted(self.tail.spans, self.tail_shift),
            "head_in_sentence": self.head.spans,
            "tail_in_sentence": self.tail.spans,
            "score": self.score,
            "date": self.source.date,
        }
        for key, value in (("page", self.page), ("title", self.source.title), ("url", self.source.url)):
            if value:
                record[key] = value
        if self.checked:
            record["checked"] = True
        if self.reprints:
            record["reprints"] = [source.id for source in self.reprints]
        return record


def source_of(document: Document, name: str, article: int) -> Source:
    source = Source(name, article)
    for key, value in document.meta.items():
        if (field := _meta_field(key)) and value not in (None, "") and getattr(source, field) is None:
            setattr(source, field, _day(str(value)) if field == "date" else str(value))
    return source


def quote(document: Document, sentences: list[Span], source: Source, head: Entity, tail: Entity) -> Evidence:
    """The sentence that holds both mentions, or the sentences from one to the other."""
    first, second = (head, tail) if head.start <= tail.start else (tail, head)
    start, end = _whole_sentences(sentences, first.start, max(first.end, second.end))
    text, shifts = document.text, (start, start)
    if end - start <= LONGEST_QUOTE:
        sentence = text[start:end]
    else:
        (start, stop), (resume, end) = _surroundings(sentences, first), _surroundings(sentences, second)
        if resume <= stop:
            sentence, shifts = text[start : max(stop, end)], (start, start)
        else:
            sentence = text[start:stop] + GAP + text[resume:end]
            shifts = (start, resume - (stop - start + len(GAP)))
    head_shift, tail_shift = shifts if first is head else shifts[::-1]
    evidence = Evidence(
        source, sentence, _mention(head, head_shift), _mention(tail, tail_shift), head_shift, tail_shift
    )
    pages = document.meta.get("pages")
    if isinstance(pages, list):
        with suppress(TypeError):  # the key may be a user's own
            evidence.page = bisect_right(pages, first.start)
    return evidence


def _whole_sentences(sentences: list[Span], start: int, end: int) -> Span:
    if not sentences:
        return start, end
    first = sentences[max(bisect_right(sentences, start, key=itemgetter(0)) - 1, 0)]
    last = sentences[max(bisect_right(sentences, end - 1, key=itemgetter(0)) - 1, 0)]
    return min(first[0], start), max(last[1], end)


def _surroundings(sentences: list[Span], entity: Entity) -> Span:
    start, end = _whole_sentences(sentences, entity.start, entity.end)
    return max(start, entity.start - SURROUNDINGS), min(end, entity.end + SURROUNDINGS)


def _mention(entity: Entity, shift: int) -> Mention:
    return _shared_mention(entity.label, shifted(entity.spans, -shift))


def shifted(spans: Spans, shift: int) -> Spans:
    return tuple([(start + shift, end + shift) for start, end in spans]) if shift else spans


# A million mentions have few distinct positions in their sentences, and few distinct days: share the objects.
_shared_mention = lru_cache(maxsize=1 << 16)(Mention)


@lru_cache(maxsize=1 << 15)
def _day(written: str) -> str:
    """The day of an ISO date and time. Any other spelling is kept, since 01/02/2026 could be two days."""
    with suppress(ValueError):
        return date.fromisoformat(written.strip()[:10]).isoformat()
    return written


@lru_cache(maxsize=1 << 10)
def _meta_field(key: str) -> str | None:
    return next((field for field, keys in META_KEYS.items() if str(key).strip().casefold() in keys), None)
