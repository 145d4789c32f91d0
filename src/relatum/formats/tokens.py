"""Between offsets and tokens, for the formats that count in tokens."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from relatum.document import Document, Entity, Relation, Span, Spans
from relatum.errors import Invalid
from relatum.formats.checks import shown, whole
from relatum.formats.export import Export

LONGEST_SENTENCE = 2000  # characters; a longer one is cut between words

_STRETCH = re.compile(r"(?s).{500,600}?\s(?=\S)")
_LETTERS = r"[\w\u0300-\u036f]+"
_TOKEN = re.compile(rf"{_LETTERS}(?:[-.,&/]{_LETTERS})*(?:['’](?=\w\w))?|\S[\ufe0f\U0001f3fb-\U0001f3ff]?")
_ALREADY_TOKENS = re.compile(r" [.,](?: |$)")


@dataclass
class Tokens:
    text: str
    spans: list[Span]

    @classmethod
    def joined(cls, words: Any) -> "Tokens":
        """Tokens read from a file; their text has a space between each two."""
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise Invalid(f"the tokens are {shown(words)}. Make them a list of strings.")
        spans, start = [], 0
        for word in words:
            spans.append((start, start + len(word)))
            start += len(word) + 1
        return cls(" ".join(words), spans)

    @classmethod
    def of(cls, document: Document) -> "Tokens":
        """Tokens to write, cut wherever an entity begins or ends."""
        text, entities = document.text, document.entities or []
        pattern = re.compile(r"\S+") if _ALREADY_TOKENS.search(text) else _TOKEN
        edges = sorted({edge for entity in entities for span in entity.spans for edge in span})
        blank = {entity.spans[0] for entity in entities if entity.text.isspace()}
        spans: list[Span] = []
        for start, end in sorted({match.span() for match in pattern.finditer(text)} | blank):
            spans += pairwise([start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end])
        return cls(text, sorted(set(spans)))

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    def characters(self, first: Any, last: Any) -> Spans:
        """The offsets of the tokens from `first` to `last`, both included."""
        first, last = whole(first), whole(last)
        if not 0 <= first <= last < len(self.spans):
            raise Invalid(
                f"the span from token {first} to token {last} is outside the text, which has {len(self.spans)} "
                "tokens. Correct it; tokens are counted from 0."
            )
        return ((self.spans[first][0], self.spans[last][1]),)

    def covering(self, entity: Entity) -> tuple[int, int]:
        """An entity's first and last token."""
        return bisect_left(self.spans, (entity.start,)), bisect_left(self.spans, (entity.end,)) - 1

    def report_spacing(self, export: Export) -> None:
        export.lose("holds tokens only: lost the spacing of {} document(s)", " ".join(self.words) != self.text)


def safe_cuts(document: Document) -> list[int]:
    """The starts of sentences, after the first, that no entity or relation reaches across."""
    from relatum.text.sentences import split_sentences

    entities = document.entities or []
    pairs: list[Any] = [*(document.relations or []), *(j for j in document.judged or [] if hasattr(j, "head"))]
    ends = [(entities[pair.head], entities[pair.tail]) for pair in pairs] + [(entity, entity) for entity in entities]
    reaches = sorted(((min(a.start, b.start), max(a.end, b.end)) for a, b in ends), reverse=True)
    cuts, furthest = [], 0
    starts = []
    for start, end in split_sentences(document.text):
        endless = _STRETCH.finditer(document.text, start, end) if end - start > LONGEST_SENTENCE else []
        starts += [start, *(stretch.end() for stretch in endless)]
    for start in starts[1:]:
        while reaches and reaches[-1][0] < start:
            furthest = max(furthest, reaches.pop()[1])
        if furthest <= start:
            cuts.append(start)
    return cuts


def relation_rows(document: Document, tokens: Tokens, export: Export) -> list[list[Any]]:
    """Relations as DyGIE and CrossRE have them: the tokens of both ends, then the label."""
    places = [tokens.covering(entity) for entity in document.entities or []]
    shared = {a for a, b in pairwise(sorted(places)) if a == b}
    relations: list[Relation] = document.relations or []
    unclear = sum(places[relation.head] in shared or places[relation.tail] in shared for relation in relations)
    export.lose("links spans, not entities: {} relation(s) end on a span that has several types", unclear)
    return [[*places[relation.head], *places[relation.tail], relation.label] for relation in relations]
