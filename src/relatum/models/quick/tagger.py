"""The quick learner's counterpart for entities.

Each word gets a score for lying in an entity of each type, and one for going on from the word before.
Its entities are flat and contiguous: nested and discontinuous ones need the joint model.
"""

from collections.abc import Collection

import numpy as np

from relatum.document import Entity, JudgedStretch, on_offer, surface
from relatum.models.passages.cutting import Passage
from relatum.models.passages.excerpts import Excerpt
from relatum.models.quick.encoder import WordStates
from relatum.models.quick.features import word_features
from relatum.models.quick.ridge import Targets

NOISE = 0.05
INSIDE, GOES_ON = 0.48, 0.38


def describe_words(text: str, passage: Passage, states: WordStates) -> np.ndarray:
    return word_features(states, [text[start:end] for start, end in passage.words])


def word_targets(excerpt: Excerpt, names: list[str], learnt: Collection[str]) -> Targets:
    """What the completely judged stretches say about each word, for the `learnt` ones of the entity types."""
    words = np.array(excerpt.passage.words)
    values = np.zeros((len(words), len(names) + 1), bool)
    known = values.copy()
    for judged in excerpt.document.judgements():
        if isinstance(judged, JudgedStretch):
            inside = (judged.span[0] <= words[:, 0]) & (words[:, 1] <= judged.span[1])
            known[inside, :-1] |= np.array(
                [name in learnt and on_offer(name, judged.entity_types) for name in names], bool
            )
    known[:, -1] = known.any(1)
    for entity in sorted(excerpt.document.entities or [], key=lambda entity: len(entity.text)):
        for first, end in excerpt.passage.pieces(entity.spans) if entity.label in learnt else ():
            values[first:end] = False  # the longest of overlapping entities is written last
            values[first:end, names.index(entity.label)] = True
            values[first + 1 : end, -1] = True
    return Targets(values, known)


def decode_entities(text: str, passage: Passage, scores: np.ndarray, names: list[str]) -> list[Entity]:
    inside = scores[:, :-1].sum(1)
    runs: list[list[int]] = []
    for word in np.flatnonzero(inside >= INSIDE).tolist():
        if runs and runs[-1][1] == word and scores[word, -1] >= GOES_ON * inside[word]:
            runs[-1][1] += 1
        else:
            runs.append([word, word + 1])
    entities = []
    for first, end in runs:
        kinds, spans = scores[first:end, :-1].mean(0), passage.offsets(((first, end),))
        score = round(float(kinds.max().clip(0, 1)), 3)
        entities.append(Entity(names[kinds.argmax()], spans, score, surface(text, spans)))
    return entities
