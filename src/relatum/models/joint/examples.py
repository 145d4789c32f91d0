"""Training targets for one passage. Whatever nobody judged is masked, never made a negative."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from relatum.document import JudgedMention, JudgedPair, JudgedStretch, Span, Types, on_offer
from relatum.models.joint.plan import span_kinds
from relatum.models.joint.settings import Labels, Settings
from relatum.models.passages.cutting import Mention, Passage, in_text_order, mention_arrays
from relatum.models.passages.excerpts import Excerpt


@dataclass(frozen=True)
class PairTargets:
    mentions: dict[str, np.ndarray]
    known: np.ndarray  # [head, tail, link]
    status: np.ndarray  # [head, tail, link]: 0 for no link, else 1 + the status's number


@dataclass(frozen=True)
class Example:
    passage: Passage
    ruled_out: np.ndarray  # [first word, width - 1, class]: the classes that a span is known not to have
    names: dict[Span, frozenset[int]]  # the kinds of each entity that holds no other
    pairs: list[PairTargets]  # among entities, and among the pieces of discontinuous ones


def make_example(excerpt: Excerpt, labels: Labels, settings: Settings) -> Example | None:
    """The targets of a passage, or None if it teaches nothing."""
    ruled_out = _ruled_out(excerpt, labels, settings)
    pairs = [_relation_targets(excerpt, labels, settings), _piece_targets(excerpt, labels, settings)]
    pairs = [targets for targets in pairs if targets.known.any()]
    return Example(excerpt.passage, ruled_out, _innermost(excerpt, labels), pairs) if pairs or ruled_out.any() else None


def _innermost(excerpt: Excerpt, labels: Labels) -> dict[Span, frozenset[int]]:
    kinds = span_kinds(excerpt, labels.kinds[:-1])
    edges = {edge for span in kinds for edge in span}
    return {span: frozenset(kinds[span]) for span in kinds if edges.isdisjoint(range(span[0] + 1, span[1]))}


def _ruled_out(excerpt: Excerpt, labels: Labels, settings: Settings) -> np.ndarray:
    passage, width = excerpt.passage, settings.span_width
    judged = np.zeros((len(passage.words), width, len(labels.kinds)), bool)
    present = np.zeros_like(judged)
    if not settings.finds_entities:
        return np.zeros((len(passage.words), width, len(settings.span_classes)), bool)
    firsts = np.arange(len(passage.words))[:, None]
    for judgement in excerpt.document.judgements():
        if isinstance(judgement, JudgedStretch):
            offered = _offered(labels.kinds, judgement.entity_types)
            offered[labels.piece] = offered[settings.discontinuous].all()
            for first, end in passage.pieces((judgement.span,)):
                judged[(firsts >= first) & (firsts + np.arange(width) < end)] |= offered
        elif isinstance(judgement, JudgedMention) and len(judgement.spans) == 1:
            ((first, end),) = passage.pieces(judgement.spans)
            if end - first <= width:
                judged[first, end - first - 1, :-1] |= _offered(labels.kinds[:-1], judgement.entity_types)
    for (first, end), kinds in span_kinds(excerpt, labels.kinds[:-1]).items():
        if end - first <= width:
            present[first, end - first - 1, list(kinds)] = True
    has_absent_label = (judged & ~present) @ labels.class_kinds.T
    lacks_present_label = present @ ~labels.class_kinds.T
    ruled_out: np.ndarray = has_absent_label | lacks_present_label
    return ruled_out


def _relation_targets(excerpt: Excerpt, labels: Labels, settings: Settings) -> PairTargets:
    passage, document = excerpt.passage, excerpt.document
    given = [Mention(passage.pieces(e.spans), labels.kinds.index(e.label)) for e in document.entities or []]
    mentions = in_text_order(mention for mention in given if labels.takes_part[mention.kind])
    place = {number: mentions.index(mention) for number, mention in enumerate(given) if mention in mentions}
    targets = _no_targets(mentions, passage, labels)
    known, status, relations = targets.known, targets.status, slice(len(labels.relations))
    for judgement in document.judgements():
        if isinstance(judgement, JudgedStretch):
            for first, end in passage.pieces((judgement.span,)):
                inside = (targets.mentions["starts"] >= first) & (targets.mentions["ends"] < end)
                known[inside[:, None] & inside, relations] |= _offered(labels.relations, judgement.relation_types)
        elif isinstance(judgement, JudgedPair) and judgement.head in place and judgement.tail in place:
            offered = _offered(labels.relations, judgement.relation_types)
            known[place[judgement.head], place[judgement.tail], relations] |= offered
    for relation in document.relations or []:
        if relation.head in place and relation.tail in place:
            where = place[relation.head], place[relation.tail], labels.relations.index(relation.label)
            known[where], status[where] = True, 1 + settings.statuses.index(relation.status)
    known |= known.transpose(1, 0, 2) & labels.symmetric
    np.maximum(status, status.transpose(1, 0, 2) * labels.symmetric, out=status)
    known &= labels.possible_links(targets.mentions["kinds"])
    return targets


def _piece_targets(excerpt: Excerpt, labels: Labels, settings: Settings) -> PairTargets:
    chains = [
        ([Mention((piece,), labels.piece) for piece in excerpt.passage.pieces(entity.spans)], entity.label)
        for entity in excerpt.document.entities or []
        if len(entity.spans) > 1
    ]
    mentions = in_text_order(piece for chain, _ in chains for piece in chain)
    targets = _no_targets(mentions, excerpt.passage, labels)
    targets.known[:] = labels.possible_links(targets.mentions["kinds"])
    for chain, label in chains:
        link = len(labels.relations) + settings.discontinuous.index(labels.kinds.index(label))
        for piece, following in pairwise(chain):
            targets.status[mentions.index(piece), mentions.index(following), link] = 1
    return targets


def _no_targets(mentions: list[Mention], passage: Passage, labels: Labels) -> PairTargets:
    shape = len(mentions), len(mentions), len(labels.links)
    return PairTargets(mention_arrays(mentions, len(passage.words)), np.zeros(shape, bool), np.zeros(shape, np.int8))


def _offered(names: list[str], types: Types) -> np.ndarray:
    return np.array([on_offer(name, types) for name in names], bool)
