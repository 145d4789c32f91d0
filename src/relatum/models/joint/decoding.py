"""From a passage's scores to its entities and relations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from relatum.document import Span
from relatum.models.joint.settings import Labels, Settings
from relatum.models.passages.cutting import Mention

SURE = 0.5  # what a piece, a join between pieces, or a pair's second relation must score
MOST_CHAINS = 256  # of pieces in a passage: their number could otherwise double with each piece


class Candidate(NamedTuple):
    words: Span
    kinds: list[int]
    score: float


class Link(NamedTuple):
    head: int
    tail: int
    relation: int
    score: float
    status: int


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    result: np.ndarray = powers / powers.sum(-1, keepdims=True)
    return result


def decode_spans(logits: np.ndarray, labels: Labels, settings: Settings) -> dict[Mention, float]:
    """The likeliest spans first, overlapping only as in the training data. Pieces come too."""
    threshold = settings.thresholds.entity
    classes = softmax(logits)
    firsts, extras = np.nonzero(classes[..., 0] < 1 - min(threshold, SURE))
    classes = classes[firsts, extras]
    # The odds of being an entity at all are pooled, so that a doubt between two types loses no entity.
    real = classes * labels.class_kinds[:, :-1].any(1)
    piece_scores = (classes * labels.class_kinds[:, -1]).sum(1)
    columns = real.sum(1), firsts, firsts + extras + 1, real.argmax(1), piece_scores
    found: dict[Mention, float] = {}
    taken: dict[int, list[Candidate]] = defaultdict(list)
    for score, first, end, best, piece_score in sorted(zip(*(c.tolist() for c in columns), strict=True), reverse=True):
        if end > len(logits):
            continue
        if piece_score >= SURE:
            found[Mention(((first, end),), labels.piece)] = piece_score
        candidate = Candidate(
            (first, end), [kind for kind in settings.span_classes[best] if kind != labels.piece], score
        )
        others = (other for word in range(first, end) for other in taken[word])
        if score >= threshold and all(_may_overlap(candidate, other, labels) for other in others):
            for word in range(first, end):
                taken[word].append(candidate)
            found.update((Mention(((first, end),), kind), score) for kind in candidate.kinds)
    return found


def decode_pieces(
    pieces: Sequence[Mention], scores: np.ndarray, labels: Labels, settings: Settings
) -> dict[Mention, float]:
    """Discontinuous entities: each chain of joins, from a piece that follows none to one that none follows."""
    found: dict[Mention, float] = {}
    spans = [piece.pieces[0] for piece in pieces]
    apart = np.array([[first[1] < second[0] for second in spans] for first in spans])
    for number, kind in enumerate(settings.discontinuous):
        joins = scores[..., len(labels.relations) + number] * apart
        joined = joins >= SURE
        chains = [([first], 1.0) for first in np.flatnonzero(joined.any(1) & ~joined.any(0))]
        while chains and len(found) < MOST_CHAINS:
            chain, score = chains.pop()
            following = np.flatnonzero(joined[chain[-1]])
            chains += [([*chain, piece], min(score, float(joins[chain[-1], piece]))) for piece in following]
            if not len(following):
                found[Mention(tuple(spans[piece] for piece in chain), kind)] = score
    return found


def decode_links(
    scores: np.ndarray, statuses: np.ndarray, threshold: float, labels: Labels, settings: Settings
) -> Iterator[Link]:
    """Each pair's likeliest relation, and others if the training data ever has them together."""
    for head, tail, relation in np.argwhere(scores[..., : len(labels.relations)] >= threshold).tolist():
        score, best = float(scores[head, tail, relation]), int(scores[head, tail].argmax())
        if labels.symmetric[relation] and head > tail:
            continue
        if relation == best or (score >= SURE and sorted([relation, best]) in settings.companions):
            status = _status(statuses[head, tail, relation], settings.thresholds.plain_fact)
            if status is not None:
                yield Link(head, tail, relation, score, status)


def _status(logits: np.ndarray, needed: float) -> int | None:
    """None if a plain fact is likely but not sure: giving it the next status would call true facts denied."""
    plain = softmax(logits)[0] if len(logits) > 1 else 1
    if plain <= 0.5:
        return 1 + int(logits[1:].argmax())
    return 0 if plain >= needed else None


def _may_overlap(weaker: Candidate, stronger: Candidate, labels: Labels) -> bool:
    longer, shorter = sorted([stronger, weaker], key=lambda found: found.words[0] - found.words[1])
    nested = longer.words[0] <= shorter.words[0] and shorter.words[1] <= longer.words[1]
    needs = (
        labels.overlap_needs.get((outer, inner, nested), np.inf) for outer in longer.kinds for inner in shorter.kinds
    )
    return weaker.score >= min(needs)
