"""Pairs of entities: which there are, what is known of them, and what their scores mean.

A pair is taken once, in text order. Its *links* are each relation from the first entity to the second,
then each relation the other way. Its outputs are its links, then each status other than asserted.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit, softmax

from relatum.document import STATUSES, Document, Entity, JudgedPair, JudgedStretch, Relation, Span, Types, on_offer
from relatum.models.base import kind_finder
from relatum.models.passages.cutting import Mention, Passage, SpanIndex, in_text_order, split_passages
from relatum.models.quick.encoder import Encoder, WordStates
from relatum.models.quick.features import pair_features
from relatum.models.quick.ridge import Targets
from relatum.models.recent import Recent
from relatum.schema import Schema

NOISE = 0.15
FURTHEST = 32  # entities apart; it keeps the pairs of a long list from growing with its square
THRESHOLD = 0.4  # the probability of being related at all, from which a pair's likeliest link is given
STATUS_SCORE = 0.4
# How scores become probabilities, as set on development data for the best F1.
NONE_WEIGHT, BOUNDARY, SHARPNESS = 0.4, 0.08, 7.0


@dataclass(frozen=True)
class Pairs:
    """The pairs that the schema allows in one passage."""

    passage: Passage
    mentions: list[Mention]
    places: np.ndarray  # [pair, 2], among the mentions
    ends: np.ndarray  # [pair, 2], among the document's entities
    allowed: np.ndarray  # [pair, link]


class Links:
    """The numbering of a schema's links."""

    def __init__(self, schema: Schema) -> None:
        self.schema, self.names = schema, schema.relation_names
        self.count = 2 * len(self.names)
        self.outputs = self.count + len(STATUSES) - 1
        self.symmetric = np.array([relation.symmetric for relation in schema.relations], bool)

    @cached_property
    def allowed(self) -> np.ndarray:
        """[first kind, second kind, link]. A symmetric relation has only its forward link."""
        kinds = self.schema.entity_names
        forward = np.array([r.allows(h, t) for h in kinds for t in kinds for r in self.schema.relations], bool)
        forward = forward.reshape(len(kinds), len(kinds), len(self.names))
        return np.concatenate([forward, forward.transpose(1, 0, 2) & ~self.symmetric], 2)

    def link(self, relation: int, backward: bool) -> int:
        return relation + len(self.names) * bool(backward and not self.symmetric[relation])

    def directed(self, by_link: np.ndarray, backward: bool) -> np.ndarray:
        """From a value for each link to a value for each relation, in one direction."""
        return by_link[..., [self.link(relation, backward) for relation in range(len(self.names))]]

    def by_relation(self, by_link: np.ndarray) -> np.ndarray:
        """For each relation, the larger value of its two links."""
        return np.maximum(by_link[..., : len(self.names)], by_link[..., len(self.names) : self.count])

    def targets(self, document: Document, ends: np.ndarray) -> Targets:
        """What a document says about these pairs of its entities."""
        values = np.zeros((len(ends), self.outputs), bool)
        known = values.copy()
        rows = {(first, second): (row, False) for row, (first, second) in enumerate(ends.tolist())}
        rows |= {(second, first): (row, True) for (first, second), (row, _) in rows.items()}
        extents = np.array([(entity.start, entity.end) for entity in document.entities or []]).reshape(-1, 2)[ends]
        for judged in document.judgements():
            if isinstance(judged, JudgedStretch):
                inside = (extents.min((1, 2)) >= judged.span[0]) & (extents.max((1, 2)) <= judged.span[1])
                known[np.ix_(inside, self._offered(judged.relation_types, False, True))] = True
            elif isinstance(judged, JudgedPair) and (judged.head, judged.tail) in rows:
                row, backward = rows[judged.head, judged.tail]
                known[row, self._offered(judged.relation_types, backward)] = True
        for relation in document.relations or []:
            if relation.label in self.names and (relation.head, relation.tail) in rows:
                row, backward = rows[relation.head, relation.tail]
                values[row, self.link(self.names.index(relation.label), backward)] = True
                # A pair gets one link, so this is also an example against the other direction. Without that, a
                # table of ordered pairs can leave one direction with nothing but examples in its favour.
                known[row, self._offered((relation.label,), not backward)] = True
                values[row, self.count :] = [status == relation.status for status in STATUSES[1:]]
                known[row, self.count :] = True
        return Targets(values, known | values)

    def probabilities(self, scores: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """The probability of each link. What a row lacks of 1 is the probability of no relation."""
        scores = scores[:, : self.count]
        if not scores.size:
            return scores
        possible = np.where(allowed, scores, np.float32(-9))
        lead = possible.max(1) - NONE_WEIGHT * (1 - scores.sum(1)) - BOUNDARY
        related = expit(SHARPNESS * lead + float(logit(THRESHOLD)))
        return related[:, None] * softmax(SHARPNESS * possible, 1) * allowed

    def relations(self, ends: np.ndarray, probabilities: np.ndarray, scores: np.ndarray) -> Iterator[Relation]:
        for row in np.flatnonzero(probabilities.sum(1) >= THRESHOLD):
            link = int(probabilities[row].argmax())
            backward, relation = divmod(link, len(self.names))
            head, tail = ends[row, ::-1].tolist() if backward else ends[row].tolist()
            doubts = scores[row, self.count :]
            status = STATUSES[1 + int(doubts.argmax()) if doubts.sum() >= STATUS_SCORE else 0]
            score = round(float(probabilities[row, link]), 3)
            yield Relation(self.names[relation], head, tail, score, status, bool(self.symmetric[relation]))

    def _offered(self, types: Types, *directions: bool) -> list[int]:
        offered = [number for number, name in enumerate(self.names) if on_offer(name, types)]
        return [self.link(relation, backward) for backward in directions for relation in offered]


def decided(probabilities: np.ndarray) -> np.ndarray:
    """[pair, link]: the link that each pair is given, if any."""
    given = np.zeros(probabilities.shape, bool)
    if given.size:
        given[np.arange(len(given)), probabilities.argmax(1)] = probabilities.sum(1) >= THRESHOLD
    return given


class PairReader:
    """Finds the pairs of a text and describes them. With a `memo`, it describes none twice.

    A pair that can have none of the `wanted` relations is passed over.
    """

    def __init__(self, encoder: Encoder, schema: Schema, memo: Recent | None = None, wanted: Types = None) -> None:
        self.encoder, self.links, self.memo = encoder, Links(schema), memo
        self._kind_of = kind_finder(schema)
        self._wanted = np.array([on_offer(name, wanted) for name in self.links.names] * 2, bool)

    def passages(self, text: str, whole: Iterable[Span] = ()) -> Iterator[Passage]:
        return split_passages(text, self.encoder.vocabulary, self.encoder.reading, whole)

    def pairs(self, text: str, entities: Sequence[Entity], whole: Iterable[Span]) -> Iterator[Pairs]:
        """The pairs of each passage that has any. No sentence is taken to end inside a `whole` span."""
        index = SpanIndex(text, [entity.spans for entity in entities])
        for passage in self.passages(text, whole) if len(entities) > 1 else ():
            if len((pairs := self.pairs_in(passage, entities, index)).ends):
                yield pairs

    def pairs_in(self, passage: Passage, entities: Sequence[Entity], index: SpanIndex) -> Pairs:
        held: dict[Mention, int] = {}
        for number, pieces in index.inside(passage).items():
            if (kind := self._kind_of(entities[number].label)) is not None:
                held.setdefault(Mention(pieces, kind), number)
        mentions = in_text_order(held)
        numbers = np.array([held[mention] for mention in mentions], int)
        spans = [(entities[number].start, entities[number].end) for number in numbers]
        places = [
            (first, second)
            for first, (start, end) in enumerate(spans)
            for second in range(first + 1, min(first + FURTHEST + 1, len(spans)))
            if passage.owns(start, max(end, spans[second][1]))
        ]
        both = np.array(places, int).reshape(-1, 2)
        kinds = np.array([mention.kind for mention in mentions], int)[both]
        allowed = self.links.allowed[kinds[:, 0], kinds[:, 1]]
        kept = allowed[:, self._wanted].any(1)
        return Pairs(passage, mentions, both[kept], numbers[both[kept]], allowed[kept])

    def describe(self, pairs: Pairs, states: WordStates | None = None) -> np.ndarray:
        """The features of each pair."""
        encoded = pairs.passage.encoded
        key = encoded.ids.tobytes(), encoded.first.tobytes(), tuple(pairs.mentions), pairs.places.tobytes()
        if self.memo and (known := self.memo.get(key)):
            return known[0]
        states = states or self.encoder.read(pairs.passage)
        features = pair_features(states, pairs.mentions, len(self.links.schema.entities), *pairs.places.T)
        if self.memo:
            self.memo.keep(key, (features,))
        return features
