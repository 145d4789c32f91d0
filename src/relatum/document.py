"""The record that everything passes around: a text, its entities and its relations.

Offsets are code points into the untouched text, end exclusive. `None` means that nobody looked,
and an empty list that somebody looked and found nothing.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from relatum.errors import Invalid

Span = tuple[int, int]
Spans = tuple[Span, ...]
Types = tuple[str, ...] | None  # the types on offer when something was judged; None is all of them

UNTYPED = "ENTITY"  # the label of an entity that its format leaves without a type
ASSERTED = "asserted"
STATUSES = (ASSERTED, "former", "denied", "planned", "alleged")
MOST_MENTIONED = 200_000_000  # characters in all of a document's entities, each of which holds a copy of its words


@dataclass(frozen=True, slots=True)
class Entity:
    """One mention. It has several spans, in text order, only when it is discontinuous."""

    label: str
    spans: Spans
    score: float | None = None
    text: str = field(default="", compare=False)  # filled in by the document

    @property
    def start(self) -> int:
        return self.spans[0][0]

    @property
    def end(self) -> int:
        return self.spans[-1][1]


@dataclass(frozen=True, slots=True)
class Relation:
    """A typed link between two of a document's entities, given by their positions."""

    label: str
    head: int
    tail: int
    score: float | None = None
    status: str = ASSERTED
    symmetric: bool = False


@dataclass(frozen=True, slots=True)
class JudgedStretch:
    """Inside this stretch, every entity and relation of these types is listed."""

    span: Span
    entity_types: Types = None
    relation_types: Types = None


@dataclass(frozen=True, slots=True)
class JudgedMention:
    """Exactly these spans were checked: they have none of these types unless it is listed."""

    spans: Spans
    entity_types: Types = None


@dataclass(frozen=True, slots=True)
class JudgedPair:
    """This ordered pair of entities was checked: it has none of these types unless it is listed."""

    head: int
    tail: int
    relation_types: Types = None


Judgement = JudgedStretch | JudgedMention | JudgedPair


@dataclass(slots=True)
class Document:
    """A text and what is known about it. With `judged`, whatever it does not cover is unknown."""

    text: str
    id: str | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    entities: list[Entity] | None = None
    relations: list[Relation] | None = None
    judged: list[Judgement] | None = None
    # Set by reading: it has no score, but stands among a model's results and may be one where little was found.
    among_predictions: bool = field(default=False, compare=False, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        if self.entities:
            check_mentions(self.text, (entity.spans for entity in self.entities if not entity.text))
            self.entities = [e if e.text else replace(e, text=surface(self.text, e.spans)) for e in self.entities]

    def judgements(self) -> list[Judgement]:
        """What was checked, spelled out also for a document that has no `judged`."""
        if self.judged is not None:
            return self.judged
        if self.entities is None:
            return []
        return [JudgedStretch((0, len(self.text)), None, () if self.relations is None else None)]

    def is_predicted(self) -> bool:
        """Only a model gives scores."""
        entities, relations = self.entities or [], self.relations or []
        has_scores = any(e.score is not None for e in entities) or any(r.score is not None for r in relations)
        return has_scores or self.among_predictions

    def _repr_html_(self) -> str:
        from relatum.drawing import draw

        return draw(self)


def check_mentions(text: str, mentions: Iterable[Spans]) -> None:
    """Call it before taking the words of mentions that come from outside."""
    places = range(len(text))
    if sum(len(places[start:end]) for spans in mentions for start, end in spans) > MOST_MENTIONED:
        raise Invalid(
            f"its entities are together over the limit of {MOST_MENTIONED:,} characters. "
            "Check that each one's offsets cover only its own words."
        )


def surface(text: str, spans: Spans) -> str:
    """The words of a mention, with one space for each gap."""
    if len(spans) == 1:
        return text[spans[0][0] : spans[0][1]]
    return " ".join(text[start:end] for start, end in spans)


def shifted(spans: Spans, shift: int) -> Spans:
    if len(spans) == 1:  # nearly always, and three times as quick
        return ((spans[0][0] + shift, spans[0][1] + shift),)
    return tuple([(start + shift, end + shift) for start, end in spans])


def joined_spans(text: str, spans: Iterable[Span]) -> Spans:
    """Sort the spans and join those that only white space separates."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not text[joined[-1][1] : start].strip():
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        else:
            joined.append((start, end))
    return tuple(joined)


def trimmed(text: str, span: Span) -> Span:
    piece = text[span[0] : span[1]]
    start = span[0] + len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def on_offer(label: str, types: Types) -> bool:
    """Whether a judgement made with these types says anything about this label."""
    return types is None or label in types
