"""Where a relation was read: the document, the sentence and the two mentions."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from relatum.document import Document, Span, Spans, shifted
from relatum.text.sentences import split_sentences

LONGEST_QUOTE = 1500  # characters; beyond it, only the surroundings of each mention are quoted
SURROUNDINGS = 300
GAP = " […] "
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_ISO_PERIOD = re.compile(r"\d{4}(-\d\d){0,2}")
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
        """The date, if it is one that sorts. A year or a month stands for its first day."""
        return f"{self.date}-01-01"[:10] if self.date and _ISO_PERIOD.fullmatch(self.date) else None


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

    def copy_in(self, source: Source) -> "Evidence":
        shifts = self.head_shift, self.tail_shift
        return Evidence(source, self.sentence, self.head, self.tail, *shifts, self.score, self.page, self.checked)

    def turn_round(self) -> None:
        self.head, self.tail, self.head_shift, self.tail_shift = self.tail, self.head, self.tail_shift, self.head_shift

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
        if self.page:
            record["page"] = self.page
        if self.source.title:
            record["title"] = self.source.title
        if self.source.url:
            record["url"] = self.source.url
        if self.checked:
            record["checked"] = True
        if self.reprints:
            record["reprints"] = [source.id for source in self.reprints]
        return record


def document_name(id: str | None, number: int) -> str:
    """A document with no id goes by its position in the input, from 1."""
    return id or f"#{number}"


def source_of(document: Document, name: str, article: int) -> Source:
    source = Source(name, article)
    for key, value in document.meta.items():
        if (field := _meta_field(key)) and value not in (None, "") and getattr(source, field) is None:
            setattr(source, field, _day(str(value)) if field == "date" else str(value))
    return source


def sentences_of(document: Document) -> list[Span]:
    """Splitting is slow, and only quotes need it."""
    return split_sentences(document.text) if document.relations else []


def quotes(document: Document, sentences: list[Span], source: Source) -> Iterator[Evidence]:
    """For each relation, the sentence that holds both mentions, or the sentences from one to the other."""
    entities, text, pages = document.entities or [], document.text, document.meta.get("pages")
    starts = [start for start, _ in sentences]
    quoted: dict[str, str] = {}  # one copy of a sentence for all its relations

    def whole_sentences(start: int, end: int) -> Span:
        if not sentences:
            return start, end
        first, last = bisect_right(starts, start, 1) - 1, bisect_right(starts, end - 1, 1) - 1
        return min(starts[first], start), max(sentences[last][1], end)

    def surroundings(spans: Spans) -> Span:
        start, end = whole_sentences(spans[0][0], spans[-1][1])
        return max(start, spans[0][0] - SURROUNDINGS), min(end, spans[-1][1] + SURROUNDINGS)

    for relation in document.relations or []:
        head, tail = entities[relation.head], entities[relation.tail]
        first, second = (head.spans, tail.spans) if head.spans <= tail.spans else (tail.spans, head.spans)
        start, end = whole_sentences(first[0][0], max(first[-1][1], second[-1][1]))
        if end - start <= LONGEST_QUOTE:
            sentence, shifts = text[start:end], (start, start)
        else:
            sentence, shifts = _abridged(text, surroundings(first), surroundings(second))
        head_shift, tail_shift = shifts if first is head.spans else shifts[::-1]
        yield Evidence(
            source,
            quoted.setdefault(sentence, sentence),
            _shared_mention(head.label, shifted(head.spans, -head_shift)),
            _shared_mention(tail.label, shifted(tail.spans, -tail_shift)),
            head_shift,
            tail_shift,
            relation.score,
            _page(pages, first[0][0]) if isinstance(pages, list) else None,
        )


def _abridged(text: str, first: Span, second: Span) -> tuple[str, tuple[int, int]]:
    """The two stretches as one quote, and the shift of each."""
    (start, stop), (resume, end) = first, second
    if resume <= stop:
        return text[start : max(stop, end)], (start, start)
    return text[start:stop] + GAP + text[resume:end], (start, resume - (stop - start + len(GAP)))


def _page(pages: list, offset: int) -> int | None:
    with suppress(TypeError):  # the key may be a user's own
        return bisect_right(pages, offset)
    return None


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
