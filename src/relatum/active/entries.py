"""A sentence as the learner sees it: its entities, their pairs and their features, computed once."""

import json
from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from relatum import __version__
from relatum.active.cues import Cues
from relatum.active.known import corrected
from relatum.active.questions import PairKey, Sentence, pair_key
from relatum.active.repeats import lot
from relatum.document import Document, Entity, surface
from relatum.models.base import Model
from relatum.models.passages.cutting import Passage, SpanIndex
from relatum.models.passages.excerpts import Excerpt
from relatum.models.quick.blend import Blend, Member
from relatum.models.quick.encoder import WordStates, unit
from relatum.models.quick.fitting import describe_excerpt
from relatum.models.quick.pairs import Links, PairReader
from relatum.models.quick.ridge import Ridge
from relatum.models.quick.tagger import decode_entities, describe_words
from relatum.models.quick.threads import one_blas_thread

AUDITED_SHARE = 0.1  # of the sentences; they are kept for audits, so that those measure text not trained on


@dataclass(frozen=True)
class Tagger:
    """The head that finds the entity types which the starter does not know, and how many sentences taught it."""

    head: Ridge | None = None
    sentences: int = 0


@dataclass(frozen=True, eq=False)
class Entry:
    sentence: Sentence
    found: tuple[Entity, ...]  # given, or found by the models
    entities: tuple[Entity, ...]  # the same, as the answers corrected them
    tagged_after: int  # sentences, when its entities were found
    doubt: float  # the tagger's
    meaning: np.ndarray
    entity_likeness: np.ndarray  # to each entity type's description
    # A row for each pair:
    ends: np.ndarray
    allowed: np.ndarray
    features: np.ndarray
    likeness: np.ndarray  # to each relation's description
    starter_scores: np.ndarray

    @cached_property
    def rows(self) -> dict[PairKey, list[int]]:
        rows: dict[PairKey, list[int]] = {}
        for row in range(len(self.ends)):
            rows.setdefault(self.key(row), []).append(row)
        return rows

    def key(self, row: int) -> PairKey:
        first, second = self.ends[row]
        return pair_key(self.sentence.key, self.entities[first], self.entities[second])

    @cached_property
    def weaker_ends(self) -> list[tuple[float, str]]:
        """For each pair, the score and type of its less certain entity. A name found twice scores 0 with itself."""
        if self.sentence.entities is not None:
            return [(1.0, "")] * len(self.ends)
        pairs = ([self.entities[end] for end in ends] for ends in self.ends.tolist())
        return [min((e.score or 1.0, e.label) for e in (a, b)) if a.text != b.text else (0.0, "") for a, b in pairs]

    @cached_property
    def is_for_audits(self) -> bool:
        return is_for_audits(self.sentence)

    @property
    def document(self) -> Document:
        return Document(self.sentence.text, self.sentence.key, entities=list(self.entities))


class Preparer:
    """Makes entries, from the cache where it can."""

    def __init__(self, reader: PairReader, starter: Model | None, cache: MutableMapping[str, bytes] | None) -> None:
        self.reader, self.links, self.cache = reader, reader.links, cache
        schema = self.schema = reader.links.schema
        self.starter = Member.of("starter", starter, schema).for_its_part() if starter else None
        self._suggester = Blend(schema, [self.starter] if self.starter else [])
        self.learnt = [name for name in schema.entity_names if not starter or name not in starter.schema.entity_names]
        self._entity_cues, self._relation_cues = Cues(reader, schema.entities), Cues(reader, schema.relations)
        self._setting = repr((__version__, reader.encoder.fingerprint, schema, starter and starter.schema))

    def prepare(
        self, sentence: Sentence, tagger: Tagger, known: Document | None = None, earlier: Entry | None = None
    ) -> Entry:
        """The entry of a sentence, given what is `known` of it. An `earlier` one is reused as far as it holds."""
        earlier = earlier or self._cached(sentence)
        if earlier and earlier.entities == corrected(earlier.found, known):
            return earlier
        return self.renew(sentence, tagger, known, earlier.found if earlier else None)

    def renew(
        self, sentence: Sentence, tagger: Tagger, known: Document | None, found: tuple[Entity, ...] | None = None
    ) -> Entry:
        entry = self.read(sentence, tagger, known, found)
        if self.cache is not None:
            self.cache[sentence.key] = self._packed(entry)
        return entry

    @one_blas_thread()
    def read(
        self, sentence: Sentence, tagger: Tagger, known: Document | None, found: tuple[Entity, ...] | None = None
    ) -> Entry:
        """A new entry, without the cache. Entities are looked for only if neither given nor already `found`."""
        text, doubt = sentence.text, 0.0
        read = [
            (passage, self.reader.encoder.read(passage)) for passage in self.reader.passages(text, [(0, len(text))])
        ]
        found = sentence.entities if found is None else found
        if found is None:
            found, doubt = self._find(text, read, tagger.head)
        found = tuple(replace(e, text=surface(text, e.spans)) for e in found if e.label in self.schema.entity_names)
        entities = corrected(found, known)
        index = SpanIndex(text, [entity.spans for entity in entities])
        ends, allowed, features, likeness = [], [], [], [np.zeros((0, len(self.links.names)), np.float32)]
        meanings = [self.reader.encoder.meanings(passage, states) for passage, states in read]
        for (passage, states), own in zip(read, meanings, strict=True):
            pairs = self.reader.pairs_in(passage, entities, index)
            ends.append(pairs.ends)
            allowed.append(pairs.allowed)
            if len(pairs.ends):
                features.append(self.reader.describe(pairs, states))
                likeness.append(self._relation_cues.pair_likeness(pairs, own))
        words = np.concatenate(meanings)
        document = Document(text, entities=list(entities))
        return Entry(
            sentence,
            found,
            entities,
            tagged_after=tagger.sentences,
            doubt=doubt,
            meaning=unit(words.mean(0)),
            entity_likeness=self._entity_cues.likeness(unit(words)).max(0),
            ends=np.concatenate(ends),
            allowed=np.concatenate(allowed),
            features=np.concatenate(features or [np.zeros((0, 0), np.float16)]),
            likeness=np.concatenate(likeness),
            starter_scores=link_scores(self._suggester, self.links, [document], [np.concatenate(ends)]),
        )

    def word_features(self, sentence: Sentence, excerpt: Excerpt) -> np.ndarray:
        """What the tagger learns from in one of the sentence's passages."""
        setting = __version__, self.reader.encoder.fingerprint, excerpt.document.text, excerpt.passage.span
        key = f"{sentence.key}/{sha256(repr(setting).encode()).hexdigest()[:16]}"
        if self.cache is not None and (packed := self.cache.get(key)):
            return load(packed)["words"]
        features = describe_excerpt(excerpt, self.reader.encoder)
        if self.cache is not None:
            self.cache[key] = bytes(save({"words": features}))
        return features

    def _find(
        self, text: str, read: list[tuple[Passage, WordStates]], head: Ridge | None
    ) -> tuple[tuple[Entity, ...], float]:
        """The starter's entities and the tagger's, and how doubtful the tagger is."""
        found, doubt = [], 0.0
        if self.starter and any(self.starter.finds):
            found += self.starter.model.extract(text).entities or []
        if head:
            for passage, states in read:
                scores = head.score(describe_words(text, passage, states))
                tagged = decode_entities(text, passage, scores, self.schema.entity_names)
                found += [entity for entity in tagged if passage.owns(entity.start, entity.end)]
                doubt += float((scores * (1 - scores)).clip(0).sum()) / len(scores) ** 0.5 / len(read)
        return tuple(found), doubt

    def _fingerprint(self, sentence: Sentence) -> str:
        given = sentence.entities and [(entity.label, entity.spans) for entity in sentence.entities]
        return sha256(repr((self._setting, sentence.text, given)).encode()).hexdigest()

    def _packed(self, entry: Entry) -> bytes:
        arrays = {name: np.ascontiguousarray(v) for name, v in vars(entry).items() if isinstance(v, np.ndarray)}
        lists = [[(e.label, e.spans, e.score) for e in entities] for entities in (entry.found, entry.entities)]
        rest = json.dumps([self._fingerprint(entry.sentence), lists, entry.tagged_after, entry.doubt])
        return bytes(save(arrays | {"rest": np.frombuffer(rest.encode(), np.uint8)}))

    def _cached(self, sentence: Sentence) -> Entry | None:
        try:
            arrays = load(self.cache.get(sentence.key, b"") if self.cache is not None else b"")
        except SafetensorError:
            return None
        fingerprint, lists, tagged_after, doubt = json.loads(arrays.pop("rest").tobytes())
        if fingerprint != self._fingerprint(sentence):
            return None
        found, entities = (
            tuple(Entity(label, tuple(map(tuple, s)), score, surface(sentence.text, s)) for label, s, score in listed)
            for listed in lists
        )
        return Entry(sentence, found, entities, tagged_after, doubt, **arrays)


def is_for_audits(sentence: Sentence) -> bool:
    return not sentence.searched and lot(sentence.text, "audit") < AUDITED_SHARE


def link_scores(model: Model, links: Links, documents: Sequence[Document], ends: Sequence[np.ndarray]) -> np.ndarray:
    """[pair, link]: the probabilities that a model of the same schema gives to some pairs of each document."""
    forward = [(number, first, second) for number, own in enumerate(ends) for first, second in own.tolist()]
    if not forward:
        return np.zeros((0, links.count), np.float32)
    scores = model.score_pairs(documents, forward + [(number, second, first) for number, first, second in forward])
    ahead, back = np.split(scores.astype(np.float32), 2)
    return np.concatenate([np.maximum(ahead, back * links.symmetric), back * ~links.symmetric], 1)
