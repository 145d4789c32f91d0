"""What the schema's own words, and the answers so far, say about where to look for a type."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from relatum.document import Document
from relatum.models.passages.cutting import mention_arrays
from relatum.models.quick.encoder import unit
from relatum.models.quick.pairs import PairReader, Pairs
from relatum.schema import EntityType, RelationType, Schema
from relatum.text.sentences import OPENERS, UNFINISHED
from relatum.text.words import split_words

MOST_CUE_WORDS = 16
PER_DISTANCE = 0.1
REACH = 3  # words on each side of a pair that may state its relation
_COMMON = """
    est sont été être ont avait était fait qui que dont son ses leur leurs cette ces comme plus pas entre une autre
    personne organisation lieu fue son han sido ser está que como más sus otro otra entre persona organización lugar
    are was were has have had been who which that its his her their another other such person organisation
    organization place said not
"""
COMMON = frozenset(word.lower() for word in (*_COMMON.split(), *OPENERS, *UNFINISHED))


class Cues:
    """The meanings of each type's name, description and examples."""

    def __init__(self, reader: PairReader, kinds: Sequence[EntityType | RelationType]) -> None:
        self.vectors = [np.array([meaning(reader, text) for text in _texts(kind)]) for kind in kinds]

    def likeness(self, meanings: np.ndarray) -> np.ndarray:
        """[meaning, type]: the cosine to the type's nearest text, plus that to their mean."""
        columns = [(meanings @ own.T).max(1) + meanings @ unit(own.mean(0)) for own in self.vectors]
        return np.array(columns, np.float32).reshape(len(self.vectors), len(meanings)).T

    def pair_likeness(self, pairs: Pairs, meanings: np.ndarray) -> np.ndarray:
        """The same for the words that link each pair, less for entities that lie far apart. `meanings` are by word."""
        arrays, words = mention_arrays(pairs.mentions, len(meanings)), np.arange(len(meanings))
        starts, ends = (arrays[edge][pairs.places, None] for edge in ("starts", "ends"))
        between = (ends[:, 0] < words) & (words < starts[:, 1])
        near = (starts[:, 0] - REACH <= words) & (words <= ends[:, 1] + REACH)
        linking = (between.astype(np.float32) + near) * ~arrays["members"].any(0)
        return self.likeness(unit(linking @ meanings)) - PER_DISTANCE * np.log1p(between.sum(1, np.float32))[:, None]


def meaning(reader: PairReader, text: str) -> np.ndarray:
    encoder, passages = reader.encoder, reader.passages(text if split_words(text) else "?", [(0, len(text))])
    return unit(np.concatenate([encoder.meanings(passage, encoder.read(passage)) for passage in passages]).mean(0))


def cue_words(schema: Schema, documents: Sequence[Document]) -> dict[str, list[str]]:
    """For each relation, words to search for. The relations with the fewest examples come first."""
    near: dict[str, Counter[str]] = {name: Counter() for name in schema.relation_names}
    examples = Counter(relation.label for document in documents for relation in document.relations or [])
    for document in documents:
        for relation in document.relations or []:
            if relation.label in near:
                near[relation.label].update(_words_near(document, relation.head, relation.tail))
    anywhere = Counter(word for document in documents for word in _content_words(document.text))
    cues = {}
    for kind in sorted(schema.relations, key=lambda kind: examples[kind.name]):
        telling = {word: n * n / anywhere[word] for word, n in near[kind.name].items() if 4 * n > anywhere[word] > 0}
        learnt = sorted(telling, key=lambda word: -telling[word])[: MOST_CUE_WORDS // 2]
        written = [word for text in _texts(kind) for word in _content_words(text)]
        cues[kind.name] = list(dict.fromkeys(learnt + written))[:MOST_CUE_WORDS]
    return cues


def _texts(kind: EntityType | RelationType) -> list[str]:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", kind.name).lower()
    return list(dict.fromkeys(filter(None, [name, *kind.display.values(), *kind.examples, kind.description])))


def _words_near(document: Document, *ends: int) -> list[str]:
    entities, words = document.entities or [], split_words(document.text)
    first, last = min(entities[end].start for end in ends), max(entities[end].end for end in ends)
    inside = [number for number, (start, end) in enumerate(words) if start < last and first < end] or [0]
    around = words[max(inside[0] - REACH, 0) : inside[-1] + REACH + 1]
    plain = [(a, b) for a, b in around if not any(entities[end].start <= a < entities[end].end for end in ends)]
    return _content_words(" ".join(document.text[start:end] for start, end in plain))


def _content_words(text: str) -> list[str]:
    """Each word once, without names and the commonest small words."""
    words = (text[start:end] for start, end in split_words(text))
    return list(dict.fromkeys(w for w in words if len(w) > 2 and w.isalpha() and w.islower() and w not in COMMON))
