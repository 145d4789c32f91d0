"""What makes a document valid, whichever format it came from."""

import math
import re
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from relatum.document import STATUSES, Document, JudgedMention, JudgedPair, Relation, Spans
from relatum.errors import InputError, Invalid
from relatum.formats import limits

T = TypeVar("T")

UNNAMED = "RELATION"  # the label of a relation that its format leaves without a type
STATUS_MARK = "--"  # `dirige--former`, in formats that have no place for a status

_NOT_IN_A_NAME = re.compile(r"[\x00-\x1f\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class at:
    """Turns whatever a malformed record makes its parser raise into a message with the place.

    A class, because a generator would cost more than reading a short record.
    """

    def __init__(self, place: str, format: str = "jsonl") -> None:
        self.place, self.format = place, format

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is None:
            return
        if isinstance(error, Invalid):
            raise InputError(f"{self.place}: {error}") from None
        if isinstance(error, LookupError | TypeError | ValueError | AttributeError | OverflowError | RecursionError):
            fault = f"{error} is missing" if isinstance(error, KeyError) else str(error)
            raise InputError(
                f"{self.place}: this does not follow the {self.format} layout ({fault[:200]}). "
                "Correct it, or name its format with --from."
            ) from None


def shown(value: Any) -> str:
    """A value, cut to fit in a message."""
    text = repr(value)
    return text if len(text) <= 70 else f"{text[:67]}..."


def whole(value: Any) -> int:
    """An offset or a position, which a spreadsheet or pandas may have turned into `12.0` or `"12"`."""
    if type(value) is int:
        return value
    if isinstance(value, str | float) and (match := re.fullmatch(r"\s*(-?\d{1,18})(\.0*)?\s*", str(value))):
        return int(match[1])
    raise Invalid(f"{shown(value)} is not a whole number. Give offsets and positions as integers.")


def identifier(value: Any) -> str | None:
    return None if value is None or value == "" else str(value)


def entity_named(positions: dict[Any, T], name: Any) -> T:
    """The position of the entity that a relation refers to by its id."""
    if name not in positions:
        raise Invalid(f"a relation refers to entity {shown(name)}, which is missing. Add it or remove the relation.")
    return positions[name]


def check_spans(spans: Spans, length: int) -> None:
    if not spans:
        raise Invalid('an entity has no span. Give it one, as in "spans": [[0, 12]].')
    previous_end = 0
    for start, end in spans:
        if start < 0 or end > length:
            raise Invalid(
                f"the span [{start}, {end}] is outside the text, which has {length} characters. "
                "Count code points from 0, with the end excluded."
            )
        if start >= end:
            raise Invalid(f"the span [{start}, {end}] is empty. Its end must come after its start.")
        if start < previous_end:
            raise Invalid(f"the spans {shown(spans)} of one entity overlap or are out of order. Correct them.")
        previous_end = end


def check_kinds(text: Any, meta: Any) -> None:
    if not isinstance(text, str):
        raise Invalid(f"the text is {shown(text)}, not a string. Give the document's text.")
    if not isinstance(meta, dict):
        raise Invalid(f'"meta" is {shown(meta)}. Make it an object, as in {{"date": "2026-03-02"}}.')


def checked(document: Document) -> Document:
    """The document, if all its parts fit together. Otherwise raise `Invalid`."""
    text, entities = document.text, document.entities or []
    check_kinds(text, document.meta)
    for labels in (document.entities, document.relations):
        if not labels and labels not in (None, []):
            raise Invalid(f"{shown(labels)} stands for a list of labels. Write [] for none, or leave it out.")
    _check_characters(text)
    _check_values(document.id, 0)
    _check_values(document.meta, limits.META_NESTING)
    for entity in entities:
        _check_label(entity.label, entity.score)
        check_spans(entity.spans, len(text))
    for relation in document.relations or []:
        _check_label(relation.label, relation.score)
        _check_ends(relation, len(entities))
        if relation.status not in STATUSES:
            raise Invalid(f"unknown status {shown(relation.status)}. Use one of: {', '.join(STATUSES)}.")
    for judgement in document.judged or []:
        if isinstance(judgement, JudgedPair):
            _check_ends(judgement, len(entities))
        elif isinstance(judgement, JudgedMention):
            check_spans(judgement.spans, len(text))
        elif judgement.span != (0, 0):
            check_spans((judgement.span,), len(text))
    return document


def marked_label(relation: Relation) -> str:
    """The label, with the status unless it is a plain fact."""
    return relation.label if relation.status == STATUSES[0] else f"{relation.label}{STATUS_MARK}{relation.status}"


def unmarked(relation: Relation) -> Relation:
    """The reverse of `marked_label`."""
    label, _, status = relation.label.rpartition(STATUS_MARK)
    return replace(relation, label=label, status=status) if label and status in STATUSES[1:] else relation


def _check_label(label: Any, score: Any) -> None:
    if not (isinstance(label, str) and _is_name(label)):
        raise Invalid(f"the label {shown(label)} is not a name. Give each entity and relation its type.")
    if score is not None and not (isinstance(score, (int, float)) and math.isfinite(score)):
        raise Invalid(f"the score {shown(score)} is not a number. Correct it or leave it out.")


@lru_cache(maxsize=1024)
def _is_name(label: str) -> bool:
    return bool(label.strip()) and not _NOT_IN_A_NAME.search(label)


def _check_ends(pair: Relation | JudgedPair, count: int) -> None:
    for end in (pair.head, pair.tail):
        if not 0 <= end < count:
            what = f"the relation {shown(pair.label)}" if isinstance(pair, Relation) else "a judged pair"
            raise Invalid(
                f"{what} refers to entity {end}, which is missing: the document has {count}. "
                'Make "head" and "tail" positions in "entities", counted from 0.'
            )


def _check_characters(text: str) -> None:
    if not text.isascii() and (half := _SURROGATE.search(text)):
        raise Invalid(
            f"{half[0]!a} at offset {half.start()} is half of a character, as when an emoji is cut. Remove it."
        )


def _check_values(value: Any, depth_left: int) -> None:
    if isinstance(value, str):
        _check_characters(value)
    elif isinstance(value, (dict, list)):
        if depth_left < 0:
            raise Invalid(f'"meta" is nested more than {limits.META_NESTING} levels deep. Flatten it.')
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_values(item, depth_left - 1)
