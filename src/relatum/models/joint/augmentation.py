"""Changing a passage's words but not its labels, so that the model learns to read the context."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from relatum.models.encoder.vocabulary import Encoded, Vocabulary
from relatum.models.joint.examples import Example
from relatum.models.passages.cutting import JOINED_STOP, SIGN

UNSPACED_SHARE = 0.25  # of tokenised passages, read as the raw text that the model will also meet

Word = tuple[tuple[int, ...], int]  # subword ids and shape


class Augmenter:
    def __init__(self, examples: Sequence[Example], vocabulary: Vocabulary, rng: np.random.Generator) -> None:
        self.vocabulary, self.rng = vocabulary, rng
        # A name stands in only for one with the same types and as many words, so that no target moves.
        self.names: dict[tuple[frozenset[int], int], list[list[Word]]] = defaultdict(list)
        for example in examples:
            words = _words(example)
            for (first, end), kinds in example.names.items():
                self.names[kinds, end - first].append(words[first:end])

    def vary(
        self, example: Example, room: int, swapped_share: float, masked_share: float
    ) -> tuple[Encoded, np.ndarray]:
        """The passage and its word shapes, with some names swapped and some subwords hidden, in `room` subwords."""
        words = _words(example)
        spare = room - len(example.passage.encoded.ids)
        for (first, end), kinds in example.names.items():
            if self.rng.random() < swapped_share:
                others = self.names[kinds, end - first]
                other = others[self.rng.integers(len(others))]
                growth = sum(len(ids) for ids, _ in other) - sum(len(ids) for ids, _ in words[first:end])
                if growth <= spare:
                    words[first:end], spare = other, spare - growth
        encoded = self.vocabulary.encode([ids for ids, _ in words])
        if (mask_id := self.vocabulary.mask_id) is not None:
            encoded.ids[self.rng.random(len(encoded.ids)) < masked_share] = mask_id
        shapes = np.array([shape for _, shape in words])
        if self.rng.random() < UNSPACED_SHARE:
            shapes[shapes == JOINED_STOP] = SIGN
        return encoded, shapes


def _words(example: Example) -> list[Word]:
    encoded = example.passage.encoded
    ids = encoded.ids.tolist()
    columns = encoded.first.tolist(), encoded.last.tolist(), example.passage.shapes.tolist()
    return [(tuple(ids[first : last + 1]), shape) for first, last, shape in zip(*columns, strict=True)]
